import type { Activity, LogLine, RolloutRecord, Traffic } from "../../protocol/operations.ts";
import type {
  OperationsChoice,
  Reading,
  Readings,
  ServedCatalog,
  ServedQuestion,
} from "../../protocol/operations-view.ts";
import { formFields } from "../questions/forms.ts";
import { type ServiceClient, ServiceRefusal } from "./service-client.ts";

const MOST_QUESTIONS = 10;

export function reading<Value>(request: Promise<Value>): Promise<Reading<Value>> {
  return request.then(
    (value) => ({ value }),
    (error: Error) => ({ problem: error.message }),
  );
}

async function questionsAt(
  client: ServiceClient,
  workflow: string,
): Promise<{ questions: ServedQuestion[]; hasMore: boolean }> {
  type Listed = Omit<ServedQuestion, "key" | "fields">;
  const { approvals, next } = await client.get<{ approvals: Listed[]; next: number | null }>(
    "/v1/approvals",
    {
      workflow,
    },
  );
  // The oldest first, so that a new one does not move the buttons from under the pointer.
  const shown = approvals.toReversed().slice(0, MOST_QUESTIONS);
  return {
    questions: shown.map((one) => ({ ...one, key: one.step, fields: formFields(one) })),
    hasMore: next !== null || approvals.length > shown.length,
  };
}

/** All that the view shows of a service. */
export async function readService(
  client: ServiceClient,
  { workflow, window, ending }: Omit<OperationsChoice, "service">,
): Promise<Readings> {
  const health = await reading(client.health());
  if ("problem" in health) return { status: "unreachable", problem: health.problem };
  const listing = client.get<ServedCatalog>("/v1/workflows");
  const refusal: unknown = await listing.catch((error: unknown) => error);
  if (refusal instanceof ServiceRefusal && refusal.status === 401)
    return { status: "refused", problem: refusal.message };
  const [catalog, traffic, activity, rollouts, approvals, log] = await Promise.all([
    reading(listing),
    reading(client.get<Traffic>("/v1/traffic", { workflow, window })),
    reading(client.get<Activity>("/v1/activity", { workflow, ending })),
    reading(
      client.get<{ rollouts: RolloutRecord[] }>("/v1/rollouts", { workflow }).then((all) => all.rollouts),
    ),
    reading(questionsAt(client, workflow)),
    reading(client.get<{ lines: LogLine[] }>("/v1/logs").then(({ lines }) => lines)),
  ]);
  return { status: health.value, catalog, traffic, activity, rollouts, approvals, log };
}
