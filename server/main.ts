import { enableCompileCache } from "node:module";

// The cache serves only what is loaded after it is on.
enableCompileCache();
await import("./start.ts");
