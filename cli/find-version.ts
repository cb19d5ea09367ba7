import { existsSync } from "node:fs";
import * as fs from "node:fs/promises";
import { resolve } from "node:path";
import { UserError } from "../language/problems.ts";
import { projectRootOf } from "../language/project/load.ts";

export interface VersionOptions {
  project?: string;
}

export async function rootOf({ project = "." }: VersionOptions): Promise<string> {
  if (!existsSync(project)) throw new UserError(`${project} does not exist.`);
  return projectRootOf(fs, resolve(project), undefined);
}
