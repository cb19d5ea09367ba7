import { layOut } from "./layout.ts";
import type { Topology } from "./topology.ts";

addEventListener("message", ({ data }: MessageEvent<Topology>) => postMessage(layOut(data)));
