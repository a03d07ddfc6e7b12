// What a node's device is used for, and what it has left.

import type { VNode } from "preact";
import type { SensorNode } from "../api/nodes";
import type { QueryDetails } from "../api/queries";
import * as routes from "../api/routes";
import { CycleCount, Facts } from "../parts/labels";
import { POLL_MILLISECONDS, useLoaded } from "../parts/requests";
import { bytes, count, sum } from "../parts/units";

/** Each takes a request a poll. */
const MOST_QUERIES = 8;

export function DeviceUse({ node }: { node: SensorNode }): VNode {
  const names = node.device === "cpu" ? [] : node.queries.slice(0, MOST_QUERIES);
  const { value: queries = [] } = useLoaded(
    names.join(" "),
    (signal) => Promise.all(names.map((name) => routes.query(name, signal))),
    { every: 2 * POLL_MILLISECONDS },
  );
  const { disk_bytes, queries: places, ...slots } = node.free;
  const left = Object.entries(slots).filter(([, free]) => free > 0);
  const room = left.map(([what, free]) => `${what.replaceAll("_", " ")}: ${count(free)}`);
  return (
    <>
      <Facts
        facts={[
          ["Device", node.device],
          ["Fragments", `${node.queries.length}, with room for ${places ?? 0} more`],
          ["Free disk", disk_bytes !== undefined && bytes(disk_bytes)],
        ]}
      />
      <Facts
        class="facts wide"
        facts={[
          ...queries.map((it): [string, VNode] => [`Cores of ${it.name}`, coresOf(it, node)]),
          [
            "Room in the fabric for more state",
            node.device !== "cpu" && (room.join(", ") || "none"),
          ],
        ]}
      />
    </>
  );
}

function coresOf({ graph }: QueryDetails, { name, device }: SensorNode): VNode {
  const cores = graph.operators.filter((it) => it.node === name && it.place === "fabric");
  if (cores.length === 0) return <span>none</span>;
  const cycles = sum(cores.map((it) => it.counts?.busy_cycles ?? 0));
  return (
    <span>
      {cores.map((it) => it.kind).join(", ")} · busy cycles, but for vision's:{" "}
      <CycleCount cycles={cycles} device={device} />
    </span>
  );
}
