/** A credential that is written out in a source becomes a `${…}` reference. Its value is written nowhere. */
import { variableName } from "../variables.ts";
import type { Place } from "./field.ts";
import type { Translation } from "./translation.ts";

const SECRET_NAME =
  /auth|cookie|credential|passw|pwd|secret|token|signature|(?:api|access|private|[^a-z]|^)(?:key|sig|pat)$/i;
const ONLY_REFERENCES = /^(?:\$\{\w+\}|\W)*$/;

/** Whether a header, variable, parameter or option of this name is taken to hold a credential. */
export function isSecretName(name: string): boolean {
  return SECRET_NAME.test(name);
}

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
        : safeUrl(value, owner, place, translation),
    ]),
  );
}

/** For the password of an address, and the parameters of its query. */
export function safeUrl(url: string, owner: string, place: Place, translation: Translation): string {
  return url
    .replace(
      /(:\/\/[^\s:/@]*:)([^\s/@]+)(?=@)/,
      (_all, start: string, password: string) =>
        start + credential(password, `${owner} password`, place, translation),
    )
    .replaceAll(/(?<=[?&])([\w.-]+)=([^&#]+)/g, (all, key: string, value: string) =>
      isSecretName(key) ? `${key}=${credential(value, `${owner} ${key}`, place, translation)}` : all,
    );
}

/** For a command's arguments: `--token X`, `--token=X`, `TOKEN=X`, `Authorization: X` and addresses. */
export function safeArguments(
  args: string[],
  owner: string,
  place: Place,
  translation: Translation,
): string[] {
  return args.map((argument, index) => {
    const option = /^--?([\w-]+)$/.exec(args[index - 1] ?? "")?.[1];
    if (option && isSecretName(option) && !argument.startsWith("-"))
      return credential(argument, `${owner} ${option}`, place, translation);
    const [, start, key = "", value = ""] = /^(-{0,2}(\w[\w-]*)(?:=|: ))(.+)$/.exec(argument) ?? [];
    return isSecretName(key)
      ? start + credential(value, `${owner} ${key}`, place, translation)
      : safeUrl(argument, owner, place, translation);
  });
}
