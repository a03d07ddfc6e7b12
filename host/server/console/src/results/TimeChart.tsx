import type { VNode } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { AlignedData, Axis } from "uplot";
import type { Column } from "../api/queries";
import { Select } from "../parts/controls";
import { Plot } from "../parts/Plot";
import { compact, count, instant, plural } from "../parts/units";
import { type Cell, cellsOf, isNumeric, isTime } from "./cells";
import { type Axes, guessAxes, linesOf } from "./series";
import type { Row } from "./window";

const GUESSING_ROWS = 60;
const KEY_CHARACTERS = 24;

/** For each least step in seconds: a tick, and what is added below it on a new day. */
const TICKS: Axis.Values = [
  [86_400, "{YYYY}-{MM}-{DD}"],
  [60, "{HH}:{mm}", "\n{YYYY}-{MM}-{DD}", null, "\n{YYYY}-{MM}-{DD}", null, null, null, 1],
  [1, "{HH}:{mm}:{ss}", "\n{YYYY}-{MM}-{DD}", null, "\n{YYYY}-{MM}-{DD}", null, null, null, 1],
  [0.001, "{mm}:{ss}.{fff}"],
].map((tick) => (tick.length > 2 ? tick : [...tick, null, null, null, null, null, null, 1]));

const parsed = new WeakMap<Row, Cell[]>();

function cellsOnce(row: Row): Cell[] {
  const cells = parsed.get(row) ?? cellsOf(row.line);
  parsed.set(row, cells);
  return cells;
}

export function TimeChart(props: { columns: Column[]; rows: Row[]; share: number }): VNode {
  const { columns, share } = props;
  const rows = useMemo(() => props.rows.map(cellsOnce), [props.rows]);
  const [chosen, choose] = useState<Partial<Axes>>({});
  const guess = useMemo(
    () => guessAxes(columns, rows.slice(0, GUESSING_ROWS)),
    [Math.min(rows.length, GUESSING_ROWS)],
  );
  const axes = { ...guess, ...chosen };
  const { times, lines, hidden } = useMemo(() => linesOf(rows, axes), [rows, JSON.stringify(axes)]);
  const data = useMemo<AlignedData>(() => [times, ...lines.map((it) => it.values)], [lines]);
  if (axes.time < 0 || axes.value < 0) {
    return <p class="bar faint">A chart needs a TIMESTAMP column, and one of numbers.</p>;
  }
  const [value, split] = [columns[axes.value]?.name ?? "", columns[axes.split]?.name];
  const labels = lines.map(({ key }) =>
    split ? `${split} ${key?.slice(0, KEY_CHARACTERS) ?? "NULL"}` : value,
  );
  return (
    <div class="chart">
      <div class="bar">
        <AxisChoices columns={columns} axes={axes} onChange={(it) => choose({ ...axes, ...it })} />
        <span class="faint pushed">
          {share < 1 && `1 row in ${count(1 / share)}`}{" "}
          {hidden > 0 && `${plural(hidden, "line")} hidden`}
        </span>
      </div>
      <Plot
        label={`${value} over time`}
        shape={JSON.stringify(labels)}
        data={data}
        series={labels.map((label, colour) => ({ label, colour, spanGaps: true }))}
        x={{
          range: ({ data: [all] }) => spanOf(all[0] ?? 0, all[all.length - 1] ?? 0),
          axis: { values: TICKS, space: 70, size: 42 },
          legend: { label: "UTC", value: (_, at) => (at === null ? "–" : instant(at * 1000)) },
        }}
        y={{ axis: { values: (_, ticks) => ticks.map(tick), size: 56 } }}
      />
    </div>
  );
}

/** Left to itself, uPlot spreads a lone time over years. */
function spanOf(first: number, last: number): [number, number] {
  return first === last ? [first - 30, last + 30] : [first, last];
}

function tick(value: number, _: number, all: number[]): string {
  if (Math.abs(value) >= 1e12) return value.toExponential(1);
  const isClear = new Set(all.map(compact)).size === all.length;
  return isClear ? compact(value) : String(value);
}

function AxisChoices(props: {
  columns: Column[];
  axes: Axes;
  onChange: (change: Partial<Axes>) => void;
}): VNode {
  const choice = (label: string, axis: keyof Axes, fits: (column: Column) => boolean): VNode => {
    const options = props.columns.flatMap((it, at): [string, string][] =>
      fits(it) ? [[String(at), it.name]] : [],
    );
    return (
      <Select
        label={label}
        value={String(props.axes[axis])}
        options={axis === "split" ? [["-1", "nothing"], ...options] : options}
        onChange={(at) => props.onChange({ [axis]: Number(at) })}
      />
    );
  };
  return (
    <>
      {choice("Chart", "value", isNumeric)}
      {choice("over", "time", isTime)}
      {choice("by", "split", (it) => !isTime(it))}
    </>
  );
}
