/** tuvl's Python functions run unchanged, through an adapter that stands in for the `tuvl` package. */
import type { Json } from "../../json.ts";
import type { Field } from "../field.ts";
import type { Flow, Step } from "./flow.ts";

const ADAPTER_FILE = "tuvl_adapter.py";
const ADAPTER = `"""Calls functions that were written for tuvl, without tuvl."""
import asyncio, copy, importlib.machinery, inspect, os, runpy, sys, types

# The process may serve several visits, and keeps the stand-ins for tuvl that the first one made.
registered = vars(sys).setdefault("tuvl_registered", {})


def register(name):
    return lambda function: registered.setdefault(name, function)


class Absent:
    """Any other part of tuvl. It can be imported, but not used."""

    def __init__(self, name):
        self._name = name

    def __getattr__(self, key):
        if key.startswith("__"):
            raise AttributeError(key)
        self()

    def __call__(self, *_args, **_keywords):
        raise RuntimeError(f"{self._name} is part of tuvl, and does not exist here")

    __getitem__ = __call__


class StandIn(types.ModuleType):
    def __getattr__(self, key):
        if key.startswith("__"):
            raise AttributeError(key)
        return register if key in ("node", "agent") else Absent(f"{self.__name__}.{key}")


class Finder:
    def find_spec(self, name, *_rest):
        if name.split(".")[0] == "tuvl":
            return importlib.machinery.ModuleSpec(name, self, is_package=True)

    def create_module(self, spec):
        return StandIn(spec.name)

    def exec_module(self, _module):
        pass


class Log:
    def __getattr__(self, level):
        return lambda *words, **fields: print(level, *words, fields)


def load(path, name):
    sys.dont_write_bytecode = True
    if "tuvl" not in sys.modules:
        sys.meta_path.insert(0, Finder())
    if os.getcwd() not in sys.path:
        sys.path.insert(0, os.getcwd())
    runpy.run_path(path)
    if name not in registered:
        raise RuntimeError(f"{path} registers no function as {name!r}")
    return registered[name]


def call(function, *args):
    """Gives its values and its signal, of which it may have left out either."""
    answer = function(*args)
    if inspect.iscoroutine(answer):
        answer = asyncio.run(answer)
    if isinstance(answer, tuple):
        return answer
    return (None, answer) if isinstance(answer, str) else (answer, "default")


def run_node(path, name, layers, step, signals):
    """Before v2, a function gets the whole context. The result is what it changed."""
    before = {}
    for layer in layers:
        if isinstance(layer, dict):
            before.update({key: value for key, value in dict.items(layer) if value is not None})
    context = {**copy.deepcopy(before), "_step": step, "_db": Absent("_db"), "_session": Absent("_session")}
    after, signal = call(load(path, name), context)
    if signals and signal not in signals:
        raise RuntimeError(f"{name} signalled {signal!r}, which has no route")
    after = context if after is None else after
    return {
        key: value
        for key, value in after.items()
        if not key.startswith("_") and (key not in before or before[key] != value)
    }, signal


def run_agent(path, name, inputs, params):
    """In v2, a function gets its inputs as one object, and gives its outputs."""
    function = load(path, name)
    first = next(iter(inspect.signature(function).parameters.values()))
    model = function.__globals__.get(first.annotation) if isinstance(first.annotation, str) else first.annotation
    is_model = hasattr(model, "model_validate")
    given = model.model_validate(inputs) if is_model else types.SimpleNamespace(**inputs)
    absent = {key: Absent(f"ctx.{key}") for key in ("db", "http", "artifact")}
    outputs, signal = call(function, given, types.SimpleNamespace(log=Log(), params=params, **absent))
    return outputs.model_dump(mode="json") if hasattr(outputs, "model_dump") else outputs or {}, signal
`;

/** JSON is Python too, but for three words. */
export function python(value: Json): string {
  const words: Record<string, string> = { true: "True", false: "False", null: "None" };
  return JSON.stringify(value).replaceAll(
    /"(?:\\.|[^"\\])*"|true|false|null/g,
    (token) => words[token] ?? token,
  );
}

/** The file that registers the function, if the project has it. */
export function findScript(
  flow: Flow,
  folder: string,
  name: string,
): [path: string, text: string] | undefined {
  const scripts = [...flow.catalog.texts].filter(([path]) => path.endsWith(".py"));
  return (
    scripts.find(([path]) => path === `${folder}/${name}.py`) ??
    scripts.find(([, text]) =>
      Array.from(text.matchAll(/^@(?:node|agent)\(\s*["']([^"']+)/gm)).some((found) => found[1] === name),
    )
  );
}

/** Gives the step its script. `call` is the adapter's function, and `args` what follows the script's path and name. */
export function giveScript(
  flow: Flow,
  step: Step,
  runner: Field,
  call: "run_node" | "run_agent",
  args: string[],
): void {
  const { translation, catalog } = flow;
  const name = runner.text() ?? "";
  const folder = call === "run_node" ? "nodes" : "agents";
  const [path, text = ""] = findScript(flow, folder, name) ?? [];
  if (path === undefined) {
    translation.note(
      "todo",
      runner,
      `\`${folder}/${name}.py\` is not in the source. Restore it and import again, or write \`scripts/${name}.py\`.`,
    );
    step.script = { language: "python", file: `scripts/${name}.py` };
    return;
  }
  // Scripts import one another.
  for (const [other, code] of catalog.texts)
    if (other.endsWith(".py") && !other.startsWith("tests/")) translation.copy(other, code);
  translation.copy(ADAPTER_FILE, ADAPTER);
  translation.note(
    "changed",
    runner,
    `\`${path}\` runs through \`${ADAPTER_FILE}\`. Add the packages that it imports to \`requirements\`.`,
  );
  if (
    /["']_(?:db|session)["']|\bctx\.(?!log\b|params\b|get\b|pop\b|update\b|setdefault\b|items\b|keys\b|values\b|copy\b)\w+\b/.test(
      text,
    )
  )
    translation.note(
      "todo",
      { file: path },
      "It uses a part of tuvl that is not here, such as its database or HTTP client. Use steps for that.",
    );
  const code = [
    "import runpy",
    `result, chosen = runpy.run_path("${ADAPTER_FILE}")["${call}"](`,
    ...[`${python(path)}, ${python(name)}`, ...args].map((argument) => `    ${argument},`),
    ")",
    "signal(chosen)",
    "return result\n",
  ];
  const needsPydantic = call === "run_agent" && /_generated|pydantic/.test(text);
  step.script = {
    language: "python",
    code: code.join("\n"),
    requirements: needsPydantic ? ["pydantic>=2,<3"] : undefined,
  };
}
