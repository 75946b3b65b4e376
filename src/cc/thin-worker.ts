/** The entry of a worker thread. */
import workerpool from "workerpool";
import { runJob } from "./thin-jobs.js";

workerpool.worker({ runJob });
