import type { Command } from "commander";
import { program } from "../../cli/program.ts";
import { NOTICE, table } from "./reference.ts";

const help = program.createHelp();

function sentence(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

function sectionOf(command: Command): string[] {
  const rows = [
    ...command.registeredArguments
      .filter(({ description }) => description)
      .map((argument) => [`\`${argument.name()}\``, sentence(help.argumentDescription(argument))]),
    ...command.options.map((option) => [
      `\`${option.flags}\`${option.mandatory ? " (required)" : ""}`,
      sentence(help.optionDescription(option)),
    ]),
  ];
  return [
    `## ${command.name()}`,
    `\`${help.commandUsage(command)}\`: ${command.description()}.`,
    table(["Option", "Meaning"], rows),
  ];
}

export function commandsPage(): string {
  const parts = [
    "# Command line reference",
    NOTICE,
    "[Command line](cli.md) has the exit codes, and what `--json` prints.",
    ...program.commands.flatMap(sectionOf),
  ];
  return `${parts.join("\n\n")}\n`;
}
