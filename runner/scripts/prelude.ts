/**
 * Runs inside the sandbox: it sets up the names, calls the script, and gives `{json, signal}` as an array.
 * It is text, since a function of ours would be rewritten by the bundler.
 */
export const PRELUDE = `(async function (script, names, print, random) {
  const { stringify } = JSON;
  const show = (value) => {
    if (typeof value !== "object" || value instanceof Error) return String(value);
    try {
      return stringify(value instanceof Map || value instanceof Set ? [...value] : value);
    } catch {
      return String(value);
    }
  };
  const log = (...values) => print(values.map(show).join(" "));
  let chosen;
  globalThis.console = { log, info: log, warn: log, error: log, debug: log };
  globalThis.signal = (name) => {
    if (!["string", "number", "boolean"].includes(typeof name)) throw new TypeError("signal needs a route's name");
    chosen = String(name);
  };
  Math.random = random;
  for (const [name, value] of Object.entries(JSON.parse(names))) if (!(name in globalThis)) globalThis[name] = value;

  const result = (await script()) ?? null;
  try {
    const json = stringify(result, (key, value) => {
      const type = typeof value === "number" && !isFinite(value) ? String(value) : {}.toString.call(value).slice(8, -1);
      if (["Object", "Array", "String", "Number", "Boolean", "Null", "Undefined"].includes(type)) return value;
      throw new TypeError((key === "" ? "it" : stringify(key)) + " is " + (typeof value === "number" ? "" : "of type ") + type);
    });
    return [json, chosen];
  } catch (error) {
    if (!(error instanceof TypeError)) throw error;
    throw { name: "The script's result is not JSON", message: error.message + "." };
  }
})`;
