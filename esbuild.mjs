import { rm } from "node:fs/promises";
import { build } from "esbuild";

const shared = { bundle: true, minify: true, outdir: "dist", logLevel: "warning" };
const node = { ...shared, platform: "node", target: "node22", mainFields: ["module", "main"] };

await rm("dist", { recursive: true, force: true });
await Promise.all([
  // Split, so that each `import()` (an SDK, a command) is read only when it is needed.
  build({
    ...node,
    entryPoints: { cli: "cli/main.ts", runner: "runner/process/main.ts", server: "server/main.ts" },
    format: "esm",
    splitting: true,
    chunkNames: "chunks/[name]-[hash]",
    banner: {
      js: 'import{createRequire as createRequireFor}from"node:module";const require=createRequireFor(import.meta.url);',
    },
  }),
  build({
    ...node,
    entryPoints: { extension: "client/extension.ts" },
    format: "cjs",
    outExtension: { ".js": ".cjs" },
    external: ["vscode"],
  }),
]);
