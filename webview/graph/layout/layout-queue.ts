import type { Diagram } from "../diagram.ts";
import { type Layout, type Topology, topologyOf } from "./topology.ts";

export interface Scene {
  diagram: Diagram;
  layout: Layout;
}

/** Pairs diagrams with layouts: none for an unchanged topology, and of those that pile up, only the last. */
export class LayoutQueue {
  private readonly layOut: (topology: Topology) => Promise<Layout>;
  private latest: { key: string; layout: Layout } | undefined;
  private turn: Promise<unknown> = Promise.resolve();
  private wanted: Diagram | undefined;

  constructor(layOut: (topology: Topology) => Promise<Layout>) {
    this.layOut = layOut;
  }

  /** Undefined when a newer diagram came before this one's turn. */
  arrange(diagram: Diagram): Promise<Scene | undefined> {
    this.wanted = diagram;
    const scene = this.turn.then(() => (this.wanted === diagram ? this.sceneOf(diagram) : undefined));
    this.turn = scene.catch(() => undefined);
    return scene;
  }

  private async sceneOf(diagram: Diagram): Promise<Scene> {
    const topology = topologyOf(diagram);
    const key = JSON.stringify(topology);
    if (this.latest?.key !== key) this.latest = { key, layout: await this.layOut(topology) };
    return { diagram, layout: this.latest.layout };
  }
}
