import type { VNode } from "preact";
import type { Pins } from "../api/queries";
import { Select } from "../parts/controls";
import { nodes } from "../shell/overview";

export interface Pinning {
  pins: Pins;
  onChange: (pins: Pins) => void;
}

/** Chooses the site of the operator with this number, or leaves that to the optimiser. */
export function PinChoice({ pin, pins, onChange }: Pinning & { pin: number }): VNode {
  const { [pin]: site = "", ...others } = pins;
  return (
    <Select
      label={`Pin #${pin} to`}
      value={site}
      options={[["", "the optimiser's choice"], "server", ...nodes.value.map((it) => it.name)]}
      onChange={(to) => onChange(to ? { ...others, [pin]: to } : others)}
    />
  );
}
