// The reply of `POST /v1/profile`, as far as the console reads it.

export type Basis = "measured" | "simulated" | "modelled";

export interface Figure {
  value: number;
  basis: Basis;
}

export interface Distribution {
  basis: Basis;
  buckets: { from_seconds: number; to_seconds: number; rows: number }[];
}

export interface Speed {
  rows_per_second: Figure;
  latency_seconds: { median: Figure; p99: Figure; worst: Figure };
  latency_distribution: Distribution;
}

export interface Part {
  part: string;
  seconds: Figure;
}

export interface Offloaded extends Speed {
  name: string;
  cycles_per_row: Figure;
  mean_latency: Part[];
  whole_run: Part[];
  model: { clock_hz: number; clock_is_assumed: boolean; link: string };
}

export interface Findings {
  rows_in: number;
  rows_out: number;
  results_agree: boolean;
  rows_per_second_arriving: number;
  cpu: Speed;
  device: Offloaded;
  operators: { operator: string; reason: string | null; cpu: { seconds: Figure } | null }[];
  winner: { throughput: string; latency: string } | null;
}

export interface Comparison {
  profile: Findings;
  verdicts: string[];
  warnings: string[];
  samples: { table: string; rows: number; is_whole: boolean }[];
}

export type Subject = { query: string } | { sql: string };

export type ComparisonRequest = Subject & { link?: string; rate?: string };
