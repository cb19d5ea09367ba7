import type { MessageConnection } from "vscode-jsonrpc";
import { UserError } from "../../language/problems.ts";
import * as protocol from "../../protocol/debug.ts";
import { notify, reply } from "../editor/messages.ts";
import { edit, evaluate, namesOf } from "./inspect.ts";
import { DebugSession } from "./session.ts";
import type { LiveVisit } from "./threads.ts";

/** Answers the editor's debug adapters. Gives a way to find the session that a run names, if it names one. */
export function serveDebugging(
  connection: MessageConnection,
): (id: string | undefined) => DebugSession | undefined {
  const sessions = new Map<string, DebugSession>();

  function sessionOf({ session }: protocol.InSession): DebugSession {
    const found = sessions.get(session);
    if (!found) throw new UserError("The debug session has ended.");
    return found;
  }

  function visitOf(params: protocol.InSession & { key: string }): LiveVisit {
    const visit = sessionOf(params).threads.find(params.key);
    if (!visit) throw new UserError(`"${params.key}" has finished.`);
    return visit;
  }

  connection.onRequest(protocol.openDebug, ({ session }) => {
    const opened = new DebugSession({
      stopped: (stop) =>
        notify(() => connection.sendNotification(protocol.threadStopped, { session, ...stop })),
      released: (thread) =>
        notify(() => connection.sendNotification(protocol.threadReleased, { session, thread })),
      paused: (pause) => notify(() => connection.sendNotification(protocol.runPaused, pause)),
      changed: (threads) =>
        notify(() => connection.sendNotification(protocol.threadsChanged, { session, ...threads })),
    });
    sessions.set(session, opened);
  });
  connection.onRequest(protocol.closeDebug, ({ session }) => {
    sessions.get(session)?.close();
    sessions.delete(session);
  });
  connection.onRequest(protocol.setBreakpoints, (params) =>
    reply(() => sessionOf(params).setBreakpoints(params.file, params.breakpoints)),
  );
  connection.onRequest(protocol.readThreads, (params) => reply(() => sessionOf(params).threads.list()));
  connection.onRequest(protocol.moveThread, (params) =>
    reply(() => sessionOf(params).move(params.thread, params.move)),
  );
  connection.onRequest(protocol.pauseDebug, (params) => reply(() => sessionOf(params).pause()));
  connection.onRequest(protocol.readNames, (params) => reply(() => namesOf(visitOf(params))));
  connection.onRequest(protocol.evaluateText, (params) =>
    reply(() => evaluate(visitOf(params), params.text)),
  );
  connection.onRequest(protocol.editName, (params) =>
    reply(() => edit(visitOf(params), params.path, params.text)),
  );

  return (session) => (session === undefined ? undefined : sessionOf({ session }));
}
