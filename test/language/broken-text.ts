import { readdirSync, readFileSync } from "node:fs";
import * as fc from "fast-check";

const EXAMPLES = new URL("../../examples/", import.meta.url);

const ANCHORED = `# Shares settings.
kind: Workflow
metadata: { name: anchored, layout: { one: { x: 1, y: 2 } } }
spec:
  steps:
  - id: &first one
    agent: &shared
      system: |+
        steps:
          - id: not a step

      prompt: >-
        Hi 🙂 {{ input.topic | default: 'x' }}
        {% for line in history %}{{ line.role }}{% endfor %}
# between
  -
    id: "two"
    agent: { <<: *shared, max_tokens: 5,
      top_p: 0.5
    }
    routes: { default: [three], error: *first }
  - { id: three, kind: Response, response: ['it''s', "\\u00e9 {{ steps.two }}", ~, 007, 1e3] }
  limits: { max_steps: 9 }
...
`;

export const SAMPLES: string[] = [
  ANCHORED,
  ...readdirSync(EXAMPLES, { recursive: true, encoding: "utf8" })
    .sort()
    .filter((name) => name.endsWith(".yaml"))
    .map((name) => readFileSync(new URL(name, EXAMPLES), "utf8")),
];

const PIECES = String.raw`" ' { } [ ] {{ }} {% %} : , - # | > |+ &a *a *shared <<: ! !!str ? % --- ... \ . $ @ 🙂 x 0 true null END id: steps: cases: kind: routes: __proto__ constructor steps. input`;
const piece = fc.oneof(
  fc.constantFrom(...PIECES.split(" ")),
  fc.constantFrom(
    "",
    " ",
    "  ",
    "\t",
    "\n",
    "\r\n",
    "\n  ",
    "\n    ",
    "\n    - ",
    "\n  - ",
    "\n---\n",
    ": ",
    " #",
    "- ",
    "\uFEFF",
    "\u00A0",
  ),
);

export interface Edit {
  at: number;
  removed: number;
  added: string;
  atLineStart: boolean;
}

export const edit: fc.Arbitrary<Edit> = fc.record({
  at: fc.noBias(fc.nat(100_000)),
  removed: fc.oneof(fc.constant(0), fc.nat(3), fc.nat(60)),
  added: fc.array(piece, { maxLength: 3 }).map((pieces) => pieces.join("")),
  atLineStart: fc.boolean(),
});

export function edited(text: string, { at, removed, added, atLineStart }: Edit): string {
  const anywhere = at % (text.length + 1);
  const start = atLineStart ? text.lastIndexOf("\n", anywhere) + 1 : anywhere;
  return text.slice(0, start) + added + text.slice(start + removed);
}

export const sample: fc.Arbitrary<string> = fc.constantFrom(
  ...SAMPLES,
  ...SAMPLES.map((text) => text.replaceAll("\n", "\r\n")),
);

/** A real file after a few slips of the hand. */
export const brokenText: fc.Arbitrary<string> = fc
  .tuple(sample, fc.array(edit, { maxLength: 3 }))
  .map(([text, edits]) => edits.reduce(edited, text));

/** `RUNS=50000` makes a longer search. */
export function runs(usual: number) {
  return { seed: 11, numRuns: Number(process.env.RUNS ?? usual) };
}
