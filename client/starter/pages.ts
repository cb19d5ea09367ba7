/** A row of quick inputs with Back. Each page keeps its answer in a draft, so nothing is lost on the way back. */
import * as vscode from "vscode";
import { plain } from "../editor/escaping.ts";
import { editLongText } from "./long-text.ts";

/** `again` shows the same page anew. */
export type Move = "next" | "back" | "again" | "cancel";

export interface Heading {
  title: string;
  step: number;
  totalSteps: number;
  canGoBack: boolean;
}

/** Gives no move if it has nothing to ask, after the answers so far. */
export type Page = (heading: Heading) => Promise<Move> | undefined;

export interface Step {
  title: string;
  pages: Page[];
}

/** `accept` takes the answer if it is a valid one, and says so. The page's own `button` gives `again`. */
function show(
  input: vscode.InputBox | vscode.QuickPick<vscode.QuickPickItem>,
  heading: Heading,
  accept: () => boolean,
  button?: vscode.QuickInputButton,
): Promise<Move> {
  const { title, step, totalSteps, canGoBack } = heading;
  Object.assign(input, { title, step, totalSteps, ignoreFocusOut: true });
  input.buttons = [...(canGoBack ? [vscode.QuickInputButtons.Back] : []), ...(button ? [button] : [])];
  return new Promise<Move>((resolve) => {
    input.onDidAccept(() => accept() && resolve("next"));
    input.onDidTriggerButton((pressed) => {
      accept();
      resolve(pressed === button ? "again" : "back");
    });
    input.onDidHide(() => resolve("cancel"));
    input.show();
    // Hiding it before the next page shows would give the focus to the editor, and the keys typed meanwhile.
  }).finally(() => setImmediate(() => input.dispose()));
}

interface TextPage {
  prompt: string;
  placeholder?: string;
  value: string;
  /** What is wrong with the text, if anything. */
  fault?(text: string): string | undefined;
  keep(text: string): void;
}

export function askText(
  heading: Heading,
  { prompt, placeholder, value, ...page }: TextPage,
  button?: vscode.QuickInputButton,
): Promise<Move> {
  const box = Object.assign(vscode.window.createInputBox(), { prompt, placeholder, value });
  box.onDidChangeValue((text) => {
    box.validationMessage = text === "" ? undefined : page.fault?.(text.trim());
  });
  return show(
    box,
    heading,
    () => {
      const text = box.value.trim();
      const fault = page.fault?.(text);
      box.validationMessage = fault;
      if (fault === undefined) page.keep(text);
      return fault === undefined;
    },
    button,
  );
}

export interface Choice extends vscode.QuickPickItem {
  /** Absent for a group's heading. */
  id?: string;
}

export function group(label: string, choices: Choice[]): Choice[] {
  return choices.length > 0 ? [{ label, kind: vscode.QuickPickItemKind.Separator }, ...choices] : [];
}

function pickAmong(placeholder: string, items: Choice[]): vscode.QuickPick<Choice> {
  return Object.assign(vscode.window.createQuickPick<Choice>(), {
    placeholder,
    items,
    matchOnDescription: true,
  });
}

export function askOne(
  heading: Heading,
  page: { placeholder: string; choices: Choice[]; chosen: string; keep(id: string): void },
): Promise<Move> {
  const pick = pickAmong(page.placeholder, page.choices);
  pick.activeItems = page.choices.filter(({ id }) => id === page.chosen);
  return show(pick, heading, () => {
    const id = (pick.selectedItems[0] ?? pick.activeItems[0])?.id;
    if (id !== undefined) page.keep(id);
    return id !== undefined;
  });
}

/** Adds the ticked choices to `chosen`, and takes the others out. With `needsOne`, it stays until one is ticked. */
export function askMany(
  heading: Heading,
  placeholder: string,
  choices: Choice[],
  chosen: Set<string>,
  { needsOne = false } = {},
): Promise<Move> {
  const pick = pickAmong(placeholder, choices);
  pick.canSelectMany = true;
  pick.selectedItems = choices.filter(({ id }) => id !== undefined && chosen.has(id));
  return show(pick, heading, () => {
    for (const { id } of choices) if (id !== undefined) chosen.delete(id);
    for (const { id } of pick.selectedItems) if (id !== undefined) chosen.add(id);
    return !needsOne || pick.selectedItems.length > 0;
  });
}

/** For a step that has nothing to choose from. */
export function tell(heading: Heading, placeholder: string, detail: string): Promise<Move> {
  return show(
    pickAmong(placeholder, [{ label: "$(arrow-right) Continue", detail, alwaysShow: true }]),
    heading,
    () => true,
  );
}

/** Goes on by itself once the work is done. Leaving the page cancels the work. */
export async function waitFor(
  heading: Heading,
  placeholder: string,
  work: (token: vscode.CancellationToken) => Promise<void>,
): Promise<Move> {
  const pick = Object.assign(pickAmong(placeholder, []), { busy: true });
  const cancellation = new vscode.CancellationTokenSource();
  try {
    return await Promise.race([
      show(pick, heading, () => false),
      work(cancellation.token).then((): Move => "next"),
    ]);
  } finally {
    cancellation.cancel();
    setImmediate(() => pick.dispose());
  }
}

/** One line is typed in place, and several in an editor. */
export async function askLongText(heading: Heading, fileName: string, page: TextPage): Promise<Move> {
  let text = page.value;
  const keep = (typed: string): void => page.keep((text = typed));
  const edit = { iconPath: new vscode.ThemeIcon("edit"), tooltip: "Write Several Lines in an Editor" };
  const [first = "", ...rest] = text.split("\n");
  const kept = { label: `$(arrow-right) Continue with these ${rest.length + 1} lines`, detail: plain(first) };
  const prompt = `${page.prompt} For several lines, press the pencil above.`;
  const move = await (rest.length > 0
    ? show(
        pickAmong("Press the pencil above to change them", [{ ...kept, alwaysShow: true }]),
        heading,
        () => true,
        edit,
      )
    : askText(heading, { ...page, prompt, keep }, edit));
  if (move !== "again") return move;
  keep(await editLongText(fileName, text));
  return page.fault?.(text) === undefined ? "next" : "again";
}

/** False if the user cancels. */
export async function walk(name: string, steps: Step[]): Promise<boolean> {
  const pages = steps.flatMap(({ title, pages: own }, index) =>
    own.map((page) => ({ page, title: `${name}: ${title}`, step: index + 1, totalSteps: steps.length })),
  );
  let direction = 1;
  for (let at = 0, current = pages[at]; current; at += direction, current = pages[at]) {
    const move = await current.page({ ...current, canGoBack: at > 0 });
    if (move === "cancel") return false;
    if (move) direction = { next: 1, again: 0, back: -1 }[move];
  }
  return true;
}
