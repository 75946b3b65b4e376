#!/usr/bin/env node
import launcher = require("./launch.cjs");

launcher.launch("cc");
