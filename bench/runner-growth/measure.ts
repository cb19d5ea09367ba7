import { removeFolder, temporaryFolder } from "../../scripts/support/folders.ts";
import { Project, type Sample, type Work } from "./project.ts";

export const HEAD = ["Work", "Time, s", "Processor, s", "Peak memory, MB", "Store, MB", "Growth"];

async function samplesOf(work: Work, size: number, url: string): Promise<Map<string, Sample>> {
  const project = new Project(await temporaryFolder(), url);
  try {
    await work.run(project, size);
    return project.samples;
  } finally {
    await removeFolder(project.root);
  }
}

/** A row for each command that the work timed, with its figures at a tenth of the size and at the whole. */
export async function rowsFor(work: Work, url: string): Promise<string[][]> {
  const [smaller, larger] = [
    await samplesOf(work, work.size / 10, url),
    await samplesOf(work, work.size, url),
  ];
  return Array.from(larger, ([label, large]) => {
    const small = smaller.get(label) as Sample;
    const both = (figure: keyof Sample, digits: number): string =>
      `${small[figure].toFixed(digits)} → ${large[figure].toFixed(digits)}`;
    return [
      work.name.replace("#", work.size.toLocaleString("en-US")) + (label && `: ${label}`),
      both("seconds", 2),
      both("processorSeconds", 2),
      both("megabytes", 0),
      both("storeMegabytes", 1),
      `${(large.seconds / small.seconds).toFixed(1)}x`,
    ];
  });
}
