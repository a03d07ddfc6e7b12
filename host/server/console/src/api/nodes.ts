// What docs/http.md says of nodes, links and cameras, as far as the console reads it.

import type { Column, QueryState, Site } from "./queries";

export interface Probe {
  peer: Site;
  latency_seconds: number;
  bytes_per_second: number;
}

export interface Camera {
  source: string;
  state: QueryState;
  error: string | null;
  detector: string;
  width: number;
  height: number;
  frame_rate: number;
  frames: number;
  dropped_frames: number;
  bytes_read: number;
  vehicles: number;
  events: number;
}

export interface SensorNode {
  name: string;
  address: string;
  device: string;
  lossy: boolean;
  state: "live" | "silent";
  heard_seconds_ago: number | null;
  queries: string[];
  sources: string[];
  folders: string[];
  free: Record<string, number>;
  camera: Camera | null;
  probes: Probe[];
}

export interface Link {
  id: number;
  from: Site;
  to: Site;
  transport: "flight" | "udp";
  state: "up" | "down" | "silent" | "ended";
  rows_received: number;
  bytes_received: number;
  source_bytes: number;
  buffered_bytes: number;
  is_full: boolean;
  lost: number;
  probe: Probe | null;
}

export interface Frame {
  png: string;
  width: number;
  height: number;
  time_ms: number;
  frame: number;
  lanes: Lane[];
  detections: Detection[];
}

export interface Lane {
  lane: number;
  direction: string | null;
  outline: [number, number][];
}

export interface Detection {
  x: number;
  y: number;
  width: number;
  height: number;
  id: number | null;
  size_class: string | null;
}

export interface Binding {
  name: string;
  node: string;
  source: string;
  columns: Column[];
  queries: string[];
}
