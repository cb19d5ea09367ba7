#!/usr/bin/env node
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import module from "node:module";
import { fileURLToPath } from "node:url";

const [major = 0, minor = 0] = process.versions.node.split(".").map(Number);
// A checkout installs a Node of its own, for machines that have only an older one.
const checkoutNode = fileURLToPath(new URL("../node_modules/node/bin/node", import.meta.url));

if (major > 22 || (major === 22 && minor >= 16)) {
  module.enableCompileCache();
  await (await import("./program.ts")).main();
} else if (existsSync(checkoutNode)) {
  process.exitCode = spawnSync(checkoutNode, process.argv.slice(1), { stdio: "inherit" }).status ?? 1;
} else {
  console.error(`agentgraph needs Node 22.16 or newer, and this is ${process.versions.node}.`);
  process.exitCode = 2;
}
