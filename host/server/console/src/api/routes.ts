// Every route that the console calls. Each is in docs/http.md, and a test sees to that.

import { ask, send } from "./client";
import type { Comparison, ComparisonRequest } from "./comparison";
import type { Binding, Frame, SensorNode } from "./nodes";
import type {
  Check,
  Device,
  Explanation,
  Query,
  QueryDetails,
  Reject,
  Stream,
  Submission,
  Submitted,
} from "./queries";

const method = "POST";

const at = (folder: string, name: string): string => `v1/${folder}/${encodeURIComponent(name)}`;

async function list<T>(folder: string, signal: AbortSignal): Promise<T[]> {
  return (await ask<Record<string, T[]>>(`v1/${folder}`, { signal }))[folder] ?? [];
}

export const queries = (signal: AbortSignal): Promise<Query[]> => list("queries", signal);
export const streams = (signal: AbortSignal): Promise<Stream[]> => list("streams", signal);
export const devices = (signal: AbortSignal): Promise<Device[]> => list("devices", signal);
export const nodes = (signal: AbortSignal): Promise<SensorNode[]> => list("nodes", signal);
export const bindings = (signal: AbortSignal): Promise<Binding[]> => list("bindings", signal);

export const check = (sql: string, signal: AbortSignal): Promise<Check> =>
  ask("v1/check", { method, body: { sql }, signal });

export const explain = (body: Submission, signal: AbortSignal): Promise<Explanation> =>
  ask("v1/explain", { method, body, signal });

export const submit = (body: Submission): Promise<Submitted> => ask("v1/queries", { method, body });

export const profile = (body: ComparisonRequest, signal: AbortSignal): Promise<Comparison> =>
  ask("v1/profile", { method, body, signal });

export const query = (name: string, signal: AbortSignal): Promise<QueryDetails> =>
  ask(at("queries", name), { signal });

export const stop = (name: string): Promise<Query> =>
  ask(`${at("queries", name)}/stop`, { method });

/** A running query moves to the device. */
export const start = (name: string, device?: string): Promise<Query> =>
  ask(`${at("queries", name)}/start`, { method, body: { device } });

export const drop = (folder: "queries" | "streams" | "bindings", name: string): Promise<unknown> =>
  ask(at(folder, name), { method: "DELETE" });

export const streamRejects = async (name: string, signal: AbortSignal): Promise<Reject[]> =>
  (await ask<{ rejects: Reject[] }>(`${at("streams", name)}/rejects`, { signal })).rejects;

export const push = (name: string, lines: string): Promise<unknown> =>
  ask(`${at("streams", name)}/rows?format=jsonl`, { method, body: lines });

export const frame = (node: string, signal: AbortSignal): Promise<Frame> =>
  ask(`${at("nodes", node)}/frame`, { signal });

export const bind = (name: string, node: string, source: string): Promise<Binding> =>
  ask("v1/bindings", { method, body: { name, node, source } });

/** A query's results, or a stream's own rows. */
export interface RowSource {
  folder: "queries" | "streams";
  name: string;
}

export function rows(
  { folder, name }: RowSource,
  parameters: Record<string, string>,
  signal?: AbortSignal,
): Promise<Response> {
  const route = `${at(folder, name)}/${folder === "queries" ? "results" : "rows"}`;
  return send(`${route}?${new URLSearchParams(parameters)}`, { signal });
}
