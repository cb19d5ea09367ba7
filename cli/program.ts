import { Command, CommanderError, InvalidArgumentError, Option } from "commander";
import manifest from "../package.json" with { type: "json" };
import { DEFAULT_LIMITS } from "../service/default-limits.ts";
import { EXIT, type ExitCode, printRefusal } from "./output.ts";

function positiveInteger(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError("It must be a whole number, 1 or more.");
  return Number(text);
}

function positiveNumber(text: string): number {
  if (!/^\d*\.?\d+$/.test(text) || Number(text) === 0)
    throw new InvalidArgumentError("It must be a number above 0.");
  return Number(text);
}

function percentage(text: string): number {
  const number = /^\d+(?:\.\d+)?%?$/.test(text) ? Number.parseFloat(text) : Number.NaN;
  if (!(number <= 100)) throw new InvalidArgumentError("It must be a percentage, from 0 to 100.");
  return number;
}

function wholeNumber(text: string): number {
  if (!/^\d+$/.test(text)) throw new InvalidArgumentError("It must be a whole number.");
  return Number(text);
}

function collected(text: string, others: string[] | undefined): string[] {
  return [...(others ?? []), text];
}

/** Each command's code is loaded only when it is the one called. */
function action<Parameters extends unknown[]>(
  load: () => Promise<(...parameters: Parameters) => Promise<ExitCode>>,
) {
  return async (...parameters: Parameters): Promise<void> => {
    process.exitCode = await (await load())(...parameters);
  };
}

export const program: Command = new Command("agentgraph")
  .description("Check, run and test AI agents that are written as YAML graphs.")
  .version(manifest.version)
  .addHelpText(
    "after",
    "\nExit codes: 0 success; 1 a failed run, check or gate; 2 could not start; 3 waiting for a person.",
  )
  .showHelpAfterError("Add --help to see how it is used.")
  .exitOverride();

function command(usage: string, description: string): Command {
  return program.command(usage).description(description).option("--json", "print the result as JSON");
}

function storeCommand(usage: string, description: string): Command {
  return command(usage, description).option("--project <dir>", "the project whose runs to use");
}

command("init", "add a template to a folder, and make that a project")
  .argument("[template]", "which one", "handoff")
  .option("--out <dir>", "the folder", ".")
  .option("--list", "list the templates instead")
  .action(action(async () => (await import("./commands/init.ts")).init));

command("import <source>", "translate another system's file or folder into a project")
  .requiredOption("--out <dir>", "the folder to write; no file in it is replaced")
  .action(action(async () => (await import("./commands/import.ts")).importing));

command("graph <file>", "print a workflow's graph")
  .option("--workflow <name>", "which one, if the file holds several")
  .addOption(
    new Option("--format <format>", "the notation")
      .choices(["mermaid", "json"])
      .default("mermaid")
      .conflicts("json"),
  )
  .action(action(async () => (await import("./commands/graph.ts")).graph));

command("check [paths...]", "report the problems that the editor shows").action(
  action(async () => (await import("./commands/check.ts")).check),
);

command("run <file>", "run a workflow, or a published version given as NAME@VERSION")
  .option("--workflow <name>", "which one, if the file holds several")
  .option("--input <text>", "the input, as text")
  .addOption(new Option("--input-json <json>", "the input, as JSON").conflicts("input"))
  .option("--attach <file>", "a file for the run to read; repeat it for more", collected)
  .option("--allow-side-effects", "let steps change outside systems")
  .option("--until <step>", "run only this step and what leads to it, and give its result")
  .option("--session <id>", "continue a conversation")
  .action(action(async () => (await import("./commands/run.ts")).run));

storeCommand("fork <run>", "run again from a step with the current text, reusing what came before")
  .requiredOption("--from <step>", "a step, or one visit such as draft@2; repeat it for more", collected)
  .option("--allow-side-effects", "let the steps that run again change outside systems")
  .action(action(async () => (await import("./commands/run.ts")).fork));

storeCommand("resume <run>", "continue a run that was interrupted, or an agent that is paused").action(
  action(async () => (await import("./commands/run.ts")).resume),
);
storeCommand("cancel <run>", "end a run and its requests").action(
  action(async () => (await import("./commands/run.ts")).cancel),
);
for (const [name, decision] of [
  ["approve", "approved"],
  ["reject", "rejected"],
] as const) {
  storeCommand(`${name} <id>`, `${name} what a run is waiting for, and continue it`)
    .option("--comment <text>", "a note for the run, or the answer to an agent's question")
    .option("--values <json>", "the form's fields, or the tool's arguments to change")
    .action(action(async () => (await import("./commands/run.ts")).deciding(decision)));
}

for (const [name, message, description] of [
  ["pause", "[reason]", "stop a run's agent before its next turn"],
  ["steer", "<guidance>", "tell a run's agent something before its next turn"],
  ["abort", "[reason]", "end a run's agent by its aborted route"],
] as const) {
  storeCommand(`${name} <run> ${message}`, description).action(
    action(async () => (await import("./commands/run.ts")).controlling(name)),
  );
}

storeCommand("trace <run>", "show what a run did, masked").action(
  action(async () => (await import("./commands/history.ts")).trace),
);
storeCommand("runs", "list runs, newest first")
  .option("--limit <n>", "how many, besides all that are unfinished", positiveInteger, 50)
  .action(action(async () => (await import("./commands/history.ts")).list));

command("test [paths...]", "run test cases")
  .option("--concurrency <n>", "cases at a time", positiveInteger, 4)
  .option("--tag <tag>", "only the cases with this tag; repeat it for more", collected)
  .option("--repeat <n>", "run each case this many times; all must pass", positiveInteger)
  .option("--allow-side-effects", "let steps that are not mocked change outside systems")
  .addOption(
    new Option("--record", "save each case's calls under recordings/").conflicts(["replay", "repeat"]),
  )
  .addOption(
    new Option("--replay", "answer calls from the recordings, without keys or network").conflicts("repeat"),
  )
  .option("--coverage", "report the steps and routes that no case took")
  .option("--junit <file>", "also write the results as JUnit XML")
  .action(action(async () => (await import("./commands/test.ts")).test));

command("evaluate [paths...]", "run test cases, and store the outcome to compare and review")
  .option(
    "--model <name>",
    "replace the workflow's model, as NEW or OLD=NEW; repeat it to compare",
    collected,
  )
  .option("--repeat <n>", "run each case this many times; all must pass", positiveInteger)
  .option("--concurrency <n>", "cases at a time", positiveInteger, 4)
  .option("--allow-side-effects", "let steps that are not mocked change outside systems")
  .addOption(
    new Option("--replay", "answer calls from the recordings, without keys or network").conflicts([
      "model",
      "repeat",
    ]),
  )
  .action(action(async () => (await import("./commands/evaluate.ts")).evaluate));
storeCommand("evaluations [id] [case]", "list evaluations, or show one, or one case's trace").action(
  action(async () => (await import("./commands/evaluations.ts")).evaluations),
);
storeCommand(
  "compare <before> <after>",
  "show what was fixed and what regressed between two evaluations",
).action(action(async () => (await import("./commands/evaluations.ts")).compare));
storeCommand("review <id>", "record your verdict on an evaluation")
  .addOption(
    new Option("--verdict <verdict>", "your verdict").choices(["approved", "rejected"]).makeOptionMandatory(),
  )
  .option("--note <text>", "your reasons")
  .action(action(async () => (await import("./commands/evaluations.ts")).review));

function versionCommand(usage: string, description: string): Command {
  return command(usage, description).option("--project <dir>", "the project whose versions to use");
}

command("publish <file>", "write a workflow, with all that it uses, as a numbered version")
  .option("--workflow <name>", "which one, if the file holds several")
  .option("--require-evaluation", "refuse unless this behaviour has passed its evaluations")
  .action(action(async () => (await import("./commands/versions.ts")).publish));
versionCommand("versions [name]", "list published versions, and which are deployed").action(
  action(async () => (await import("./commands/versions.ts")).versions),
);
versionCommand("diff <before> [after]", "compare a version with another, or with the draft").action(
  action(async () => (await import("./commands/versions.ts")).diff),
);
versionCommand("deploy <name@version>", "choose the version that is served")
  .option("--canary <percent>", "give it only this share of the sessions", percentage)
  .option("--require-evaluation", "from now on, serve only versions that passed their evaluations")
  .action(action(async () => (await import("./commands/versions.ts")).deploy));
versionCommand("rollback <name>", "end a canary, or else return to the version before").action(
  action(async () => (await import("./commands/versions.ts")).rollback),
);

command("index [paths...]", "bring the indexes of Knowledge documents up to date")
  .option("--rebuild", "read every file and embed every chunk again")
  .option("--workers", "embed into the database at AGENTGRAPH_DATABASE_URL, for the workers to take")
  .action(action(async () => (await import("./commands/knowledge.ts")).index));

command("connection <name> [path]", "test a connection, and list its tools or skills").action(
  action(async () => (await import("./commands/connection.ts")).connection),
);

program
  .command("serve")
  .description("serve the deployed workflows over HTTP")
  .option("--project <dir>", "the project to serve")
  .option("--host <address>", "the address to listen on", "127.0.0.1")
  .option("--port <n>", "the port; 0 takes any free one", wholeNumber, 8080)
  .option("--max-body <bytes>", "the largest request", positiveInteger, DEFAULT_LIMITS.maxBody)
  .option("--max-runs <n>", "runs at work at a time", positiveInteger, DEFAULT_LIMITS.maxRuns)
  .option("--max-user-runs <n>", "the same for one user (default: 20 for a JWT)", positiveInteger)
  .option("--rate-limit <n>", "requests a minute for one user (default: 600 for a JWT)", positiveInteger)
  .option("--grace <seconds>", "how long a shutdown waits for runs at work", wholeNumber, 25)
  .option("--keep-days <n>", "how long a run is stored after its end (default: 7)", positiveNumber)
  .action(action(async () => (await import("./commands/serve.ts")).serve));

program
  .command("worker")
  .description("do the runs of a service that has a PostgreSQL database")
  .option("--project <dir>", "the project that is served")
  .option("--max-runs <n>", "runs at work at a time", positiveInteger, 100)
  .option("--grace <seconds>", "how long a shutdown waits for runs at work", wholeNumber, 25)
  .option("--port <n>", "answer /healthz and /metrics on this port", wholeNumber)
  .option("--host <address>", "the address to listen on", "127.0.0.1")
  .action(action(async () => (await import("./commands/serve.ts")).worker));

program
  .command("lsp")
  .description("start the language server")
  .option("--stdio", "talk on standard input and output (the default)")
  .option("--clientProcessId <pid>", "exit when this process does")
  .action(action(async () => (await import("./commands/lsp.ts")).lsp));

export async function main(): Promise<void> {
  // A reader such as `head` may leave before the output ends.
  process.stdout.on("error", (error: NodeJS.ErrnoException) => {
    if (error.code !== "EPIPE") throw error;
  });

  try {
    await program.parseAsync();
  } catch (error) {
    if (!(error instanceof CommanderError)) printRefusal(error as Error);
    process.exitCode = error instanceof CommanderError && error.exitCode === 0 ? EXIT.success : EXIT.refused;
  }
}
