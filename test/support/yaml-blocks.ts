import { globSync, readFileSync } from "node:fs";

export const PAGES = ["README.md", ...globSync("docs/*.md")];

export function yamlBlocksIn(page) {
  return Array.from(readFileSync(page, "utf8").matchAll(/^```ya?ml\n(.*?)^```/gms), ([, yaml]) => yaml);
}
