import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { createFromTemplate, listTemplates } from "../../server/starter/create.ts";
import { EXIT, type ExitCode, type Printing, print, printJson, printProgress, shownPath } from "../output.ts";

/** This file is two folders below the package, as a source and as a chunk of the bundle. */
const EXAMPLES = fileURLToPath(new URL("../../examples", import.meta.url));

async function printTemplates({ json }: Printing): Promise<void> {
  const templates = await listTemplates(EXAMPLES);
  const width = Math.max(...templates.map(({ name }) => name.length));
  if (json)
    printJson(
      templates.map(({ name, description, agentFiles, otherFiles }) => ({
        name,
        description,
        files: [...agentFiles, ...otherFiles],
      })),
    );
  else print(templates.map(({ name, description }) => `${name.padEnd(width)}  ${description}`).join("\n"));
}

export async function init(
  name: string,
  options: Printing & { out: string; list?: boolean },
): Promise<ExitCode> {
  if (options.list) return printTemplates(options).then(() => EXIT.success);
  const created = await createFromTemplate(name, resolve(options.out), EXAMPLES);
  const [file, written, kept] = [
    shownPath(created.file),
    created.written.map(shownPath),
    created.kept.map(shownPath),
  ];
  if (options.json) printJson({ file, workflow: created.workflow, written, kept });
  else {
    print([...written.map((path) => `Wrote ${path}`), ...kept.map((path) => `Kept your ${path}`)].join("\n"));
    const quoted = /^[\w./-]+$/.test(file) ? file : JSON.stringify(file);
    printProgress(`\nTry it: agentgraph test ${quoted}\nSee the other templates: agentgraph init --list`);
  }
  return EXIT.success;
}
