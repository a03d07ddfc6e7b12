// Pins a query's operators to sites. A query's cut is fixed, so the result is a new query.

import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Operator, QueryDetails } from "../api/queries";
import * as routes from "../api/routes";
import { openInEditor } from "../editor/draft";
import { DataTable } from "../parts/DataTable";
import { useAction, useLoaded } from "../parts/requests";
import { Loading, Refusal } from "../parts/states";
import { siteName } from "../parts/units";
import { PinChoice, type Pinning } from "../plan/PinChoice";
import { freeName, refresh } from "../shell/overview";
import { goTo } from "../shell/route";

/** What the server shows in place of a credential. */
const HIDDEN = "***";

export function Pins({ name }: { name: string }): VNode {
  const { value, problem } = useLoaded(name, (signal) => routes.query(name, signal));
  if (value) return <Placement query={value} />;
  return problem ? <Refusal problem={problem} /> : <Loading>Loading…</Loading>;
}

function Placement({ query }: { query: QueryDetails }): VNode {
  const { sql, device } = query;
  const [pins, setPins] = useState(query.pins);
  const preview = useLoaded(JSON.stringify(pins), async (signal) =>
    pins === query.pins ? query : routes.explain({ sql, device, pins }, signal),
  );
  const { run, problem } = useAction();
  const name = freeName(query.name);
  const submit = async (): Promise<void> => {
    await routes.submit({ sql, name, device, pins });
    await refresh();
    goTo("queries", name);
  };
  const edit = (): void => openInEditor({ sql, name, device, pins });
  const needsSecrets = sql.includes(HIDDEN);
  return (
    <>
      <h2 class="bar foot">Operators of {query.name}</h2>
      <Operators all={(preview.value ?? query).graph.operators} pins={pins} onChange={setPins} />
      <Refusal problem={preview.problem ?? problem} />
      <div class="bar foot pushed-down">
        <span class="faint grows">Pins take effect in a new query.</span>
        <button type="button" class="primary" onClick={needsSecrets ? edit : () => run(submit)}>
          {needsSecrets ? "Fill in its credentials" : `Submit as ${name}`}
        </button>
      </div>
    </>
  );
}

/** The parts of one operator share its number, and so a row. */
function Operators({ all, ...pinning }: Pinning & { all: Operator[] }): VNode {
  const numbers = [...new Set(all.flatMap((it) => it.pin ?? []))].sort((a, b) => a - b);
  const rows = numbers.map((pin) => {
    const parts = all.filter((it) => it.pin === pin);
    return [
      <code key="text" class="clipped" title={parts[0]?.text}>
        {parts[0]?.text}
      </code>,
      [...new Set(parts.map((it) => siteName(it.node)))].join(", "),
      <PinChoice key="pin" pin={pin} {...pinning} />,
    ];
  });
  return <DataTable label="Operators" headings={["Operator", "Runs on", "#Pin"]} rows={rows} />;
}
