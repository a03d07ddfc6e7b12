// What docs/http.md says of queries, streams and plans, as far as the console reads it.

import type { Link } from "./nodes";

/** A node's name, or `null` for the server. */
export type Site = string | null;
export type QueryState = "running" | "stopped" | "finished" | "failed";
export type Pins = Record<string, string>;

export interface Column {
  name: string;
  type: string;
}

export interface Log {
  first_offset: number;
  next_offset: number;
  bytes: number;
}

export interface Source {
  table: string;
  rows: number;
  late: number;
  malformed: number;
  watermark_ms: number | null;
  backlog: number;
}

export interface Reject {
  source: string;
  file: string;
  line: number;
  kind: "late" | "malformed";
  reason: string;
  row: unknown;
}

export interface Fragment {
  node: Site;
  state: QueryState;
  is_silent: boolean;
  error: string | null;
  device: string;
  sources: Source[];
}

export interface Query {
  name: string;
  state: QueryState;
  error: string | null;
  device: string;
  failover: string | null;
  columns: Column[];
  sources: Source[];
  sinks: { table: string; rows: number }[];
  rows_out: number;
  results: Log;
  latency: { count: number; sum_seconds: number };
  fragments: Fragment[];
  links: Link[];
}

export interface QueryDetails extends Query {
  sql: string;
  pins: Pins;
  graph: Graph;
  warnings: string[];
  rejects: Reject[];
}

export interface Stream extends Log {
  name: string;
  error: string | null;
  sql: string;
  columns: Column[];
  pushes: number;
  malformed: number;
  queries: string[];
}

export interface Device {
  name: string;
}

export interface Submission {
  sql: string;
  name?: string;
  device?: string;
  from?: string;
  pins?: Pins;
}

export interface Submitted {
  query: Query | null;
  streams: Stream[];
}

export interface Explanation {
  graph: Graph;
}

export interface Table {
  name: string;
  columns: Column[];
}

/** Lines and columns count from 1, in Unicode characters. */
export interface Place {
  line: number;
  column: number;
  end_line: number;
  end_column: number;
}

export interface Check {
  tables: Table[];
  error: { message: string; help: string | null; place: Place | null } | null;
  only_declares: boolean;
}

export interface Graph {
  operators: Operator[];
  bottleneck: { operator: string; reason: string } | null;
}

export interface Operator {
  id: string;
  inputs: string[];
  kind: string;
  text: string;
  node: Site;
  device: string;
  place: "host" | "fabric";
  superbox: string | null;
  link: number | null;
  pin: number | null;
  reasons: string[];
  notes: string[];
  counts: Counts | null;
}

export interface Counts {
  seconds: number;
  rows_in: number;
  rows_out: number;
  queued_rows: number | null;
  busy_seconds: number | null;
  busy_cycles: number | null;
  waited_seconds: number | null;
}
