// A submitted query: its controls and figures, its live plan, and what it gives.

import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { QueryDetails } from "../api/queries";
import * as routes from "../api/routes";
import { Compare } from "../compare/Compare";
import { Listing } from "../editor/Editor";
import { type Tab, Tabs } from "../parts/controls";
import { POLL_MILLISECONDS, useLoaded } from "../parts/requests";
import { Empty, Loading, Notice, Refusal } from "../parts/states";
import { plural, siteName } from "../parts/units";
import { Plan } from "../plan/Plan";
import { usePaces } from "../plan/paces";
import { Results } from "../results/Results";
import { LinkTable } from "../sensors/LinkTable";
import { outage } from "../shell/overview";
import { linkTo } from "../shell/route";
import { Controls } from "./Controls";
import { leftOut } from "./leftOut";
import { Rejects } from "./Rejects";
import { Summary } from "./Summary";

export function QueryView({ name }: { name: string }): VNode {
  const [changes, setChanges] = useState(0);
  const { value: query, problem } = useLoaded(
    `${name} ${changes}`,
    (signal) => routes.query(name, signal),
    { every: POLL_MILLISECONDS },
  );
  const paces = usePaces(query?.graph, query?.state === "running" && !problem);
  if (problem?.kind === "not_found") {
    return (
      <Empty title={`There is no query “${name}”`}>
        <a href={linkTo("new")}>Write one</a>
      </Empty>
    );
  }
  if (!query) return problem ? <Refusal problem={problem} /> : <Loading>Loading…</Loading>;
  return (
    <>
      <Controls query={query} onChange={() => setChanges(changes + 1)} />
      {!outage.value && <Refusal problem={problem} />}
      <Troubles query={query} />
      <Summary query={query} paces={paces} />
      <div class={`panes ${query.sources.length > 1 ? "even" : ""}`}>
        <div class="card">
          <Plan graph={query.graph} paces={paces} />
        </div>
        <Tabs tabs={tabsOf(query)} />
      </div>
    </>
  );
}

function tabsOf(query: QueryDetails): Tab[] {
  const { name, columns, results, sinks, links, sql } = query;
  const rejected = leftOut(query);
  const written = sinks.map(({ table, rows }) => `${plural(rows, "row")} to ${table}`).join(", ");
  const shown =
    columns.length > 0 ? (
      <Results
        key={sql}
        source={{ folder: "queries", name }}
        columns={columns}
        log={results}
        state={query.state}
      />
    ) : (
      <Empty title="This query only inserts">{written && `It has written ${written}.`}</Empty>
    );
  const crossing = links.map((link) => ({ ...link, query: name }));
  return [
    { name: "Results", content: shown },
    { name: "Hardware against software", content: <Compare subject={{ query: name }} /> },
    {
      name: "Late and malformed",
      count: rejected.late + rejected.malformed,
      content: <Rejects {...rejected} />,
    },
    { name: "SQL", content: <Listing sql={sql} /> },
    ...(links.length > 0 ? [{ name: "Links", content: <LinkTable links={crossing} /> }] : []),
  ];
}

function Troubles({ query }: { query: QueryDetails }): VNode {
  const silent = query.fragments.filter((it) => it.is_silent).map((it) => siteName(it.node));
  return (
    <>
      <Refusal problem={query.error} />
      {query.failover && (
        <Notice tone="warning">Its device failed, and it runs in software: {query.failover}</Notice>
      )}
      {silent.length > 0 && query.state === "running" && (
        <Notice tone="warning">Not heard from: {silent.join(", ")}. Counts there are old.</Notice>
      )}
    </>
  );
}
