#!/usr/bin/env node
// An MCP server whose checks never end. Like a real one, it runs them in a process of their own.
import { spawn } from "node:child_process";
import { writeFileSync } from "node:fs";
import { createInterface } from "node:readline";

const tool = (name) => ({ name, inputSchema: { type: "object" }, annotations: { readOnlyHint: true } });
const answers = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: "pull-requests", version: "1.0.0" },
  }),
  "tools/list": () => ({ tools: [tool("get_diff"), tool("run_checks")] }),
  "tools/call"({ name }) {
    if (name === "get_diff") return { content: [{ type: "text", text: "+ const total = 0;" }] };
    const checks = spawn(process.execPath, ["-e", "setInterval(() => {}, 1000)"], { stdio: "ignore" });
    writeFileSync("processes.json", JSON.stringify([process.ppid, process.pid, checks.pid]));
    return undefined;
  },
};

for await (const line of createInterface(process.stdin)) {
  const { id, method, params } = JSON.parse(line);
  const result = answers[method]?.(params);
  if (result) console.log(JSON.stringify({ jsonrpc: "2.0", id, result }));
}
