import { rm } from "node:fs/promises";
import { build } from "esbuild";
import { execa } from "execa";

const shared = { bundle: true, minify: true, outdir: "dist", logLevel: "warning" };
const node = { ...shared, platform: "node", target: "node22", mainFields: ["module", "main"] };
const browser = { ...shared, outdir: "dist/webview", format: "iife", target: "chrome138" };

/** Splitting needs ES modules, so this keeps the extension out of the bundle that the editor wakes. */
const extensionApart = {
  name: "extension-apart",
  setup: (build) =>
    build.onResolve({ filter: /^\.\/extension\.ts$/ }, () => ({ path: "./extension.cjs", external: true })),
};

/** The graph starts its worker from a blob, so the worker's code goes into the page's as text. */
async function buildWebviews() {
  const worker = await build({
    ...browser,
    entryPoints: ["webview/graph/layout/layout-worker.ts"],
    write: false,
  });
  await build({
    ...browser,
    entryPoints: {
      graph: "webview/graph/main.tsx",
      playground: "webview/playground/main.tsx",
      trace: "webview/trace/main.tsx",
      evaluation: "webview/evaluation/main.tsx",
      operations: "webview/operations/main.tsx",
      styles: "webview/styles.css",
    },
    define: { LAYOUT_WORKER_SOURCE: JSON.stringify(worker.outputFiles[0].text) },
    loader: { ".ttf": "file" },
  });
}

await rm("dist", { recursive: true, force: true });
await Promise.all([
  // Split, so that each `import()` (an SDK, a command) is read only when it is needed.
  build({
    ...node,
    entryPoints: {
      cli: "cli/main.ts",
      library: "library/index.ts",
      runner: "runner/editor/main.ts",
      server: "server/main.ts",
      service: "service/editor-process.ts",
      "chunks/sqlite-process": "runner/sql/sqlite-process.ts",
    },
    format: "esm",
    splitting: true,
    chunkNames: "chunks/[name]-[hash]",
    banner: {
      js: 'import{createRequire as createRequireFor}from"node:module";const require=createRequireFor(import.meta.url);',
    },
  }),
  build({
    ...node,
    entryPoints: ["client/activation.ts", "client/extension.ts"],
    format: "cjs",
    outExtension: { ".js": ".cjs" },
    external: ["vscode"],
    // The editor gives `vscode` to what is required.
    supported: { "dynamic-import": false },
    plugins: [extensionApart],
  }),
  buildWebviews(),
  execa("tsc", ["-p", "library/tsconfig.types.json"], { preferLocal: true }),
]);
