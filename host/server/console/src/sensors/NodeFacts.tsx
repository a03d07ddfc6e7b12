// One node: its camera, and its device.

import type { VNode } from "preact";
import type { Camera, SensorNode } from "../api/nodes";
import { Facts, State } from "../parts/labels";
import { Notice, Refusal } from "../parts/states";
import { bytes, count, duration } from "../parts/units";
import { DeviceUse } from "./DeviceUse";
import { Still } from "./Still";

export function NodeFacts({ node }: { node: SensorNode }): VNode {
  const { name, state, heard_seconds_ago: heard, camera, address, lossy } = node;
  return (
    <section class="scrolls padded" aria-label={`Node ${name}`} tabIndex={0}>
      {state === "silent" && (
        <Notice tone="warning">
          {heard === null
            ? "It has not been heard since the server started."
            : `It has been silent for ${duration(Math.ceil(heard))}. These are its last figures.`}
        </Notice>
      )}
      {camera ? <CameraFacts node={name} camera={camera} /> : <p>This node has no camera.</p>}
      <h3>Device</h3>
      <DeviceUse node={node} />
      <h3>Network</h3>
      <Facts
        facts={[
          ["Address", address],
          ["Rows go by", lossy ? "UDP, and may be lost" : "Arrow Flight"],
        ]}
      />
    </section>
  );
}

function CameraFacts({ node, camera }: { node: string; camera: Camera }): VNode {
  return (
    <>
      <Refusal problem={camera.error} />
      <Still node={node} />
      <h3>
        Camera <State state={camera.state} />
      </h3>
      <Facts
        facts={[
          ["Source", camera.source],
          ["Detector", camera.detector],
          ["Frame rate", `${Number(camera.frame_rate.toFixed(1))} frames/s`],
          ["Frame size", `${camera.width} × ${camera.height}`],
          ["Frames", `${count(camera.frames)}, ${count(camera.dropped_frames)} dropped`],
          ["Video read", bytes(camera.bytes_read)],
          ["Vehicles", count(camera.vehicles)],
          ["Events", count(camera.events)],
        ]}
      />
    </>
  );
}
