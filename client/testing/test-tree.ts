import * as vscode from "vscode";
import type { FileOutline, SuiteOutline } from "../../protocol/outline.ts";
import type { CaseRef } from "../../protocol/runner.ts";
import { toRange } from "../editor/ranges.ts";

function childrenOf(items: vscode.TestItemCollection): vscode.TestItem[] {
  return [...items].map(([, item]) => item);
}

/** It is a row of the suite's `cases_from`. */
const isFiled = ({ range }: vscode.TestItem): boolean => range === undefined;

/** Changes an item in place, which keeps its last result and its place in the explorer. */
function itemFor(
  controller: vscode.TestController,
  siblings: vscode.TestItemCollection,
  id: string,
  label: string,
  uri: vscode.Uri,
): vscode.TestItem {
  return siblings.get(id) ?? controller.createTestItem(id, label, uri);
}

function suiteItem(controller: vscode.TestController, uri: vscode.Uri, suite: SuiteOutline): vscode.TestItem {
  const item = itemFor(controller, controller.items, `${uri.toString()}#${suite.name}`, suite.name, uri);
  item.description = vscode.workspace.asRelativePath(uri);
  item.range = toRange(suite.range);
  item.error = suite.error;
  // Half-typed text may repeat an id, which the editor refuses.
  const cases = new Map(suite.cases.filter(({ id }) => id !== "").map((testCase) => [testCase.id, testCase]));
  const filed = childrenOf(item.children).filter((child) => isFiled(child) && !cases.has(child.id));
  item.children.replace([
    ...[...cases.values()].map(({ id, range, tags }) => {
      const child = itemFor(controller, item.children, id, id, uri);
      child.range = range && toRange(range);
      child.tags = tags.map((tag) => new vscode.TestTag(tag));
      return child;
    }),
    ...filed,
  ]);
  return item;
}

/** Makes the explorer list a file's suites, each labelled by its name, with its cases under it by id. */
export function showSuites(
  controller: vscode.TestController,
  uri: string,
  suites: FileOutline["suites"],
): void {
  const file = vscode.Uri.parse(uri);
  const current = suites.map((suite) => suiteItem(controller, file, suite));
  for (const item of childrenOf(controller.items)) {
    if (item.uri?.toString() === file.toString() && !current.includes(item)) controller.items.delete(item.id);
  }
  for (const item of current) controller.items.add(item);
}

export function filedCase(
  controller: vscode.TestController,
  suite: vscode.TestItem,
  { id, tags = [] }: CaseRef,
): vscode.TestItem {
  const item = itemFor(controller, suite.children, id, id, suite.uri as vscode.Uri);
  item.tags = tags.map((tag) => new vscode.TestTag(tag));
  suite.children.add(item);
  return item;
}

/** For cases that were asked for and that the runner did not find. */
export function dropFiledCases(items: Iterable<vscode.TestItem>): void {
  for (const item of items) if (isFiled(item)) item.parent?.children.delete(item.id);
}

export function wholeSuites(
  controller: vscode.TestController,
  request: vscode.TestRunRequest,
): vscode.TestItem[] {
  const partial = new Set(request.exclude?.map((item) => item.parent ?? item));
  return (request.include ?? childrenOf(controller.items)).filter(
    (item) => !item.parent && !partial.has(item),
  );
}

export function requestedCases(
  controller: vscode.TestController,
  request: vscode.TestRunRequest,
): vscode.TestItem[] {
  const excluded = new Set(request.exclude);
  const cases = (request.include ?? childrenOf(controller.items))
    .filter((item) => !excluded.has(item))
    .flatMap((item) => (item.parent ? [item] : childrenOf(item.children)));
  return [...new Set(cases)].filter((item) => !excluded.has(item));
}
