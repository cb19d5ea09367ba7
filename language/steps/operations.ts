import type { Finding } from "../problems.ts";

/** The keys of a block that one of its operations needs, and those that it takes besides. */
export interface OperationKeys {
  needs: string[];
  takes?: string[];
}

export function checkOperation(
  block: string,
  settings: object,
  operation: string,
  operations: Record<string, OperationKeys>,
): Finding[] {
  const keysOf = ({ needs, takes = [] }: OperationKeys): string[] => [...needs, ...takes];
  const own = operations[operation] as OperationKeys;
  const missing = own.needs.filter((key) => !(key in settings));
  const foreign = new Set(Object.values(operations).flatMap(keysOf));
  const unused = [...foreign].filter((key) => key in settings && !keysOf(own).includes(key));
  return [
    ...missing.map(
      (key): Finding => ({
        code: "missing-key",
        path: [block],
        onKey: true,
        message: `"${operation}" needs "${key}".`,
      }),
    ),
    ...unused.map(
      (key): Finding => ({
        code: "unknown-key",
        path: [block, key],
        onKey: true,
        message: `"${operation}" takes no "${key}".`,
      }),
    ),
  ];
}
