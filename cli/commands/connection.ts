import { localHost } from "../../runner/host.ts";
import { connectionNamed, testConnection } from "../../runner/secrets/test-connection.ts";
import { EXIT, type ExitCode, harmless, type Printing, print, printJson } from "../output.ts";
import { type Target, targetsOf } from "../targets.ts";

export async function connection(
  name: string,
  path: string | undefined,
  options: Printing,
): Promise<ExitCode> {
  const targets = await targetsOf(path === undefined ? [] : [path]);
  const document = connectionNamed(
    name,
    targets.flatMap(({ file }) => file.documents),
  );
  const { project } = targets.find(({ file }) => file === document.file) as Target;
  const report = await testConnection(document, project, localHost(), new AbortController().signal);
  const lines = report.abilities.map(
    (ability) => `  ${ability.name}  ${ability.description.trim().split("\n")[0]}`,
  );
  if (options.json) printJson(report);
  else print(harmless([report.message, ...lines].join("\n"), process.stdout));
  return report.connected ? EXIT.success : EXIT.failed;
}
