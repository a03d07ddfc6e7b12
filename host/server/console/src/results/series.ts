// Rows as lines over time: one column's values, and a line for each value of another.

import type { Column } from "../api/queries";
import { SERIES_COLOURS } from "../parts/Plot";
import { type Cell, isNumeric, isTime } from "./cells";

/** Columns, by their places in a row. `split` is -1 for one line. */
export interface Axes {
  time: number;
  value: number;
  split: number;
}

export interface Lines {
  /** In seconds since 1970, rising. */
  times: number[];
  lines: { key: Cell; values: (number | null)[] }[];
  /** The keys that are left out, as there are no more colours. */
  hidden: number;
}

function distinct(rows: Cell[][], ...columns: number[]): number {
  return new Set(rows.map((row) => JSON.stringify(columns.map((at) => row[at])))).size;
}

/** A column splits the rows if it has few values, and each has its own row at each time. */
export function guessAxes(columns: Column[], rows: Cell[][]): Axes {
  const time = columns.findIndex(isTime);
  const isSplit = distinct(rows, time) < rows.length;
  const split = columns.findIndex(
    (column, at) =>
      isSplit &&
      !isTime(column) &&
      distinct(rows, at) <= SERIES_COLOURS &&
      distinct(rows, time, at) === rows.length,
  );
  const values = [...columns.keys()].filter((at) => isNumeric(columns[at] as Column));
  const others = values.filter((at) => at !== split);
  if (others.length === 0) return { time, value: values[0] ?? -1, split: -1 };
  const isTelling = (at: number): boolean =>
    !/^(.*_)?id$/i.test(columns[at]?.name ?? "") && distinct(rows, at) > 1;
  return { time, value: others.find(isTelling) ?? others[0] ?? -1, split };
}

/** Of several rows with one time and one key, the last counts. */
export function linesOf(rows: Cell[][], { time, value, split }: Axes): Lines {
  const byKey = new Map<Cell, Map<number, number>>();
  for (const row of rows) {
    const [x, y] = [Date.parse(row[time] ?? "") / 1000, Number(row[value] ?? Number.NaN)];
    if (!Number.isFinite(x) || !Number.isFinite(y)) continue;
    const key = row[split] ?? null;
    byKey.set(key, (byKey.get(key) ?? new Map()).set(x, y));
  }
  const shown = [...byKey]
    .slice(0, SERIES_COLOURS)
    .sort(([a], [b]) => String(a).localeCompare(String(b), "en", { numeric: true }));
  const times = [...new Set(shown.flatMap(([, it]) => [...it.keys()]))].sort((a, b) => a - b);
  const lines = shown.map(([key, it]) => ({ key, values: times.map((x) => it.get(x) ?? null) }));
  return { times, lines, hidden: byKey.size - shown.length };
}
