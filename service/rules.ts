import { type Access, resourceAccess, workflowAccess } from "../language/documents/access.ts";
import type { Project } from "../language/project/project.ts";
import type { Snapshot } from "../language/project/snapshot.ts";
import type { Guarded } from "../runner/secrets/access.ts";

/** No team has this name, so an `access` that cannot be understood lets in only the operator. */
const NOBODY: Access = { owner: "user:" };

export function guardedWorkflow({ name, file, spec }: Snapshot): Guarded {
  return { kind: "Workflow", name, file, access: spec.access as Access | undefined };
}

function guardedIn(snapshot: Snapshot): Guarded[] {
  const resources = [
    ["Connection", snapshot.connections],
    ["Knowledge", snapshot.knowledge ?? {}],
  ] as const;
  return [
    guardedWorkflow(snapshot),
    ...resources.flatMap(([kind, all]) =>
      Object.entries<Snapshot["connections"][string] | NonNullable<Snapshot["knowledge"]>[string]>(all).map(
        ([name, { spec, origin }]) => ({ kind, name, file: origin?.file, access: spec.access }),
      ),
    ),
    ...snapshot.callees.flatMap(guardedIn),
  ];
}

function writtenIn(project: Project): Guarded[] {
  return (["Workflow", "Connection", "Knowledge"] as const).flatMap((kind) =>
    project.documentsOf(kind).flatMap(({ name, file, spec, isReadable }) => {
      const schema = kind === "Workflow" ? workflowAccess : resourceAccess;
      const access = spec?.access === undefined ? undefined : (schema.safeParse(spec.access).data ?? NOBODY);
      return isReadable ? { kind, name, file: project.relative(file.path), access } : [];
    }),
  );
}

function keyOf({ kind, name }: Guarded): string {
  return `${kind} ${name}`;
}

/**
 * The `access` that holds now: that of the deployed versions, and that of the project's documents. All must agree, so
 * an edit revokes at once, while a grant takes a deployment.
 */
export class Rules {
  private readonly written: Guarded[];
  private readonly sources: Map<string, Guarded[]>[];

  constructor(project: Project, deployed: Snapshot[], before?: Rules) {
    const broken = [...project.files.values()]
      .filter(({ fault, documents }) => fault ?? documents.some(({ isReadable }) => !isReadable))
      .map(({ path }) => project.relative(path));
    const written = writtenIn(project);
    const isWritten = (old: Guarded): boolean =>
      written.some((one) => keyOf(one) === keyOf(old) && one.file === old.file);
    // A file that no longer parses must not bring back what it had revoked.
    const kept = before?.written.filter((old) => broken.includes(old.file ?? "") && !isWritten(old)) ?? [];
    this.written = [...written, ...kept];
    this.sources = [this.written, deployed.flatMap(guardedIn)].map((all) => Map.groupBy(all, keyOf));
  }

  /** Two files may each have a document of one name. If none is where it was, it may have moved. */
  for(subject: Guarded): Access[] {
    return this.sources.flatMap((source) => {
      const named = source.get(keyOf(subject)) ?? [];
      const same = named.filter(({ file }) => file === subject.file);
      return (same.length > 0 ? same : named).flatMap(({ access }) => access ?? []);
    });
  }
}
