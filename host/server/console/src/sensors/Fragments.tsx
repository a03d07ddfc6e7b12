// The fragments on a node, and the pins of the query that is chosen among them.

import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { SensorNode } from "../api/nodes";
import { DataTable } from "../parts/DataTable";
import { State } from "../parts/labels";
import { Empty } from "../parts/states";
import { count, sum } from "../parts/units";
import { queries } from "../shell/overview";
import { linkTo } from "../shell/route";
import { Pins } from "./Pins";

export function Fragments({ node }: { node: SensorNode }): VNode {
  const [chosen, choose] = useState("");
  const own = queries.value.flatMap(({ name, fragments }) =>
    fragments.filter((it) => it.node === node.name).map((it) => ({ ...it, name })),
  );
  const pinned = own.find((it) => it.name === chosen) ?? own[0];
  if (!pinned) {
    return <Empty title="No fragment">Submit a query that reads this node's source.</Empty>;
  }
  const rows = own.map(({ name, state, device, sources }) => [
    <a key="query" href={linkTo("queries", name)}>
      {name}
    </a>,
    <State key="state" state={state} />,
    device,
    count(sum(sources.map((it) => it.rows))),
    <input
      key="pins"
      type="radio"
      name="pinned"
      aria-label={`Show the operators of ${name}`}
      checked={name === pinned.name}
      onChange={() => choose(name)}
    />,
  ]);
  const headings = ["Query", "State", "Device", "#Rows read", "#Operators"];
  return (
    <>
      <div class="short">
        <DataTable label="Fragments" headings={headings} rows={rows} />
      </div>
      <Pins key={pinned.name} name={pinned.name} />
    </>
  );
}
