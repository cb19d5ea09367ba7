import { mkdir, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { removeFolder, temporaryFolder } from "../scripts/support/folders.ts";
import { FEATURES, Session } from "./editor-growth/features.ts";
import { MAIN_FILE, projectOf, SHAPES, type Shape } from "./editor-growth/shapes.ts";
import { SERVERS, start } from "./language/servers.ts";
import { type Benchmark, markdownOf, timed } from "./support/comparison.ts";

const OPENING = "Open to diagnostics";
/** This command is a check and a picture, which are timed everywhere. Three projects keep the run short. */
const GRAPH = "`agentgraph graph`";
const GRAPHED = SHAPES.slice(0, 3);

interface Row {
  feature: string;
  project: string;
  small: number;
  large: number;
}

/** Milliseconds by feature, in a new server. */
async function measure(shape: Shape, size: number): Promise<Map<string, number>> {
  const folder = await temporaryFolder();
  const { files, problems } = projectOf(shape, size);
  for (const [path, text] of Object.entries(files)) {
    await mkdir(dirname(join(folder, path)), { recursive: true });
    await writeFile(join(folder, path), text);
  }
  const client = await start(SERVERS.ours, folder);
  try {
    const session = new Session(client, folder, files[MAIN_FILE] as string, problems);
    const [opening] = await timed(() => client.open(session.path, session.text));
    const times = new Map([[OPENING, opening]]);
    for (const [feature, use] of Object.entries(FEATURES))
      if (feature !== GRAPH || GRAPHED.includes(shape))
        times.set(feature, (await timed(() => use(session)))[0]);
    return times;
  } finally {
    await client.stop();
    await removeFolder(folder);
  }
}

/** The slowest row of each group. */
function tableOf(rows: Row[], groupOf: (row: Row) => string): string {
  const slowest = Array.from(Map.groupBy(rows, groupOf).values(), (group) =>
    group.reduce((one, other) => (other.large > one.large ? other : one)),
  );
  return markdownOf(
    ["Work", "Project", "At a tenth of the size, ms", "At that size, ms", "Growth"],
    slowest.map(({ feature, project, small, large }) => [
      feature,
      project,
      small.toFixed(0),
      large.toFixed(0),
      `${(large / small).toFixed(1)}x`,
    ]),
  );
}

export const benchmark: Benchmark = async () => {
  const rows: Row[] = [];
  for (const shape of SHAPES) {
    const [smaller, larger] = [await measure(shape, shape.size), await measure(shape, shape.size * 10)];
    const project = `${(shape.size * 10).toLocaleString("en-US")} ${shape.name}`;
    for (const [feature, large] of larger)
      rows.push({ feature, project, small: smaller.get(feature) as number, large });
  }
  const whileEditing = rows.filter(({ feature }) => feature !== OPENING && !feature.includes("agentgraph"));
  return [
    "Each feature, in the project where it is slowest:",
    tableOf(rows, ({ feature }) => feature),
    "Each project, with its slowest feature once the file is open:",
    tableOf(whileEditing, ({ project }) => project),
  ].join("\n\n");
};
