// Runs a test binary built for wasm32-unknown-unknown. That target cannot print, so a failed test
// shows as a trap, with the test's name in the stack trace.
// @ts-check

import { readFileSync } from "node:fs";
import { basename } from "node:path";

/** @type {string} */
const path = process.argv[2];
Error.stackTraceLimit = 40;
const { instance } = await WebAssembly.instantiate(readFileSync(path));
const main = /** @type {(argc: number, argv: number) => number} */ (instance.exports.main);
process.exitCode = main(0, 0);
console.log(`${basename(path)}: exit ${process.exitCode}`);
