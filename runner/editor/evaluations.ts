import type { MessageConnection } from "vscode-jsonrpc";
import { UserError } from "../../language/problems.ts";
import * as protocol from "../../protocol/evaluation-requests.ts";
import { evaluate } from "../evaluation/evaluate.ts";
import { type Host, openFile } from "../host.ts";
import { evaluationsIn, withEvaluations } from "../store/evaluations.ts";
import { testsIn } from "../testing/run-suites.ts";
import { Suite } from "../testing/suite.ts";
import { cancellationBy, notify, reply } from "./messages.ts";

const PROGRESS_REPORTS = 100;

export function serveEvaluations(connection: MessageConnection, host: Host): void {
  connection.onRequest(protocol.evaluateSuite, (params, token) =>
    reply(async () => {
      const cancellation = cancellationBy(token);
      const { project, file } = await openFile(params.file, params.workspaceFolder, host, params.unsaved);
      const document = testsIn(file, project).find(({ name }) => name === params.suite);
      if (!document) throw new UserError(`${file.path} holds no Tests named "${params.suite}".`);
      const suite = await Suite.of(document, project, host);
      const total = suite.cases.length;
      let done = 0;
      const evaluation = await evaluate(suite, project, {
        signal: cancellation.signal,
        onFinish() {
          if (++done % Math.ceil(total / PROGRESS_REPORTS) === 0)
            notify(() =>
              connection.sendNotification(protocol.evaluationProgress, { job: params.job, done, total }),
            );
        },
      });
      return evaluation ? { root: project.root, id: evaluation.id } : null;
    }),
  );
  connection.onRequest(protocol.listEvaluations, ({ root }) => reply(() => evaluationsIn(root)));
  connection.onRequest(protocol.readEvaluation, ({ root, id }) =>
    reply(() => withEvaluations(root, (stored) => stored.read(id))),
  );
  connection.onRequest(protocol.readCaseTrace, ({ root, id, caseId }) =>
    reply(() => withEvaluations(root, (stored) => stored.trace(id, caseId))),
  );
  connection.onRequest(protocol.reviewEvaluation, ({ root, id, verdict, note }) =>
    reply(() => withEvaluations(root, (stored) => stored.review(id, { verdict, note, by: host.user }))),
  );
}
