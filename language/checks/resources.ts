import type { ModelSpec } from "../documents/agent-model.ts";
import type { Finding } from "../problems.ts";
import type { Project } from "../project/project.ts";
import type { Use } from "../schema/walk.ts";
import { variableName, variablesIn } from "../variables.ts";
import type { Path } from "../yaml/tree.ts";

export function isWebAddress(text: string): boolean {
  return /^https?:\/\//i.test(text) && URL.canParse(text);
}

export function checkAddress(address: string | undefined, path: Path): Finding[] {
  if (address === undefined || address.includes("${")) return [];
  if (isWebAddress(address)) return URL.parse(address)?.password ? checkCredential(address, path) : [];
  const whole = `${/^(?:localhost|127\.)/.test(address) ? "http" : "https"}://${address}`;
  const replacement = /^[\w.-]+(?::\d+)?(?:\/|$)/.test(address) && isWebAddress(whole) ? whole : undefined;
  const message = 'Write a whole URL, starting with "https://" or "http://".';
  return [{ code: "invalid-url", path, message, replacement }];
}

/** The words of `variable` name the one that the quick fix reads instead. */
export function checkCredential(value: string | undefined, path: Path, variable?: string): Finding[] {
  if (!value || value.includes("${")) return [];
  const message =
    "This credential would be committed with the file. Write ${NAME}, and keep its value in .env.";
  const name = variable === undefined ? undefined : variableName(variable);
  const scheme = /^(?:Bearer|Basic|Token) /i.exec(value)?.[0] ?? "";
  const rewrite = name === undefined ? undefined : (): string => `"${scheme}\${${name}}"`;
  return [{ code: "literal-secret", path, message, rewrite }];
}

export function checkModel(spec: ModelSpec): Finding[] {
  const findings = [
    ...checkAddress(spec.api_base, ["spec", "api_base"]),
    ...checkCredential(spec.api_key, ["spec", "api_key"], `${spec.provider} api key`),
  ];
  if (spec.model === undefined && spec.provider !== "mock") {
    findings.push({
      code: "missing-key",
      path: ["spec"],
      onKey: true,
      message: `"model" is missing. Name one of ${spec.provider}'s models.`,
    });
  }
  if (spec.api_version !== undefined && spec.provider !== "azure") {
    findings.push({
      code: "unknown-key",
      path: ["spec", "api_version"],
      onKey: true,
      message: 'Only Azure takes "api_version".',
    });
  }
  for (const key of ["api_base", "api_key", "idle_timeout", "max_tokens_field", "reasoning"] as const) {
    const isUnused =
      spec.provider === "vscode" ||
      (key === "max_tokens_field" && ["anthropic", "gemini"].includes(spec.provider));
    if (isUnused && spec[key] !== undefined) {
      const message = `The provider "${spec.provider}" takes no "${key}".`;
      findings.push({ code: "unknown-key", path: ["spec", key], onKey: true, message });
    }
  }
  return findings;
}

export function checkVariableSyntax(uses: readonly Use[]): Finding[] {
  return uses.flatMap(({ role, text, path }) => {
    if (role !== "expandable") return [];
    const starts = variablesIn(text).map(({ start }) => start);
    return [...text.matchAll(/\$\{[^}]*\}?/g)]
      .filter(({ index }) => !starts.includes(index))
      .map(({ 0: written, index }): Finding => {
        const mended = written.replace(
          /^\$\{\s*(\w+)\s*(?::-?([^}]*))?\}?$/,
          (_all, name: string, fallback?: string) =>
            fallback === undefined ? `\${${name}}` : `\${${name}:-${fallback}}`,
        );
        const within = { start: index, end: index + written.length };
        const replacement = mended === written ? undefined : mended;
        return {
          code: "invalid-value",
          path,
          within,
          replacement,
          message: "Write ${NAME} or ${NAME:-fallback}.",
        };
      });
  });
}

export function checkVariablesSet(uses: readonly Use[], project: Project): Finding[] {
  return uses.flatMap(({ role, text, path }) =>
    (role === "expandable" ? variablesIn(text) : [])
      .filter(({ name, fallback }) => fallback === undefined && !project.hasVariable(name))
      .map(
        (within): Finding => ({
          code: "unset-variable",
          path,
          within,
          message: project.howToSet(within.name),
        }),
      ),
  );
}
