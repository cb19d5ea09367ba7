/** The `script` block, which Functional and Validator share. */
import * as z from "zod";
import type { Finding } from "../problems.ts";
import { file, seconds, withRole } from "../schema/roles.ts";
import type { Path } from "../yaml/tree.ts";

export const SCRIPT_DEFAULTS = { timeoutSeconds: 30, memoryMegabytes: 128 } as const;

export const scriptSchema = z.strictObject({
  language: z
    .enum(["javascript", "typescript", "python"])
    .describe("JavaScript and TypeScript run in a sandbox. Python runs with all of your own rights."),
  code: withRole("script", z.string())
    .optional()
    .describe("The body of a function. It sees the names that a template sees, and ends with `return`."),
  file: file.optional().describe("Or a file of the project whose whole text is that body."),
  timeout: seconds
    .optional()
    .describe(`Seconds that the script may take. The default is ${SCRIPT_DEFAULTS.timeoutSeconds}.`),
  memory_mb: z
    .int()
    .min(32)
    .max(2048)
    .optional()
    .describe(
      `Megabytes that JavaScript or TypeScript may use. The default is ${SCRIPT_DEFAULTS.memoryMegabytes}.`,
    ),
  requirements: z
    .array(z.string().regex(/^[^\s-]/, 'Write a package, such as "pyyaml==6.0.2", and not an option of pip.'))
    .min(1)
    .optional()
    .describe(
      "Packages for Python, as pip takes them. They are installed once, in an environment of their own.",
    ),
});

export type Script = z.infer<typeof scriptSchema>;

export function checkScript(script: Script, path: Path): Finding[] {
  const findings: Finding[] = [];
  if (script.code === undefined && script.file === undefined)
    findings.push({ code: "missing-key", path, onKey: true, message: 'A script needs "code" or "file".' });
  if (script.code !== undefined && script.file !== undefined) {
    const message = 'Use "code" or "file", not both.';
    findings.push({ code: "invalid-value", path: [...path, "file"], onKey: true, message });
  }
  const foreign = script.language === "python" ? "memory_mb" : "requirements";
  if (foreign in script) {
    const message = `A script in ${script.language} takes no "${foreign}".`;
    findings.push({ code: "unknown-key", path: [...path, foreign], onKey: true, message });
  }
  return findings;
}
