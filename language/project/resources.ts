/** Gathers the models, connections, knowledge and tables that a document names. */
import { inlineModel, type ModelSpec } from "../documents/agent-model.ts";
import type { ConnectionSpec } from "../documents/connection.ts";
import type { KnowledgeSpec } from "../documents/knowledge.ts";
import type { TableSpec } from "../documents/model-definition.ts";
import { UserError } from "../problems.ts";
import { didYouMean } from "../suggest.ts";
import { refuseErrorsIn } from "./check.ts";
import type { Document } from "./document.ts";
import type { ResourceKind } from "../schema/roles.ts";
import type { Project } from "./project.ts";
import type { Declared, NamedResources, Origin, Resource } from "./snapshot.ts";

interface Used {
  kind: ResourceKind;
  name: string;
  found?: Document;
}

export function resourcesAmong(used: Used[], project: Project): NamedResources {
  const resources = <Spec>(
    wanted: ResourceKind,
    otherwise?: (named: string) => Spec,
  ): Record<string, Resource<Spec>> =>
    Object.fromEntries(
      used
        .filter(({ kind }) => kind === wanted)
        .map(({ name: named, found }) => [
          named,
          {
            spec: (found?.validSpec ?? otherwise?.(named)) as Spec,
            origin: found && originOf(found, project),
            description: found?.description,
          },
        ]),
    );
  return {
    models: resources<ModelSpec>("AgentModel", (named) => inlineModel(named) ?? { provider: "mock" }),
    connections: resources<ConnectionSpec>("Connection"),
    knowledge: resources<KnowledgeSpec>("Knowledge"),
    tables: resources<TableSpec>("ModelDefinition"),
  };
}

/** Each document that it names, and those that its resources name in turn, such as a model's fallback. */
export function usedBy(document: Document, project: Project): Used[] {
  const used = new Map<string, Used>();
  const users = [document];
  for (const user of users) {
    for (const { kind, name } of user.references) {
      if (used.has(`${kind} ${name}`)) continue;
      const [found] = project.find(kind, name, user.file);
      used.set(`${kind} ${name}`, { kind, name, found });
      if (found && kind !== "Workflow") users.push(found);
    }
  }
  return [...used.values()];
}

function originOf(resource: Document, project: Project): Origin {
  return { file: project.relative(resource.file.path), line: resource.positionOf(["spec"]).line + 1 };
}

/** A resource and all that it names, for use outside a run. Refuses one that has errors. */
export function declaredFor(resource: Document, project: Project): Declared {
  const used = [
    ...usedBy(resource, project),
    { kind: resource.kind as ResourceKind, name: resource.name, found: resource },
  ];
  for (const { found } of used) refuseErrorsIn(found, project);
  return { ...resourcesAmong(used, project), spec: {}, callees: [], settings: project.settings };
}

/** Models, with their fallbacks, as a document would find them by these names. */
export function modelsNamed(
  names: Iterable<string>,
  from: Document,
  project: Project,
): NamedResources["models"] {
  const used = [...names].flatMap((name): Used[] => {
    const [found] = project.find("AgentModel", name, from.file);
    if (!found && name !== "default" && !inlineModel(name)) {
      const advice = 'Define one, or write "provider/name".';
      throw new UserError(
        didYouMean(`No AgentModel is named "${name}".`, name, project.namesOf("AgentModel"), advice).message,
      );
    }
    return [{ kind: "AgentModel", name, found }, ...(found ? usedBy(found, project) : [])];
  });
  for (const { found } of used) refuseErrorsIn(found, project);
  return resourcesAmong(used, project).models;
}
