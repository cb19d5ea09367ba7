import { layOut } from "./layout.ts";
import type { Rankings } from "./ranking.ts";
import type { Topology } from "./topology.ts";

const rankings: Rankings = new Map();
addEventListener("message", ({ data }: MessageEvent<Topology>) => postMessage(layOut(data, rankings)));
