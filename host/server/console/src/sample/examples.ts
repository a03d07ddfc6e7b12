import cameraCars from "../../../../../examples/cameras/mid_size_cars.sql";
import cameraTolls from "../../../../../examples/cameras/tolls.sql";
import midSizeCars from "./queries/mid_size_cars.sql";
import speeding from "./queries/speeding.sql";
import streams from "./queries/streams.sql";
import underpaidTolls from "./queries/underpaid_tolls.sql";

export interface Example {
  title: string;
  name: string;
  sql: string;
  /** The nodes without which it cannot run. */
  nodes: string[];
}

const CAMERAS = ["north", "south"];

export const EXAMPLES: Example[] = [
  { title: "Mid-size cars", name: "mid_size_cars", sql: `${streams}\n${midSizeCars}`, nodes: [] },
  { title: "Underpaid tolls", name: "underpaid", sql: `${streams}\n${underpaidTolls}`, nodes: [] },
  { title: "Speeding", name: "speeding", sql: `${streams}\n${speeding}`, nodes: [] },
  { title: "Cars at two cameras", name: "camera_cars", sql: cameraCars, nodes: CAMERAS },
  { title: "Tolls at two cameras", name: "camera_tolls", sql: cameraTolls, nodes: CAMERAS },
];
