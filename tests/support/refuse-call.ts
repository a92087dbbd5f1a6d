// Runs a program on a kernel that refuses one system call: bun refuse-call.ts CALL FLAG PROGRAM [ARGUMENT...]
// A FLAG other than 0 limits that to calls whose second argument has it.
import { cString, numberOf, struct, syscall } from "../../src/sandbox/linux/syscalls.ts";

const [call, flag, ...argv] = process.argv.slice(2);
const instructions = [
  [0x20, 0, 0, 0],
  [0x15, 0, 4, numberOf(call)],
  [0x20, 0, 0, 24],
  [0x54, 0, 0, Number(flag)],
  [0x15, 0, 1, Number(flag)],
  [0x06, 0, 0, 0x50001],
  [0x06, 0, 0, 0x7fff0000],
];
const words = Uint32Array.from(instructions.flatMap(([code, yes, no, value]) => [code | yes << 16 | no << 24, value]));
const environment = Object.entries(process.env).map((pair) => cString(pair.join("=")));
syscall("prctl", 38, 1);
syscall("seccomp", 1, 0, struct(instructions.length, words));
syscall("execve", cString(argv[0]), struct(...argv.map(cString), 0), struct(...environment, 0));
