/** The programs that check the Helm chart and the manual's CI job. */
import { installFromCondaForge, programIn } from "./conda.ts";
import { API_SERVER_PACKAGES } from "./kubernetes.ts";

const TOOLS = {
  helm: { name: "kubernetes-helm", version: "4.2.0" },
  actionlint: { name: "actionlint", version: "1.7.12" },
};

export async function fetchDeliveryTools(): Promise<void> {
  for (const wanted of [...Object.values(TOOLS), ...API_SERVER_PACKAGES]) await installFromCondaForge(wanted);
}

export async function deliveryTool(name: keyof typeof TOOLS): Promise<string> {
  return programIn(await installFromCondaForge(TOOLS[name]), name);
}
