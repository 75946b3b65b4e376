/** The command without its bundle, for debuggers, profilers and coverage: `node dist/src/cli/main.js ARGS`. */
import { main } from "./program.js";

await main(process.argv.slice(2));
