import type { DeploymentSpec } from "../documents/deployment.ts";
import type { Finding } from "../problems.ts";
import type { Document } from "../project/document.ts";
import type { Project } from "../project/project.ts";

export function checkDeployment(document: Document, project: Project): Finding[] {
  const { kind, name, enabled } = document;
  const spec = kind === "Deployment" && enabled && (document.validSpec as DeploymentSpec | undefined);
  if (!spec || name === "") return [];
  const findings: Finding[] = [];
  const canaryPath = ["spec", "canary", "version"];
  for (const [version, path] of [
    [spec.version, ["spec", "version"]],
    [spec.canary?.version, canaryPath],
  ] as const) {
    const fault = version && project.published?.faultOf({ name, version });
    if (fault) findings.push({ code: fault.code, message: fault.message, path });
  }
  if (spec.canary?.version === spec.version)
    findings.push({
      code: "invalid-value",
      path: canaryPath,
      message: "The canary must be another version.",
    });
  const other = project
    .documentsOf(kind)
    .find((one) => one.enabled && one.name === name && one.file.path !== document.file.path);
  if (other) {
    const message = `"${name}" also has a Deployment in ${project.relative(other.file.path)}. Keep only one.`;
    findings.push({ code: "duplicate-name", path: ["metadata", "name"], message });
  }
  return findings;
}
