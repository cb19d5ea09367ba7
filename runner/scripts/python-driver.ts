/** Reads a `Job` from its input, and writes an `Ending` to its output. All that the script prints goes to stderr. */
export const PYTHON_DRIVER = `
import ast, builtins, datetime, json, keyword, os, sys, traceback

FILE_NAME = "<script>"
answer = os.fdopen(os.dup(1), "w")
os.dup2(2, 1)
ending = {}

class Fields(dict):
    def __getattr__(self, name):
        if name in self:
            return self[name]
        raise AttributeError(f"there is no field {name!r}")

    __setattr__ = dict.__setitem__

def signal(name):
    if not isinstance(name, (str, int, float)):
        raise TypeError("signal needs a route's name")
    ending["signal"] = name if isinstance(name, str) else json.dumps(name)

def is_free(name):
    is_taken = keyword.iskeyword(name) or hasattr(builtins, name) or name == "signal"
    return name == "input" or (name.isidentifier() and not is_taken)

def run(job):
    names = json.loads(job["names"], object_hook=Fields)
    names = {name: value for name, value in dict.items(names) if is_free(name)}
    # Grafted onto a function rather than indented, which would change its lines and its long texts.
    module = ast.parse(f"def script({', '.join(names)}): pass")
    module.body[0].body = ast.parse(job["code"], FILE_NAME).body or module.body[0].body
    scope = {"__name__": "__main__", "signal": signal}
    exec(compile(module, FILE_NAME, "exec"), scope)
    return scope["script"](**names)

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

try:
    result = run(json.load(sys.stdin))
except BaseException as error:
    ending = {"fault": fault_of(error)}
else:
    try:
        ending["json"] = json.dumps(result, allow_nan=False, default=date_as_text)
    except (TypeError, ValueError, RecursionError) as error:
        ending = {"fault": {"message": f"The script's result is not JSON: {error}."}}
with answer:
    json.dump(ending, answer)
`;
