/** The extension host and the process of a service that it starts. The service ends when their channel closes. */
import { NotificationType, RequestType } from "vscode-jsonrpc";

/** Answers with the service's address, once it listens. */
export const startLocalService = new RequestType<{ root: string; token: string }, string, void>(
  "service/start",
);
export const stopLocalService = new RequestType<Record<string, never>, void, void>("service/stop");
export const serviceLogged = new NotificationType<{ text: string }>("service/logged");
