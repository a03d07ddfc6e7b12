// Rates, from the differences between the counts of successive polls.

import { useMemo, useRef } from "preact/hooks";
import type { Counts, Graph } from "../api/queries";

/** The polls that a rate spans. Windows close in bursts, which one second would show as 0. */
const POLLS = 5;

export interface Pace {
  rowsIn: number;
  rowsOut: number;
  /** The share of the time that it worked on the host. */
  busy: number | null;
}

export type Paces = Map<string, Pace>;

function paceBetween(first: Counts, last: Counts): Pace {
  const seconds = last.seconds - first.seconds;
  const a = (count: number): number => (seconds > 0 ? count / seconds : 0);
  return {
    rowsIn: a(last.rows_in - first.rows_in),
    rowsOut: a(last.rows_out - first.rows_out),
    busy: last.busy_seconds === null ? null : a(last.busy_seconds - (first.busy_seconds ?? 0)),
  };
}

/** Counts start again when a query does, and those from before then are dropped. */
function extended(history: Counts[], now: Counts): Counts[] {
  const precedes = (it: Counts): boolean =>
    it.seconds <= now.seconds && it.rows_out <= now.rows_out;
  return [...(history.every(precedes) ? history : []), now].slice(-POLLS);
}

/** There are none unless the query runs. */
export function usePaces(graph: Graph | undefined, isRunning: boolean): Paces {
  const histories = useRef(new Map<string, Counts[]>());
  return useMemo(() => {
    const [paces, past]: [Paces, Map<string, Counts[]>] = [new Map(), histories.current];
    histories.current = new Map();
    for (const { id, kind, device, counts } of (isRunning && graph?.operators) || []) {
      if (!counts) continue;
      const key = `${id} ${kind} ${device}`;
      const history = extended(past.get(key) ?? [], counts);
      histories.current.set(key, history);
      if (history[0] && history.length > 1) paces.set(id, paceBetween(history[0], counts));
    }
    return paces;
  }, [graph, isRunning]);
}
