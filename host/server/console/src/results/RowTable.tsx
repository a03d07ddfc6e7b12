// A table of many rows, of which only those in sight are in the page.

import type { VNode } from "preact";
import { useRef, useState } from "preact/hooks";
import type { Column } from "../api/queries";
import { useSize } from "../parts/size";
import { cellsOf, isNumeric } from "./cells";
import type { Row } from "./window";

/** As in results.css. */
const ROW_PIXELS = 28;
const SPARE_ROWS = 8;
const CELL_CHARACTERS = 300;

const kindOf = (column?: Column): string => (column && isNumeric(column) ? "figure" : "");

const shortened = (text: string): string =>
  text.length > CELL_CHARACTERS ? `${text.slice(0, CELL_CHARACTERS)}…` : text;

export function RowTable(props: {
  columns: Column[];
  rows: Row[];
  /** The reader has left the newest rows, and would lose the place if more came. */
  onScrollAway: () => void;
}): VNode {
  const { columns, rows } = props;
  const viewport = useRef<HTMLElement>(null);
  const { height } = useSize(viewport);
  const [top, setTop] = useState(0);
  const first = Math.min(Math.max(Math.floor(top / ROW_PIXELS) - SPARE_ROWS, 0), rows.length);
  const end = Math.min(first + Math.ceil(height / ROW_PIXELS) + 2 * SPARE_ROWS, rows.length);
  const inSight = rows.slice(first, end);
  const onScroll = (): void => {
    const now = viewport.current?.scrollTop ?? 0;
    if (now > top) props.onScrollAway();
    setTop(now);
  };
  return (
    <section ref={viewport} class="scrolls rows" aria-label="Rows" tabIndex={0} onScroll={onScroll}>
      <table aria-rowcount={rows.length + 1}>
        <thead>
          <tr aria-rowindex={1}>
            {columns.map((column, at) => (
              <th key={at} class={kindOf(column)}>
                {column.name} <small>{column.type}</small>
              </th>
            ))}
          </tr>
        </thead>
        <tbody
          style={`--above:${first * ROW_PIXELS}px;--below:${(rows.length - end) * ROW_PIXELS}px`}
        >
          {inSight.map(({ line }, at) => (
            <tr key={at} aria-rowindex={first + at + 2}>
              <Cells line={line} columns={columns} />
            </tr>
          ))}
        </tbody>
      </table>
    </section>
  );
}

function Cells({ line, columns }: { line: string; columns: Column[] }): VNode {
  return (
    <>
      {cellsOf(line).map((cell, at) => {
        const text = shortened(cell ?? "NULL");
        return (
          <td key={at} class={`${kindOf(columns[at])} ${cell === null ? "null" : ""}`} title={text}>
            {text}
          </td>
        );
      })}
    </>
  );
}
