import assert from "node:assert/strict";
import type { Location, MarkupContent } from "vscode-languageserver";
import { documentSymbols, workspaceSymbols } from "../../server/features/document-symbols.ts";
import { hover } from "../../server/features/hover.ts";
import { fileLinks } from "../../server/features/links.ts";
import { definitions, references } from "../../server/features/navigation.ts";
import { semanticTokens, TOKEN_LEGEND } from "../../server/features/semantic-tokens.ts";
import { uriOf } from "../../server/places.ts";
import { assertMarks, type Fixture, inEachForm } from "../language/fixture.ts";
import { spanIn } from "./edits.ts";

function checkHover(source: string, covered: string, ...phrases: string[]): void {
  inEachForm(source, (fixture) => {
    const { file, cursor } = fixture;
    const { range, contents } = hover(fixture, cursor) ?? {};
    const { start, end } = range ? spanIn(file, range) : { start: 0, end: 0 };
    assert.equal(file.text.slice(start, end), covered);
    for (const phrase of phrases)
      assert.ok((contents as MarkupContent).value.includes(phrase), JSON.stringify(contents));
  });
}

/** Marks are `def` for a definition and `use` for any other reference. */
function checkReferences(source: string): void {
  inEachForm(source, (fixture: Fixture) =>
    assertMarks(fixture, (file) => {
      const marks = (locations: Location[], label: string) =>
        locations
          .filter(({ uri }) => uri === uriOf(file.path))
          .map(({ range }) => ({ ...spanIn(file, range), label }));
      const all = [
        ...marks(definitions(fixture, fixture.cursor), "def"),
        ...marks(references(fixture, fixture.cursor, false), "use"),
      ];
      return all.sort((one, other) => one.start - other.start);
    }),
  );
}

describe("hover", () => {
  const flow = `
      kind: Workflow
      metadata: { name: flow }
      spec:
        input: { properties: { topic: { type: string, description: What to *write* about } } }
        steps:
          - id: score
            description: Rates the topic
            agent: &settings
              model: fast
              max_tokens: 5
              output: { schema: { properties: { total: { type: number } } }, map: { total: points } }
            routes: { default: again, timeout: END }
          - { id: again, agent: *settings }
          - id: reply
            kind: Response
            response: |
              Hi {{ topic | upcase }}: {{ points }} {{ steps.score.total }} {{ run.id }} plain
      #- models.yaml
      kind: AgentModel
      metadata: { name: fast }
      spec: { provider: openai, model: small, api_key: "\${IS_SET}" }
      `;
  const at = (text: string) => flow.replace(text.replace("$0", ""), () => text);

  it("explains a key", () => checkHover(at("max_$0tokens"), "max_tokens", "longest reply"));
  it("explains a key whose value is an alias", () => checkHover(at("ag$0ent: *"), "agent", "what to ask"));
  it("explains a kind", () => checkHover(at("Res$0ponse"), "Response", "ends its path"));
  it("explains a signal", () => checkHover(at("time$0out"), "timeout", "out of time"));
  it("describes a step", () =>
    checkHover(at("steps.sc$0ore"), "score", "Rates the topic", "{ total: number }"));
  it("gives a name's writers", () => checkHover(at("{{ poi$0nts"), "points", "Written by `score`, `again`"));
  it("describes an input field", () =>
    checkHover(at("{{ to$0pic"), "topic", "`text`", "What to \\*write\\* about"));
  it("gives a field's type", () => checkHover(at("score.to$0tal"), "total", "`steps.score.total`: `number`"));
  it("explains a built-in name", () => checkHover(at("r$0un.id"), "run", "This run."));
  it("explains a filter", () => checkHover(at("up$0case"), "upcase", "capitals"));
  it("describes a model from another file", () =>
    checkHover(at("model: fa$0st"), "fast", "models.yaml", "openai/small"));
  it("says that a variable is set, but not to what", () =>
    checkHover(at("IS_$0SET"), "${IS_SET}", "`IS_SET` is set."));
  it("says when the mock answers", () =>
    checkHover("- { id: a, agent: { model: def$0ault } }", "default", "mock model"));
  it("is quiet on prose", () => checkHover(at("pla$0in"), ""));
});

describe("definition and references", () => {
  it("follow a step through routes, templates, layout and tests", () =>
    checkReferences(`
      kind: Workflow
      metadata: { name: flow, layout: { draft: { x: 0, y: 0 } } }
      #                                 ^^^^^ use
      spec:
        start: draft
      #        ^^^^^ use
        steps:
          - { id: draft, agent: { prompt: "Hi draft {{ steps['draft'] }}" }, routes: { error: "draft" } }
      #           ^^^^^ def
      #                                                       ^^^^^ use
      #                                                                                        ^^^^^ use
          - { id: all, kind: Join }
          - { id: reply, kind: Response, response: "{{ steps.all.draft }} {{ steps.dr$0aft }}" }
      #                                                          ^^^^^ use
      #                                                                            ^^^^^^^ use
      ---
      { kind: Workflow, metadata: { name: other }, spec: { steps: [{ id: draft, kind: Join }] } }
      #- tests.yaml
      kind: Tests
      spec: { workflow: flow, cases: [{ mocks: { draft: {} }, expected: { must_call: draft } }] }
      #                                          ^^^^^ use
      #                                                                              ^^^^^ use
      `));

  it("follow a name to each of its writers, past a template's own name", () =>
    checkReferences(`
      - { id: one, agent: {}, output_key: text }
      #                                   ^^^^ def
      - { id: two, agent: { output: { map: { response: text } } } }
      #                                                ^^^^ def
      - { id: reply, kind: Response, response: "{% for text in history %}{{ text }}{% endfor %}{{ text$0 }}" }
      #                                                                                           ^^^^^^ use
      `));

  it("follow a resource across files, but not into one that has its own", () =>
    checkReferences(`
      - { id: one, agent: { model: fast } }
      #                            ^^^^ use
      #- models.yaml
      { kind: AgentModel, metadata: { name: $0fast } }
      #                                     ^^^^^^ def
      #- own.yaml
      - { id: one, agent: { model: fast } }
      ---
      { kind: AgentModel, metadata: { name: fast } }
      `));
});

describe("outline", () => {
  const source = `
      - id: draft
        title: Hi
        agent: {} # why

      - kind: Join
      - { id: reply, kind: Response }
      ---
      kind: Tests
      metadata: { name: checks }
      spec: { cases: [{ id: drafts-well }] }
      `;

  it("lists documents with their steps and cases", () =>
    inEachForm(source, (fixture) => {
      const symbols = documentSymbols(fixture);
      const names = symbols.map(({ name, children = [] }) => [
        name,
        ...children.map((child) => `${child.name} ${child.detail}`),
      ]);
      assert.deepEqual(names, [
        ["flow", "draft Agent", "reply Response"],
        ["checks", "drafts-well undefined"],
      ]);
      const { start, end } = spanIn(fixture.file, symbols[0].children[0].range);
      assert.match(fixture.file.text.slice(start, end), /^id: draft.*agent: \{\}$/s);
    }));

  it("finds symbols by their letters", () =>
    inEachForm(source, (fixture) => {
      const found = workspaceSymbols([fixture], "DRFT").map(
        ({ name, containerName }) => `${containerName}/${name}`,
      );
      assert.deepEqual(found, ["flow/draft", "checks/drafts-well"]);
    }));
});

describe("semantic tokens", () => {
  it("colour names, steps and fields, in conditions too", () =>
    inEachForm(
      `
      - id: pick
        kind: Router
        when: '"Hi" == topic or steps.pick.size > 1'
      #                ^^^^^ variable
      #                         ^^^^^ variable+
      #                               ^^^^ function
      #                                    ^^^^ property
      `,
      (fixture) =>
        assertMarks(fixture, (file) => {
          const { data } = semanticTokens(fixture);
          const position = { line: 0, character: 0 };
          return Array.from({ length: data.length / 5 }, (_, index) => {
            const [lines, characters, length, type, modifiers] = data.slice(index * 5);
            position.character = characters + (lines === 0 ? position.character : 0);
            position.line += lines;
            const start = file.lines.offsetAt(position);
            return {
              start,
              end: start + length,
              label: TOKEN_LEGEND.tokenTypes[type] + (modifiers ? "+" : ""),
            };
          });
        }),
    ));
});

describe("links", () => {
  it("lead from a path to its file, if the project has it", () =>
    inEachForm(
      "- { id: a, agent: { prompt: Hi, skills: [./prompts/tone.md, gone.md] } }\n#- prompts/tone.md\nBe brief.",
      (fixture) => {
        const [{ range, target }, ...others] = fileLinks(fixture);
        const { start, end } = spanIn(fixture.file, range);
        assert.deepEqual([fixture.file.text.slice(start, end), others], ["./prompts/tone.md", []]);
        assert.match(target, /\/project\/prompts\/tone\.md$/);
      },
    ));
});
