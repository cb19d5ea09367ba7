import assert from "node:assert/strict";
import { globSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import oniguruma from "vscode-oniguruma";
import textmate from "vscode-textmate";
import { chooseEditorToDrive } from "../../scripts/editor/choose.ts";
import { repository } from "../../scripts/support/folders.ts";

export interface Token {
  line: number;
  text: string;
  scopes: string[];
}

/** Tokenizes as the editor does: our grammars over the YAML grammars that the editor itself ships. */
export async function loadTokenizer({ templates }: { templates: boolean }) {
  const { installation } = await chooseEditorToDrive();
  const yamlGrammars = globSync("**/extensions/yaml/syntaxes/*.json", {
    cwd: installation,
    exclude: (path) => basename(path) === "node_modules",
  }).map((path) => join(installation, path));
  assert.ok(yamlGrammars.length > 0, `No YAML grammar was found in ${installation}`);
  const ourGrammars = globSync("syntaxes/*.tmLanguage.json", { cwd: repository }).map((path) =>
    join(repository, path),
  );
  const grammars = [...yamlGrammars, ...ourGrammars].map((path) =>
    textmate.parseRawGrammar(readFileSync(path, "utf8"), path),
  );

  await oniguruma.loadWASM(readFileSync(new URL(import.meta.resolve("vscode-oniguruma/release/onig.wasm"))));
  const registry = new textmate.Registry({
    onigLib: Promise.resolve(oniguruma),
    loadGrammar: async (scope) => grammars.find(({ scopeName }) => scopeName === scope),
    getInjections: (scope) => (templates && scope === "source.yaml.agent" ? ["agent-graph.templates"] : []),
  });
  const grammar = await registry.loadGrammar("source.yaml.agent");
  assert.ok(grammar);

  return (source: string): Token[] => {
    let state = textmate.INITIAL;
    return source.split("\n").flatMap((text, line) => {
      const { tokens, ruleStack } = grammar.tokenizeLine(text, state);
      state = ruleStack;
      return tokens.map(({ startIndex, endIndex, scopes }) => ({
        line,
        text: text.slice(startIndex, endIndex),
        scopes,
      }));
    });
  };
}
