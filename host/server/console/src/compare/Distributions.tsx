// The two distributions of latency, over one logarithmic axis.

import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import uPlot from "uplot";
import type { Distribution } from "../api/comparison";
import { Plot, type Series } from "../parts/Plot";
import { duration, percent, sum } from "../parts/units";

/** The server's buckets are of equal ratio, and it leaves out the empty ones. */
function aligned(sides: Distribution[]): uPlot.AlignedData {
  const buckets = sides.flatMap((it) => it.buckets);
  if (!buckets[0]) return [[], [], []];
  const width = Math.log10(buckets[0].to_seconds / buckets[0].from_seconds);
  const indexOf = (seconds: number): number => Math.round(Math.log10(seconds) / width);
  const used = buckets.map((it) => indexOf(it.from_seconds));
  const first = Math.min(...used) - 1;
  const indices = Array.from({ length: Math.max(...used) - first + 3 }, (_, at) => first + at);
  const shares = sides.map(({ buckets }) => {
    const all = sum(buckets.map((it) => it.rows));
    const byIndex = new Map(buckets.map((it) => [indexOf(it.from_seconds), it.rows / all]));
    return indices.map((index) => byIndex.get(index) ?? 0);
  });
  return [indices.map((index) => index * width), ...shares];
}

/** The axis holds exponents. */
const latency = (exponent: number): string => duration(10 ** exponent);

function decades(_: uPlot, __: number, least: number, most: number): number[] {
  const first = Math.ceil(least);
  return Array.from({ length: Math.floor(most) - first + 1 }, (_, at) => first + at);
}

export function Distributions(props: { cpu: Distribution; device: Distribution }): VNode {
  const { cpu, device } = props;
  const data = useMemo(() => aligned([cpu, device]), [cpu, device]);
  const series = [`Software, ${cpu.basis}`, `Hardware, ${device.basis}`].map(
    (label, colour): Series => ({
      label,
      colour,
      isFilled: true,
      paths: uPlot.paths.stepped?.({ align: 1 }),
      points: { show: false },
      value: (_, share) => (share === null ? "–" : percent(share)),
    }),
  );
  return (
    <Plot
      label="Distributions of latency"
      shape=""
      data={data}
      series={series}
      x={{
        time: false,
        range: (_, least, most) => [Math.floor(least), Math.ceil(most)],
        axis: { splits: decades, values: (_, ticks) => ticks.map(latency), size: 30 },
        legend: { label: "From", value: (_, it) => (it === null ? "–" : latency(it)) },
      }}
      y={{ axis: { values: (_, ticks) => ticks.map(percent), size: 46 } }}
    />
  );
}
