/** The entry of a worker thread. */
import workerpool from "workerpool";
import { score } from "./score.js";

workerpool.worker({ score });
