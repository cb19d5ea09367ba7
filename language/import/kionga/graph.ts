/** Reads a Kionga graph, and refuses one whose wiring Kionga itself would not run. */
import { own } from "../../json.ts";
import { UserError } from "../../problems.ts";
import { quoteAll } from "../../suggest.ts";
import type { Field } from "../field.ts";

const FALLIBLE = ["out", "error"];

/** Each kind's output ports. An edge that names none leaves by the first. */
const PORTS = {
  input: ["out"],
  output: [],
  prompt: ["out"],
  model: FALLIBLE,
  tool: FALLIBLE,
  api: FALLIBLE,
  knowledge: FALLIBLE,
  storage: FALLIBLE,
  memory: ["out"],
  extract: ["out"],
  condition: ["true", "false"],
  router: ["route_1", "route_2", "route_3", "route_4", "default"],
  join: ["out"],
  approval: ["approved", "rejected"],
  subflow: FALLIBLE,
  map: FALLIBLE,
  loop: ["out", "exhausted", "error"],
} satisfies Record<string, string[]>;

const MOST = { nodes: 100, edges: 300 };

export type Kind = keyof typeof PORTS;

export interface Edge {
  from: Node;
  port: string;
  to: Node;
}

export interface Node {
  id: string;
  kind: Kind;
  field: Field;
  config: Field;
  /** In the order of their declaration, which is the order in which their values are joined. */
  inbound: Edge[];
  outbound: Edge[];
  /** The nodes that can lead here. */
  ancestors: Set<Node>;
  /** The nodes that have led here whenever this one runs. */
  certain: Set<Node>;
  alwaysRuns: boolean;
}

function refuse({ file, line }: Field, message: string): never {
  throw new UserError(`${file}:${line}: ${message}`);
}

/** Kionga writes an unset value as empty text. */
export function setting(node: Node, key: string): string | undefined {
  return node.config.at(key).text() || undefined;
}

export function handlesErrors(node: Node): boolean {
  return node.outbound.some(({ port }) => port === "error");
}

/** The ports by which a run can go on from the node. */
export function livePorts(node: Node): string[] {
  return PORTS[node.kind].filter((port: string) =>
    port === "error" ? handlesErrors(node) : !port.startsWith("route_") || setting(node, port)?.trim(),
  );
}

export function givesJson({ from, port }: Edge): boolean {
  return port === "out" && isJson(from);
}

export function isJson({ kind }: Node): boolean {
  return ["tool", "api", "extract", "join", "map"].includes(kind);
}

function readNodes(list: Field): Map<string, Node> {
  const nodes = new Map<string, Node>();
  for (const field of list.items()) {
    const [id = "", kind = ""] = [field.at("id").text(), field.at("kind").text()];
    if (!/^[a-z][a-z0-9-]{0,62}$/.test(id))
      refuse(
        field.at("id"),
        'A node\'s "id" is a small letter, then up to 62 small letters, digits and "-".',
      );
    if (nodes.has(id)) refuse(field.at("id"), `Two nodes have the id "${id}".`);
    if (!own(PORTS, kind))
      refuse(field.at("kind"), `The "kind" of "${id}" is none of ${quoteAll(Object.keys(PORTS), 20)}.`);
    const wiring = { inbound: [], outbound: [], ancestors: new Set<Node>(), certain: new Set<Node>() };
    nodes.set(id, {
      id,
      kind: kind as Kind,
      field,
      config: field.at("config"),
      alwaysRuns: false,
      ...wiring,
    });
  }
  for (const kind of ["input", "output"])
    if ([...nodes.values()].filter((node) => node.kind === kind).length !== 1)
      refuse(list, `A graph needs exactly one node of the kind "${kind}".`);
  return nodes;
}

function connect(field: Field, nodes: Map<string, Node>): void {
  const end = (key: string): Node =>
    nodes.get(field.at(key).text() ?? "") ?? refuse(field.at(key), `An edge's "${key}" names no node.`);
  const [from, to] = [end("from"), end("to")];
  const ports: string[] = PORTS[from.kind];
  const port = field.at("from_port").text() || ports[0] || "";
  if (!ports.includes(port)) refuse(field.at("from_port"), `"${from.id}" has no such output port.`);
  if (to.kind === "input" || (field.at("to_port").text() || "in") !== "in")
    refuse(field.at("to_port"), `"${to.id}" has no such input port.`);
  if (from.outbound.some((edge) => edge.to === to && edge.port === port))
    refuse(field, `The edge from "${from.id}" to "${to.id}" is there twice.`);
  const edge = { from, port, to };
  from.outbound.push(edge);
  to.inbound.push(edge);
}

function trace(node: Node): void {
  const sources = node.inbound.map(({ from }) => from);
  const sure = sources.filter((from) => from.alwaysRuns && livePorts(from).length === 1);
  const brings = (from: Node, other: Node): boolean => from === other || from.certain.has(other);
  node.alwaysRuns = sources.length === 0 || sure.length > 0;
  node.ancestors = new Set(sources.flatMap((from) => [...from.ancestors, from]));
  for (const other of node.ancestors)
    if (sources.every((from) => brings(from, other)) || sure.some((from) => brings(from, other)))
      node.certain.add(other);
}

/** The nodes, each after those that lead to it, and the output last. */
export function readGraph(graph: Field): Node[] {
  for (const [key, most] of Object.entries(MOST))
    if (graph.at(key).items().length > most) refuse(graph.at(key), `A graph has at most ${most} ${key}.`);
  const version = graph.at("schema_version");
  if (version.exists && ![0, 1, 2].includes(version.number() ?? -1))
    refuse(version, 'Only a "schema_version" of 1 or 2 can be imported.');
  const nodes = readNodes(graph.at("nodes"));
  for (const edge of graph.at("edges").items()) connect(edge, nodes);

  const [entered, ordered] = [new Set<Node>(), new Set<Node>()];
  const place = (node: Node): void => {
    if (ordered.has(node)) return;
    if (entered.has(node)) refuse(node.field, `The edges form a cycle through "${node.id}".`);
    entered.add(node);
    for (const { from } of node.inbound) place(from);
    trace(node);
    ordered.add(node);
  };
  const rank = ({ kind }: Node): number => Number(kind === "output") - Number(kind === "input");
  for (const node of [...nodes.values()].sort((one, other) => rank(one) - rank(other))) place(node);
  return [...ordered];
}

/** False if some choice of ports may leave the output without a value. */
export function alwaysAnswers(nodes: Node[]): boolean {
  const answering = new Set<Node>();
  for (const node of nodes.toReversed()) {
    const leadsOn = (port: string): boolean =>
      node.outbound.some((edge) => edge.port === port && answering.has(edge.to));
    if (livePorts(node).every(leadsOn)) answering.add(node);
  }
  return [...answering].some((node) => node.alwaysRuns);
}
