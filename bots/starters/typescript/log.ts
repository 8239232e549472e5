// Standard output is for replies only, so console.log goes to the log.
import { Console } from "node:console";

globalThis.console = new Console(process.stderr);
