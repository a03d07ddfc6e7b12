// Small things that name a state or a figure.

import type { ComponentChildren, VNode } from "preact";
import type { Basis } from "../api/comparison";
import { count, duration } from "./units";

const TONES: Record<string, string> = {
  running: "good",
  live: "good",
  up: "good",
  failed: "bad",
  down: "bad",
  malformed: "bad",
  silent: "warning",
  full: "warning",
  late: "warning",
};

const BASES: Record<Basis, string> = {
  measured: "The wall clock, or a count on the host",
  simulated: "Cycles counted in Verilator",
  modelled: "Cycles at a board's clock, a link, and the host's measured work",
};

export const isSimulated = (device: string): boolean => /^sim\b/.test(device);
export const toneOf = (state: string): string => TONES[state] ?? "quiet";

export function State({ state }: { state: string }): VNode {
  return <span class={`state ${toneOf(state)}`}>{state}</span>;
}

export function BasisLabel({ basis }: { basis: Basis }): VNode {
  return (
    <span class={`basis ${basis}`} title={BASES[basis]}>
      {basis}
    </span>
  );
}

/** From the fabric's registers, which on a simulated device count Verilator's cycles. */
export function CycleCount({ cycles, device }: { cycles: number; device: string }): VNode {
  return (
    <>
      {count(cycles)} <BasisLabel basis={isSimulated(device) ? "simulated" : "measured"} />
    </>
  );
}

export function MeasuredTime({ seconds }: { seconds: number }): VNode {
  return (
    <>
      {duration(seconds)} <BasisLabel basis="measured" />
    </>
  );
}

/** Those with no value are left out. */
export function Facts(props: { facts: [string, ComponentChildren][]; class?: string }): VNode {
  const known = props.facts.filter(([, value]) => value != null && value !== false);
  return (
    <dl class={props.class ?? "facts"}>
      {known.map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}
