// Runs before the other scripts, on whatever Node the machine has, so it is plain JavaScript without
// dependencies. It installs the Node that the rest needs. Standard output is left to the command that follows.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";

const record = "node_modules/.package-lock.json";
const packagesIn = (lockFile) => JSON.parse(readFileSync(lockFile, "utf8")).packages;

function matchesLockFile() {
  const installed = packagesIn(record);
  return Object.entries(packagesIn("package-lock.json")).every(([path, wanted]) =>
    path in installed ? installed[path].version === wanted.version : path === "" || wanted.optional,
  );
}

function fail(message) {
  console.error(message);
  process.exit(1);
}

function install(command) {
  console.error("Installing dependencies…");
  // The level overrides `npm run -s`, and hides the engine warnings of the Node that is about to be replaced.
  const line = `npm ${command} --include=dev --no-audit --no-fund --loglevel=error`;
  const { status, stderr } = spawnSync(line, { shell: true, encoding: "utf8" });
  if (status !== 0) fail(`${stderr}\n\`npm ${command}\` failed.`);
}

if (!existsSync(record)) install("ci");
// Not `ci`: it begins by deleting node_modules, which holds the Node that is running this.
else if (!matchesLockFile()) install("install --no-save");

const hasOwnNode = ["node", "node.exe"].some((name) => existsSync(`node_modules/node/bin/${name}`));
if (!hasOwnNode && !process.features.typescript) {
  fail(
    `Node ${process.versions.node} is too old, and npm did not run the script that installs a newer one. ` +
      "Run `npm rebuild node --ignore-scripts=false`, or use Node 22.18 or later.",
  );
}
