import cameraCars from "../../../../../examples/cameras/mid_size_cars.sql";
import cameraTolls from "../../../../../examples/cameras/tolls.sql";
import type { SensorNode } from "../api/nodes";
import midSizeCars from "./queries/mid_size_cars.sql";
import speeding from "./queries/speeding.sql";
import streams from "./queries/streams.sql";
import underpaidTolls from "./queries/underpaid_tolls.sql";

export interface Example {
  title: string;
  name: string;
  sql: string;
}

/** The paper's two queries show only beside the nodes of `make demo-console`, which they name. */
export function examplesFor(nodes: SensorNode[]): Example[] {
  const [north, south] = ["north", "south"].map((name) =>
    nodes.find((it) => it.name.toLowerCase() === name && it.camera),
  );
  const examples = [
    { title: "Mid-size cars", name: "mid_size_cars", sql: `${streams}\n${midSizeCars}` },
    { title: "Underpaid tolls", name: "underpaid", sql: `${streams}\n${underpaidTolls}` },
    { title: "Speeding", name: "speeding", sql: `${streams}\n${speeding}` },
  ];
  if (!north || !south) return examples;
  examples.push({ title: "Cars at two cameras", name: "camera_cars", sql: cameraCars });
  if (south.folders.some((it) => /(^|\/)station$/.test(it))) {
    examples.push({ title: "Tolls at two cameras", name: "camera_tolls", sql: cameraTolls });
  }
  return examples;
}
