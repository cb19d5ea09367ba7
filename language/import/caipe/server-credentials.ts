/** How CAIPE signs in to an MCP server: by `credential_sources`, or by `auth` in some seed files. */
import { variableName } from "../../variables.ts";
import type { Field } from "../field.ts";
import type { Translation } from "../translation.ts";
import type { Entry } from "./seed.ts";

interface Credentials {
  header: Record<string, string>;
  env: Record<string, string>;
  /** Where the source asks for each caller's own credential, which a shared one must not replace. */
  personal?: Field;
}

/** A kind that is not known to be shared is taken for personal. */
export function credentialsOf({ name, field }: Entry, translation: Translation): Credentials {
  const found: Credentials = { header: {}, env: {} };
  for (const source of [...field.at("auth").items(), ...field.at("credential_sources").items()]) {
    source.take();
    const kind = source.at("kind").text() ?? source.at("type").text();
    if (kind === "none") continue;
    if (kind !== "bot_token" && kind !== "secret_ref") {
      found.personal = source;
      continue;
    }
    const key = source.at("name").text() ?? "Authorization";
    const target = source.at("target").text() === "env" ? "env" : "header";
    const isBearer = target === "header" && key.toLowerCase() === "authorization";
    const reference = source.at("secret_ref").text() ?? "";
    // Anything but a variable's name may be the secret itself.
    const variable = /^[A-Z_][A-Z\d_]*$/.test(reference)
      ? reference
      : variableName(`${name} ${isBearer ? "token" : key}`);
    found[target][key] = `${isBearer ? "Bearer " : ""}\${${variable}}`;
    translation.note("todo", source, `Set \`${variable}\` to the secret that \`${name}\` signs in with.`);
  }
  return found;
}
