import * as vscode from "vscode";
import type {
  EditorMessage,
  EditorRefusal,
  EditorReply,
  EditorRequest,
} from "../../protocol/editor-models.ts";

const JUSTIFICATION = "A workflow that you ran has a step that uses this model.";
const REASONS: Record<string, "no-consent" | "quota"> = { NoPermissions: "no-consent", Blocked: "quota" };

/** An id is preferred, since a family may hold several models. */
function named(models: vscode.LanguageModelChat[], wanted: string): vscode.LanguageModelChat | undefined {
  const by = (field: "id" | "family" | "name"): vscode.LanguageModelChat | undefined =>
    models.find((model) => [model[field], `${model.vendor}/${model[field]}`].includes(wanted));
  return by("id") ?? by("family") ?? by("name");
}

function chatMessagesOf(message: EditorMessage): vscode.LanguageModelChatMessage[] {
  const Message = vscode.LanguageModelChatMessage;
  if (message.role === "user") return [Message.User(message.content)];
  const { content, calls } = message;
  if (calls.length === 0) return [Message.Assistant(content)];
  return [
    Message.Assistant([
      ...(content === "" ? [] : [new vscode.LanguageModelTextPart(content)]),
      ...calls.map(({ id, name, input }) => new vscode.LanguageModelToolCallPart(id, name, input)),
    ]),
    Message.User(
      calls.map(
        ({ id, result }) =>
          new vscode.LanguageModelToolResultPart(id, [new vscode.LanguageModelTextPart(result)]),
      ),
    ),
  ];
}

/** The editor reports no usage, so both sides of the exchange are counted as text. */
async function countTokens(
  model: vscode.LanguageModelChat,
  { messages, tools }: EditorRequest,
  written: string,
  token: vscode.CancellationToken,
): Promise<EditorReply["tokens"]> {
  const calls = messages.flatMap((message) => (message.role === "assistant" ? message.calls : []));
  const prompt = [
    ...messages.map(({ content }) => content),
    ...[...calls, ...tools].map((part) => JSON.stringify(part)),
  ].join("\n");
  try {
    return { input: await model.countTokens(prompt, token), output: await model.countTokens(written, token) };
  } catch {
    return undefined;
  }
}

export async function askModel(
  request: EditorRequest,
  onText: (piece: string) => Promise<void>,
  token: vscode.CancellationToken,
): Promise<EditorReply | EditorRefusal> {
  try {
    const models = await vscode.lm.selectChatModels();
    const model = named(models, request.model);
    if (!model) return { reason: "no-model", offered: models.map(({ vendor, id }) => `${vendor}/${id}`) };
    const tools = request.tools.map(({ parameters, ...tool }) => ({ ...tool, inputSchema: parameters }));
    const options = { justification: JUSTIFICATION, modelOptions: request.options, tools };
    const response = await model.sendRequest(request.messages.flatMap(chatMessagesOf), options, token);
    const calls: EditorReply["calls"] = [];
    let text = "";
    for await (const part of response.stream) {
      if (token.isCancellationRequested) break;
      if (part instanceof vscode.LanguageModelTextPart) {
        text += part.value;
        await onText(part.value);
      } else if (part instanceof vscode.LanguageModelToolCallPart)
        calls.push({ id: part.callId, name: part.name, arguments: JSON.stringify(part.input) });
    }
    const written = text + calls.map((call) => call.name + call.arguments).join("");
    return { calls, tokens: await countTokens(model, request, written, token) };
  } catch (error) {
    const { code = "", message } = error as Partial<vscode.LanguageModelError>;
    return { reason: REASONS[code] ?? "other", said: message || "it gave no reason" };
  }
}
