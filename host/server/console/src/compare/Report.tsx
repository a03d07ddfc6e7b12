// Hardware against software. Every figure carries the label that the server gave it.

import type { VNode } from "preact";
import type { Comparison, Figure, Findings, Part, Speed } from "../api/comparison";
import { DataTable } from "../parts/DataTable";
import { BasisLabel } from "../parts/labels";
import { Notice } from "../parts/states";
import { compact, count, duration, plural, rate } from "../parts/units";
import { Bars } from "./Bars";
import { Distributions } from "./Distributions";

export function Report({ comparison }: { comparison: Comparison }): VNode {
  const { profile, verdicts, warnings, samples } = comparison;
  const { device, results_agree, rows_in, rows_out } = profile;
  const { clock_hz, clock_is_assumed, link } = device.model;
  const taken = samples.map(
    (it) => `${it.is_whole ? "all" : "a sample of"} ${plural(it.rows, "row")} of ${it.table}`,
  );
  return (
    <section class="report scrolls" aria-label="Comparison" tabIndex={0}>
      <Notice tone={results_agree ? "good" : "bad"}>
        <strong>{results_agree ? "The answers agree." : "The answers differ."}</strong>
        {` ${plural(rows_in, "row")} in and ${count(rows_out)} out, on cpu and on ${device.name}.`}
      </Notice>
      {profile.winner && <Sides profile={profile} />}
      <h3>Verdict</h3>
      <ul>
        {[...verdicts, ...warnings].map((line) => (
          <li key={line}>{line}</li>
        ))}
      </ul>
      <p class="faint">
        {`Taken on ${taken.join(", and ")}. Modelled figures are simulated cycles at `}
        {`${clock_is_assumed ? "an assumed " : ""}${clock_hz / 1e6} MHz, over ${link}, with the `}
        host's measured work. No physical board was used.
      </p>
    </section>
  );
}

function Sides({ profile }: { profile: Findings }): VNode {
  const { cpu, device, operators } = profile;
  const inSoftware = operators.flatMap(({ operator, cpu }): Part[] =>
    cpu ? [{ part: operator, seconds: cpu.seconds }] : [],
  );
  const both = (name: string, pick: (side: Speed) => Figure, unit: (it: number) => string) => [
    name,
    ...[cpu, device].map((side) => labelled(pick(side), unit)),
  ];
  return (
    <>
      <DataTable
        label="Throughput and latency"
        headings={["Figure", "#Software (cpu)", `#Hardware (${device.name})`]}
        rows={[
          both("Throughput", (it) => it.rows_per_second, rate),
          both("Median latency", (it) => it.latency_seconds.median, duration),
          both("p99 latency", (it) => it.latency_seconds.p99, duration),
          ["Cycles a row", "–", labelled(device.cycles_per_row, compact)],
        ]}
      />
      <h3>A row's latency, with {rate(profile.rows_per_second_arriving)} arriving</h3>
      <Distributions cpu={cpu.latency_distribution} device={device.latency_distribution} />
      <h3>Where a row's latency goes, with hardware</h3>
      <Bars parts={device.mean_latency} side="hardware" />
      <h3>Where the whole run's time goes, in software</h3>
      <Bars parts={inSoftware} side="software" />
      <h3>What is in use over the whole run, with hardware (these overlap)</h3>
      <Bars parts={device.whole_run} side="hardware" />
    </>
  );
}

function labelled({ value, basis }: Figure, unit: (value: number) => string): VNode {
  return (
    <>
      <b>{unit(value)}</b> <BasisLabel basis={basis} />
    </>
  );
}
