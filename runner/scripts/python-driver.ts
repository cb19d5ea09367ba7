import { MOST_RESULT_CHARACTERS } from "./job.ts";

/** Follows what a script printed. Unicode reserves it for such use, so no text holds it. */
export const END_OF_LOG = "\uFFFF";

/** Answers each line of its input, a `Job`, with an `Ending`. All that a script prints goes to stderr. */
export const PYTHON_DRIVER = `
import ast, builtins, datetime, gc, io, json, keyword, os, sys, traceback

FILE_NAME = "<script>"
jobs, answers, log = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "w"), os.dup(2)
os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
os.dup2(2, 1)
project, own_id = os.getcwd(), os.getpid()
chosen = {}
loop = None

class Fields(dict):
    def __getattr__(self, name):
        if name in self:
            return self[name]
        raise AttributeError(f"there is no field {name!r}")

    __setattr__ = dict.__setitem__

def signal(name):
    if not isinstance(name, (str, int, float)):
        raise TypeError("signal needs a route's name")
    chosen["signal"] = name if isinstance(name, str) else json.dumps(name)

def is_free(name):
    is_taken = keyword.iskeyword(name) or hasattr(builtins, name) or name == "signal"
    return name == "input" or (name.isidentifier() and not is_taken)

def run(job, scope):
    names = json.loads(job["names"], object_hook=Fields)
    names = {name: value for name, value in dict.items(names) if is_free(name)}
    # Grafted onto a function rather than indented, which would change its lines and its long texts.
    module = ast.parse(f"def script({', '.join(names)}): pass")
    module.body[0].body = ast.parse(job["code"], FILE_NAME).body or module.body[0].body
    exec(compile(module, FILE_NAME, "exec"), scope)
    try:
        return scope["script"](**names)
    finally:
        # A forked child that came back here would answer in its parent's place.
        if os.getpid() != own_id:
            error = sys.exc_info()[1]
            code = error.code if isinstance(error, SystemExit) else error
            os._exit(code if isinstance(code, int) else int(code is not None))

def fault_of(error):
    if isinstance(error, SyntaxError) and error.filename == FILE_NAME:
        return {"message": f"{type(error).__name__}: {error.msg}", "line": error.lineno or 1}
    lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == FILE_NAME]
    said = "end the script with return" if isinstance(error, SystemExit) else str(error)
    return {"message": f"{type(error).__name__}: {said}".rstrip(": "), **({"line": lines[-1]} if lines else {})}

def date_as_text(value):
    if isinstance(value, datetime.date):
        return value.isoformat()
    raise TypeError(f"it holds a value of type {type(value).__name__}")

def ending_of(job, scope):
    chosen.clear()
    try:
        os.chdir(project)
        result = run(job, scope)
    except BaseException as error:
        return {"fault": fault_of(error)}
    try:
        text = json.dumps(result, allow_nan=False, ensure_ascii=False, separators=(",", ":"), default=date_as_text)
    except (TypeError, ValueError, RecursionError) as error:
        return {"fault": {"message": f"The script's result is not JSON: {error}."}}
    return {**chosen, "json": text[:${MOST_RESULT_CHARACTERS + 1}]}

def renew():
    """Undoes what scripts commonly do to a process that they take for their own."""
    global loop
    for number, name in enumerate(["stdout", "stderr"], 1):
        os.dup2(log, number)
        raw = io.FileIO(number, "w", closefd=False)
        stream = io.TextIOWrapper(raw, "utf-8", "backslashreplace", write_through=True)
        setattr(sys, name, stream)
        setattr(sys, f"__{name}__", stream)
    if asyncio := sys.modules.get("asyncio"):
        if loop is None or loop.is_closed():
            loop = asyncio.new_event_loop()
        asyncio.set_event_loop(loop)

def release(scope):
    """Writes out what the script left in its streams and open files, as the end of a process would."""
    sys.stdout, sys.stderr = sys.__stdout__, sys.__stderr__
    scope.clear()
    gc.collect()
    # Later collections then pass over the imported modules.
    gc.freeze()

for line in jobs:
    renew()
    scope = {"__name__": "__main__", "signal": signal}
    ending = ending_of(json.loads(line), scope)
    release(scope)
    os.write(log, chr(${END_OF_LOG.charCodeAt(0)}).encode())
    answers.write(json.dumps(ending) + "\\n")
    answers.flush()
`;
