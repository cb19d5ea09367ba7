import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { program } from "../../cli/program.ts";
import manifest from "../../package.json" with { type: "json" };
import { ROUTES } from "../../service/routes/all.ts";

const missingFrom = (page, names, pattern) =>
  names.filter((name) => !new RegExp(`^\\|.*${pattern(name)}`, "m").test(readFileSync(page, "utf8")));

describe("the tables that are not generated", () => {
  it("list every command of the command line", () => {
    const names = program.commands.map((command) => command.name());
    assert.deepEqual(
      missingFrom("docs/cli.md", names, (name) => `\`${name}[ \`]`),
      [],
    );
  });

  it("list every command of the palette", () => {
    const { commands, menus } = manifest.contributes;
    const hidden = menus.commandPalette.filter(({ when }) => when === "false").map(({ command }) => command);
    const ids = commands.map(({ command }) => command).filter((id) => !hidden.includes(id));
    assert.deepEqual(
      missingFrom("docs/editor.md", ids, (id) => `${id.replace("agentGraph", "\\")}\``),
      [],
    );
  });

  it("list every page of the manual", () => {
    const pages = readdirSync("docs").filter((name) => name.endsWith(".md"));
    assert.deepEqual(
      missingFrom("README.md", pages, (page) => `\\(docs/${page}\\)`),
      [],
    );
  });

  it("list every route of the service", () => {
    const paths = ROUTES.map(({ path }) => path).filter((path) => path !== "/openapi.json");
    // A row may give only the last part of a path.
    const written = (path) => `(?:${path.replaceAll(/:\w+/g, "[A-Z]+")}|\`${path.split("/").at(-1)})\``;
    assert.deepEqual(missingFrom("docs/service.md", paths, written), []);
  });
});
