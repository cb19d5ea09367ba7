import { enableCompileCache } from "node:module";

// The cache serves only what is loaded after it is on.
enableCompileCache();
const { createConnection } = await import("vscode-languageserver/node");
const { serve } = await import("./serve.ts");
serve(createConnection());
