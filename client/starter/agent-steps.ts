/** The six steps of New Agent. */
import { agentName } from "../../language/starter/agent-name.ts";
import type { Offers } from "../../language/starter/offers.ts";
import { plain } from "../editor/escaping.ts";
import { choiceOf, chosenTools, type Draft, toolChoices } from "./draft.ts";
import { askLongText, askMany, askOne, askText, group, type Page, type Step, tell } from "./pages.ts";
import { type Connect, serverPages } from "./server-pages.ts";

type TextKey = { [Key in keyof Draft]: string extends Draft[Key] ? Key : never }[keyof Draft];
type Fault = (text: string) => string | undefined;

const PROVIDERS: Record<string, string> = {
  openai: "Needs OPENAI_API_KEY",
  azure: "Needs AZURE_OPENAI_ENDPOINT and AZURE_OPENAI_API_KEY",
  anthropic: "Needs ANTHROPIC_API_KEY",
  gemini: "Needs GEMINI_API_KEY",
  ollama: "Runs on this machine",
  litellm: "Needs LITELLM_PROXY_URL",
  vscode: "The editor's own models",
};

const needed =
  (message: string): Fault =>
  (text) =>
    text === "" ? message : undefined;
const wholeNumber: Fault = (text) =>
  /^[1-9]\d{0,8}$/.test(text) ? undefined : "Write a whole number, 1 or more.";
const upTo =
  (most: number): Fault =>
  (text) =>
    /^\d*\.?\d+$/.test(text) && Number(text) <= most
      ? undefined
      : `Write a number from 0 to ${most}, such as 0.7.`;

function textPage(
  draft: Draft,
  key: TextKey,
  prompt: string,
  more: { placeholder?: string; fault?: Fault },
): Page {
  return (heading) =>
    askText(heading, {
      ...more,
      prompt,
      value: draft[key],
      keep(text) {
        draft[key] = text;
      },
    });
}

/** Asked only if its key was ticked. */
function numberPage(draft: Draft, key: TextKey, prompt: string, fault: Fault): Page {
  return (heading) => (draft.chosen.has(key) ? textPage(draft, key, prompt, { fault })(heading) : undefined);
}

function visibilityPage(draft: Draft): Page {
  return (heading) => {
    if (draft.owner === "") return undefined;
    const team = plain(draft.owner);
    return askOne(heading, {
      placeholder: "Who may use it once it is served?",
      choices: [
        { id: "team", label: "$(organization) Team", description: `Only ${team}` },
        { id: "global", label: "$(globe) Global", description: `Everyone, and ${team} manages it` },
      ],
      chosen: draft.visibility,
      keep(id) {
        draft.visibility = id === "global" ? id : "team";
      },
    });
  };
}

function basicInfo(draft: Draft, { taken, teams }: Offers): Page[] {
  const fault: Fault = (text) => {
    const name = agentName(text);
    if (name === "") return "A name needs a letter or a digit.";
    return taken.includes(name) ? `The project already has an agent named "${name}".` : undefined;
  };
  return [
    textPage(draft, "name", "What is the agent called?", { placeholder: "Order help", fault }),
    textPage(draft, "description", "What is its job? This may stay empty.", {
      placeholder: "Answers customers' questions about their orders.",
    }),
    textPage(draft, "owner", "Which team owns it? Leave this empty if you have no teams.", {
      placeholder: teams.length > 0 ? `No team. The project has: ${teams.join(", ")}` : "No team",
    }),
    visibilityPage(draft),
    textPage(draft, "request", "What might someone ask it? This becomes its first test.", {
      fault: needed("Write a typical request."),
    }),
  ];
}

function instructions(draft: Draft, { models, providers }: Offers): Page[] {
  const mock = {
    name: "default",
    description: "The mock model, until the project defines one. Needs no key",
  };
  const own = models.some(({ name }) => name === "default") ? models : [mock, ...models];
  const choices = [
    ...group(
      "This project",
      own.map((model) => choiceOf(model.name, "sparkle", model)),
    ),
    ...group(
      "Providers",
      providers.map((name) => choiceOf(`${name}/`, "server", { name, description: PROVIDERS[name] })),
    ),
  ];
  const settings = [
    { id: "temperature", label: "Set the temperature", description: "How much the answers vary" },
    { id: "topP", label: "Set top_p", description: "How unlikely a word may be" },
    { id: "maxTokens", label: "Limit the length of a reply" },
  ];
  return [
    (heading) =>
      askLongText(heading, "instructions.md", {
        prompt: "What are its role, its boundaries and the answers you expect?",
        value: draft.instructions,
        keep(text) {
          draft.instructions = text;
        },
        placeholder: "You help customers with their orders. Be brief, and never promise a refund.",
        fault: needed("Write at least a sentence."),
      }),
    (heading) =>
      askOne(heading, {
        placeholder: "Which model answers?",
        choices,
        chosen: draft.model,
        keep(id) {
          draft.model = id;
        },
      }),
    (heading) =>
      draft.model.endsWith("/")
        ? askText(heading, {
            prompt: `What is the model called at ${draft.model.slice(0, -1)}?`,
            value: draft.modelNames.get(draft.model) ?? "",
            fault: needed("Write the provider's name for the model."),
            keep: (text) => draft.modelNames.set(draft.model, text),
          })
        : undefined,
    (heading) => askMany(heading, "Tick the model's settings to change, or none", settings, draft.chosen),
    numberPage(draft, "temperature", "The temperature, from 0 (steady) to 2 (varied).", upTo(2)),
    numberPage(draft, "topP", "The share of likely words to choose among, from 0 to 1.", upTo(1)),
    numberPage(draft, "maxTokens", "The longest reply, in tokens.", wholeNumber),
  ];
}

function tools(draft: Draft, offers: Offers, connect: Connect): Page[] {
  const { builtin, mcp } = toolChoices(offers);
  const choices = [...group("Built in", builtin), ...group("MCP servers", mcp)];
  return [
    (heading) => askMany(heading, "Tick only the tools that it needs, or none", choices, draft.chosen),
    ...offers.mcp.flatMap((server) => serverPages(draft, server, connect)),
  ];
}

function knowledge({ chosen }: Draft, offers: Offers): Page[] {
  const choices = [
    ...group("Knowledge bases", toolChoices(offers).knowledge),
    ...group(
      "Folders and files",
      offers.sources.map((name) => choiceOf(`source:${name}`, "files", { name: `./${name}` })),
    ),
  ];
  return [
    (heading) =>
      choices.length > 0
        ? askMany(heading, "Tick the documents that it may search, or none", choices, chosen)
        : tell(
            heading,
            "The project has no documents yet",
            "An agent can search Markdown, text, HTML, PDF and DOCX files.",
          ),
  ];
}

function skills({ chosen }: Draft, offers: Offers): Page[] {
  const choices = offers.skills.map((name) => choiceOf(`skill:${name}`, "markdown", { name }));
  return [
    (heading) =>
      choices.length > 0
        ? askMany(heading, "Tick the procedures that it may load and follow, or none", choices, chosen)
        : tell(
            heading,
            "The project has no skills yet",
            "A skill is a Markdown file with a procedure to follow.",
          ),
  ];
}

function advanced(draft: Draft, offers: Offers): Page[] {
  const { chosen } = draft;
  const { workflow, a2a } = toolChoices(offers);
  const timeout = { id: "remoteTimeout", label: "$(watch) Limit the wait for a remote agent" };
  const choices = [
    ...group("Behaviour", [
      { id: "memory", label: "$(history) Remember the conversation" },
      { id: "approvals", label: "$(person) Have a person approve some tools" },
      { id: "mask", label: "$(eye-closed) Hide personal data from the model" },
      { id: "maxToolCalls", label: "$(dashboard) Limit the number of tool calls" },
    ]),
    ...group("Subagents", workflow),
    ...group("Remote agents", a2a.length > 0 ? [...a2a, timeout] : []),
  ];
  const approvals: Page = (heading) => {
    if (!chosen.has("approvals")) return undefined;
    const given = chosenTools(draft, offers).map((tool) => ({ ...tool, id: `approve:${tool.id}` }));
    return given.length > 0
      ? askMany(heading, "Tick the tools whose calls a person approves first", given, chosen)
      : tell(
          heading,
          "The agent has no tools to approve",
          "Go back to give it some, or create it without approvals.",
        );
  };
  return [
    (heading) => askMany(heading, "Tick what it needs, and press Enter to finish", choices, chosen),
    approvals,
    numberPage(draft, "maxToolCalls", "The most tool calls for one request.", wholeNumber),
    numberPage(draft, "remoteTimeout", "The longest wait for each remote agent, in seconds.", wholeNumber),
  ];
}

export function agentSteps(draft: Draft, offers: Offers, connect: Connect): Step[] {
  return [
    { title: "Basic Info", pages: basicInfo(draft, offers) },
    { title: "Instructions", pages: instructions(draft, offers) },
    { title: "Tools", pages: tools(draft, offers, connect) },
    { title: "Knowledge", pages: knowledge(draft, offers) },
    { title: "Skills", pages: skills(draft, offers) },
    { title: "Advanced", pages: advanced(draft, offers) },
  ];
}
