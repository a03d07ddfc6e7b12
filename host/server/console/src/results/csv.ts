// Results as a CSV file that a spreadsheet opens without running anything.

import type { Column, Log } from "../api/queries";
import { type RowSource, rows } from "../api/routes";
import { type Cell, cellsOf, isNumeric } from "./cells";
import { linesOf } from "./tail";

export const DOWNLOAD_ROWS = 100_000;

const NUMBER = /^-?\d+(\.\d+)?(e[+-]?\d+)?$/i;

/** Where a cell could start, also for a spreadsheet that splits at semicolons, and a formula does. */
const BEFORE_A_FORMULA = /(?<=^|[,;\t\r\n])(?=[\s"]{0,64}[=+\-@＝＋－＠]|[\s"]{65})/g;

function field(cell: Cell, column?: Column): string {
  if (cell === null) return "";
  if (column && isNumeric(column) && NUMBER.test(cell)) return cell;
  return `"${cell.replace(BEFORE_A_FORMULA, "'").replaceAll('"', '""')}"`;
}

/** Saves the latest rows that the server keeps. */
export async function download(
  source: RowSource,
  columns: Column[],
  log: Log,
  signal: AbortSignal,
): Promise<void> {
  const start = log.next_offset - DOWNLOAD_ROWS;
  const from = start > log.first_offset ? String(start) : "oldest";
  const limit = String(DOWNLOAD_ROWS);
  const response = await rows(source, { from, limit, follow: "false" }, signal);
  const record = (line: string): string =>
    `${cellsOf(line).map((cell, at) => field(cell, columns[at]))}\r\n`;
  // The byte order mark makes Excel read UTF-8.
  const pieces = [`\ufeff${columns.map((it) => field(it.name))}\r\n`];
  try {
    for await (const lines of linesOf(response)) pieces.push(lines.map(record).join(""));
  } catch (error) {
    // A failed query's reply is cut after its last row, and those rows are still wanted.
    const why = await rows(source, { from: "now", follow: "false" }, signal).catch((it) => it);
    if (why.kind !== "failed") throw error;
  }
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob(pieces, { type: "text/csv" }));
  link.download = `${source.name}.csv`;
  link.click();
  URL.revokeObjectURL(link.href);
}
