import * as vscode from "vscode";
import type {
  Operation,
  OperationsChoice,
  Readings,
  ServedQuestion,
} from "../../protocol/operations-view.ts";
import type { FromView, Reply } from "../../protocol/webview.ts";
import { showBriefly, showFailure } from "../editor/messages.ts";
import { requireTrust } from "../editor/trust.ts";
import { tabIcon, WebviewPage } from "../editor/webview-page.ts";
import type { LanguageService } from "../language-service.ts";
import type { RunList } from "../runs/run-list.ts";
import type { RunnerProcess } from "../runs/runner-process.ts";
import type { Secrets } from "../secrets/secrets.ts";
import type { TraceView } from "../trace/trace-view.ts";
import { answerQuestion } from "./answer-question.ts";
import { LocalService } from "./local-service.ts";
import { Releases } from "./releases.ts";
import { RemoteService } from "./remote-service.ts";
import { followServedRuns, openServedRun } from "./served-run.ts";
import type { Service } from "./service.ts";
import { isWithin, Services } from "./services.ts";

/** A round is six requests, so an open view takes a fifth of a JWT's default rate limit. */
const POLL_MS = 3000;
const CHOICE_KEY = "operations.choice";

interface Parts {
  context: vscode.ExtensionContext;
  language: LanguageService;
  secrets: Secrets;
  runner: RunnerProcess;
  runs: RunList;
  trace: TraceView;
}

interface Open {
  panel: vscode.WebviewPanel;
  page: WebviewPage;
  releases: Releases;
  shown?: Service;
}

/** The editor tab that watches and controls one service at a time. It asks nothing while it is hidden. */
export class OperationsView implements vscode.Disposable {
  private readonly parts: Parts;
  private readonly services: Services;
  private open: Open | undefined;
  private following: vscode.Disposable | undefined;
  private choice: OperationsChoice;
  private timer: NodeJS.Timeout | undefined;
  /** Counts the refreshes, so that a slow one cannot overwrite a later one. */
  private round = 0;
  private questions: ServedQuestion[] = [];
  /** Why the last answer to a question was not taken, by the question's id. */
  private readonly refusals = new Map<string, string | undefined>();

  constructor(parts: Parts) {
    const { context, secrets, language } = parts;
    this.parts = parts;
    this.services = new Services(context, secrets, language);
    this.choice = context.workspaceState.get(CHOICE_KEY, {
      service: "",
      workflow: "",
      window: "1h",
      ending: "",
    });
  }

  async show(): Promise<void> {
    if (!requireTrust()) return;
    const file = vscode.window.activeTextEditor?.document.uri.fsPath ?? "";
    await this.services.findProjects();
    const { all } = this.services;
    const root = all.findLast((one) => one instanceof LocalService && isWithin(file, one.root))?.root;
    const last = all.find(({ id }) => id === this.choice.service);
    const service = last && (root ?? last.root) === last.root ? last.id : (root ?? all[0]?.id);
    if (service === undefined) throw new Error("Open the folder of a project first.");
    this.open ??= this.create();
    this.open.panel.reveal();
    await this.choose({ service });
    await this.refresh();
  }

  private create(): Open {
    const { context, runner, runs } = this.parts;
    const panel = vscode.window.createWebviewPanel(
      "agentGraph.operations",
      "Operations",
      vscode.ViewColumn.Active,
      {
        retainContextWhenHidden: true,
      },
    );
    panel.iconPath = tabIcon(context.extensionUri);
    const page = new WebviewPage(panel.webview, context.extensionUri, "operations", (message) =>
      this.hear(message).finally(() => this.refresh()),
    );
    const releases = new Releases(runner);
    this.following ??= followServedRuns(runs);
    panel.onDidChangeViewState(() => {
      releases.forget();
      this.refresh().catch(showFailure);
    });
    panel.onDidDispose(() => {
      page.close();
      releases.dispose();
      this.open = undefined;
    });
    return { panel, page, releases };
  }

  private get service(): Service {
    const { all } = this.services;
    return (all.find(({ id }) => id === this.choice.service) ?? all[0]) as Service;
  }

  private async choose(changes: Partial<OperationsChoice>): Promise<void> {
    const isOtherService = (changes.service ?? this.choice.service) !== this.choice.service;
    this.choice = { ...this.choice, ...(isOtherService && { workflow: "" }), ...changes };
    await this.parts.context.workspaceState.update(CHOICE_KEY, this.choice);
  }

  private async refresh(): Promise<void> {
    clearTimeout(this.timer);
    const { open, service, choice, refusals } = this;
    if (!open?.panel.visible) return;
    const round = ++this.round;
    const reading = service.read(choice);
    const published = await open.releases.of(service.root);
    const send = (readings: Readings): void =>
      open.page.send({
        type: "operations",
        ...readings,
        services: this.services.all.map(({ id, label }) => ({ id, label })),
        choice: { ...choice, service: service.id },
        isLocal: service instanceof LocalService,
        address: service.address,
        published,
      });
    // A slow answer must not leave one service's buttons on the page while they act on another.
    if (open.shown !== service && service instanceof RemoteService && round === this.round)
      send({ status: "connecting" });
    const readings = await reading;
    if (round !== this.round) return;
    open.shown = service;
    const { approvals } = readings;
    this.questions = approvals && "value" in approvals ? approvals.value.questions : [];
    for (const question of this.questions) question.refusal = refusals.get(question.id);
    send(readings);
    this.timer = setTimeout(() => void this.refresh().catch(showFailure), POLL_MS);
  }

  private async hear(message: FromView): Promise<unknown> {
    if (message.type === "decide") return this.decide(message);
    return message.type === "operate" && this.operate(message.operation, this.service);
  }

  private async decide(reply: Reply): Promise<void> {
    const question = this.questions.find(({ id }) => id === reply.approvalId);
    if (question)
      this.refusals.set(question.id, await answerQuestion(await this.service.client(), question, reply));
  }

  private async operate(operation: Operation, service: Service): Promise<unknown> {
    const { runs, trace } = this.parts;
    const local = service instanceof LocalService ? service : undefined;
    const remote = service instanceof RemoteService ? service : undefined;
    switch (operation.action) {
      case "choose":
        return this.choose(operation.choice);
      case "start":
      case "stop":
        return Promise.all([local?.[operation.action](), this.refresh()]);
      case "connect": {
        const added = await this.services.connect(service.root);
        return added && this.choose({ service: added.id });
      }
      case "forget":
        if (remote) await this.services.forget(remote);
        return this.choose({ service: service.root });
      case "setToken":
        return remote?.askToken();
      case "copyAddress":
        return copy("address", service.address);
      case "copyToken":
        return copy("token", local?.token);
      case "publish":
        await vscode.commands.executeCommand("agentGraph.publish");
        return this.open?.releases.forget();
      case "deploy":
      case "rollBack":
        return this.open?.releases.change(service.root, operation, local !== undefined);
      case "findRun": {
        const runId = (
          await vscode.window.showInputBox({ title: "Open a Run", prompt: "The run's id." })
        )?.trim();
        return runId && this.operate({ action: "openRun", runId }, service);
      }
      case "openRun":
        return trace.reveal({ focus: false, run: await openServedRun(service, runs, operation.runId) });
      case "controlRun": {
        const { runId, control } = operation;
        const isOfAgent = control !== "resume" && control !== "stop";
        const message: FromView = isOfAgent ? { type: "control", action: control } : { type: control };
        return trace.act(await openServedRun(service, runs, runId), message);
      }
    }
  }

  dispose(): void {
    clearTimeout(this.timer);
    this.open?.panel.dispose();
    this.following?.dispose();
    this.services.dispose();
  }
}

async function copy(what: string, text: string | undefined): Promise<void> {
  if (text === undefined) return;
  await vscode.env.clipboard.writeText(text);
  showBriefly("copy", `Copied the service's ${what}`);
}
