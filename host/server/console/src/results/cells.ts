// A line of results, as the text of each cell.

import type { Column } from "../api/queries";

/** `null` is SQL's NULL. */
export type Cell = string | null;

export const isNumeric = ({ type }: Column): boolean => /INT|DECIMAL|DOUBLE/.test(type);
export const isTime = ({ type }: Column): boolean => type === "TIMESTAMP";

/** A string, a number, or one of JSON's three words, after a key. */
const FIELD = /"(?:[^"\\]|\\.)*":("[^"\\]*(?:\\.[^"\\]*)*"|[^,}]+)/gs;

/**
 * `JSON.parse` would round a `BIGINT`, drop a decimal's last zero, and merge columns of one name.
 * Rows are flat, and their keys follow the select list, so the values are taken in order as written.
 */
export function cellsOf(line: string): Cell[] {
  return Array.from(line.matchAll(FIELD), ([, value = "null"]) => {
    if (value === "null") return null;
    return value.startsWith('"') ? (JSON.parse(value) as string) : value;
  });
}
