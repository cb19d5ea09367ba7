import { once } from "node:events";
import { AgentCard, Message, Task, TaskArtifactUpdateEvent, TaskStatusUpdateEvent } from "@a2a-js/sdk";
import { AgentEvent, DefaultRequestHandler, InMemoryTaskStore } from "@a2a-js/sdk/server";
import { jsonRpcHandler, restHandler, UserBuilder } from "@a2a-js/sdk/server/express";
import express from "express";

function taskControls({ taskId, contextId }, bus) {
  const say = (parts) => ({ messageId: "reply", role: "ROLE_AGENT", parts, contextId });
  return {
    reply: (...parts) => bus.publish(AgentEvent.message(Message.fromJSON(say(parts)))),
    begin: () =>
      bus.publish(
        AgentEvent.task(Task.fromJSON({ id: taskId, contextId, status: { state: "TASK_STATE_WORKING" } })),
      ),
    deliver(artifactId, ...parts) {
      const event = { taskId, contextId, artifact: { artifactId, parts } };
      bus.publish(AgentEvent.artifactUpdate(TaskArtifactUpdateEvent.fromJSON(event)));
    },
    end(state, text) {
      const status = { state: `TASK_STATE_${state}`, message: text && say([{ text }]) };
      bus.publish(AgentEvent.statusUpdate(TaskStatusUpdateEvent.fromJSON({ taskId, contextId, status })));
    },
  };
}

/**
 * An agent on the official SDK, on loopback. `work(task, message)` answers through the task's controls;
 * `task.polled` settles when the client first asks how the task is going. `intercept` is Express middleware.
 */
export async function startAgent(
  work,
  { binding = "JSONRPC", version = "1.0", folder = "", intercept } = {},
) {
  const app = express();
  const server = app.listen(0, "127.0.0.1");
  await once(server, "listening");
  const url = `http://127.0.0.1:${server.address().port}${folder}`;
  const about = {
    name: "Travel desk",
    description: "Plans trips.",
    version: "2.1",
    capabilities: {},
    defaultInputModes: ["text/plain"],
    defaultOutputModes: ["text/plain"],
    skills: [{ id: "book", name: "Booking", description: "Books a seat.", tags: [] }],
  };
  const card = {
    ...about,
    supportedInterfaces: [{ url: `${url}/a2a`, protocolBinding: binding, protocolVersion: version }],
  };
  const oldCard = { ...about, url: `${url}/a2a`, preferredTransport: binding, protocolVersion: "0.3.0" };
  const [requests, messages, cancelled] = [[], [], []];
  const polled = Promise.withResolvers();
  const tasks = new Map();
  const requestHandler = new DefaultRequestHandler(AgentCard.fromJSON(card), new InMemoryTaskStore(), {
    async execute(context, bus) {
      const task = { ...taskControls(context, bus), polled: polled.promise };
      tasks.set(context.taskId, task);
      messages.push(Message.toJSON(context.userMessage));
      await work(task, messages.at(-1));
    },
    async cancelTask(id) {
      cancelled.push(id);
      tasks.get(id).end("CANCELED");
    },
  });
  const getTask = requestHandler.getTask.bind(requestHandler);
  requestHandler.getTask = (...args) => getTask(...args).finally(polled.resolve);

  app.use((request, response, next) => {
    requests.push({ url: request.url, headers: request.headers });
    return intercept ? intercept(request, response, next) : next();
  });
  app.get(`${folder}/.well-known/agent-card.json`, (_request, response) =>
    response.json(version === "1.0" ? card : oldCard),
  );
  const options = {
    requestHandler,
    userBuilder: UserBuilder.noAuthentication,
    legacyCompat: { enabled: version !== "1.0" },
  };
  app.use(`${folder}/a2a`, (binding === "JSONRPC" ? jsonRpcHandler : restHandler)(options));
  return {
    url,
    card,
    requests,
    messages,
    cancelled,
    polled: polled.promise,
    async close() {
      server.closeAllConnections();
      await new Promise((resolve) => server.close(resolve));
    },
  };
}
