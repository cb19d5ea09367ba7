/** A credential that is written out in a source becomes a `${…}` reference. Its value is written nowhere. */
import { variableName } from "../variables.ts";
import type { Place } from "./field.ts";
import { credentialsIn, isSecretName } from "./find-credentials.ts";
import type { Translation } from "./translation.ts";

const ONLY_REFERENCES = /^(?:\$\{\w+\}|[\s:;,./-])*$/;

/** `words` name the variable. A scheme such as `Bearer` stays, and so do references, less their fallbacks. */
export function credential(value: string, words: string, place: Place, translation: Translation): string {
  const scheme = /^(?:Bearer|Basic|Token) /i.exec(value)?.[0] ?? "";
  const secret = value.slice(scheme.length);
  const bare = secret.replaceAll(/(\$\{\w+):-[^}]+\}/g, "$1}");
  if (ONLY_REFERENCES.test(bare.replaceAll(":-}", "}"))) {
    if (bare !== secret)
      translation.note(
        "todo",
        place,
        `The fallback of \`${bare}\` may be a credential, and was not copied. Set the variable.`,
      );
    return scheme + bare;
  }
  const name = translation.variableFor(secret, variableName(words));
  translation.note(
    "todo",
    place,
    `A credential became \`\${${name}}\`. Set that in the environment or in .env.`,
  );
  return `${scheme}\${${name}}`;
}

/** For headers, query parameters or a command's variables. `owner` is the connection's name. */
export function safeRecord(
  record: Record<string, string>,
  owner: string,
  place: Place,
  translation: Translation,
): Record<string, string> {
  return Object.fromEntries(
    Object.entries(record).map(([key, value]) => [
      key,
      isSecretName(key) || /^(?:Bearer|Basic) /i.test(value)
        ? credential(value, `${owner} ${key}`, place, translation)
        : safeText(value, owner, place, translation),
    ]),
  );
}

/** For an address, a connection string or a command line, of which only the credentials are replaced. */
export function safeText(text: string, owner: string, place: Place, translation: Translation): string {
  let [safe, done] = ["", 0];
  for (const { start, end, label } of credentialsIn(text, translation.holdsToken)) {
    safe +=
      text.slice(done, start) + credential(text.slice(start, end), `${owner} ${label}`, place, translation);
    done = end;
  }
  return safe + text.slice(done);
}

/** For a command's arguments: `--token X`, `--token=X`, `TOKEN=X`, `Authorization: X` and `-u name:X`. */
export function safeArguments(
  args: string[],
  owner: string,
  place: Place,
  translation: Translation,
): string[] {
  return args.map((argument, index) => {
    const option = /^--?([\w-]+)$/.exec(args[index - 1] ?? "")?.[1] ?? "";
    if (isSecretName(option) && !argument.startsWith("-"))
      return credential(argument, `${owner} ${option}`, place, translation);
    const [, user, password = ""] = /^([\w.@-]+:)(?!\d+$)(.+)$/.exec(argument) ?? [];
    if (user && /^u(?:ser)?$/.test(option) && !password.startsWith("//"))
      return user + credential(password, `${owner} password`, place, translation);
    const [, start, key = "", value = ""] = /^(-{0,2}(\w[\w-]*)(?:=|: ))(.+)$/.exec(argument) ?? [];
    // After a shell's `-c` comes a whole command line, in which a value ends at a space.
    return isSecretName(key) && !/^l?c$/.test(option)
      ? start + credential(value, `${owner} ${key}`, place, translation)
      : safeText(argument, owner, place, translation);
  });
}
