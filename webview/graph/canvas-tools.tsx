import { MiniMap, Panel } from "@xyflow/react";
import { type ReactNode, useState } from "react";
import { IconButton } from "../components/icons.tsx";
import { send, sendFromCanvas } from "../host.ts";
import { edit } from "./editing/changes.ts";
import type { Scene } from "./layout/layout-queue.ts";
import type { Size } from "./layout/topology.ts";
import { toSvg } from "./svg.ts";
import type { Camera } from "./use-camera.ts";

const SHAPES_WORTH_A_MAP = 30;

/** The map lies or stands as the picture does, or a wide fan-out would be a hairline in it. */
function mapSize({ width, height }: Size): Size {
  return width > 2 * height ? { width: 240, height: 48 } : { width: 90, height: 140 };
}

/** The buttons and the overview map that lie over the picture. */
export function CanvasTools({ scene, camera }: { scene: Scene; camera: Camera }): ReactNode {
  const [wantsMap, setWantsMap] = useState<boolean>();
  const hasMap = wantsMap ?? scene.diagram.shapes.length > SHAPES_WORTH_A_MAP;
  return (
    <>
      <Panel position="top-left" className="zoom-buttons">
        <IconButton icon="search" label="Find a Step (Ctrl+F)" onClick={() => send({ type: "findStep" })} />
        <IconButton icon="zoom-in" label="Zoom In (+)" onClick={camera.zoomIn} />
        <IconButton icon="zoom-out" label="Zoom Out (-)" onClick={camera.zoomOut} />
        <IconButton icon="screen-full" label="Fit to View (0)" onClick={camera.fit} />
        <IconButton
          icon="map"
          label={hasMap ? "Hide the Overview" : "Show the Overview"}
          onClick={() => setWantsMap(!hasMap)}
        />
        <hr />
        <IconButton
          icon="type-hierarchy"
          label="Lay Out Automatically"
          onClick={() => edit({ type: "autoLayout" })}
        />
        <IconButton
          icon="export"
          label="Export as SVG"
          onClick={() => sendFromCanvas({ type: "exportSvg", svg: toSvg(scene) })}
        />
      </Panel>
      {hasMap && (
        <MiniMap
          pannable
          nodeClassName={({ type }) => `map-${type}`}
          maskStrokeWidth={1.5}
          offsetScale={0}
          style={mapSize(scene.layout.bounds)}
        />
      )}
    </>
  );
}
