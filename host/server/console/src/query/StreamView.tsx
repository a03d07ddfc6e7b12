// A stream: its figures, its own rows, and the pushed rows that it could not read.

import type { VNode } from "preact";
import type { Stream } from "../api/queries";
import { drop } from "../api/routes";
import { openAllOf } from "../editor/draft";
import { Listing } from "../editor/Editor";
import { DropButton, type Tab, Tabs } from "../parts/controls";
import { Facts } from "../parts/labels";
import { useAction } from "../parts/requests";
import { Empty, Refusal } from "../parts/states";
import { bytes, count } from "../parts/units";
import { Results } from "../results/Results";
import { refresh, streams } from "../shell/overview";
import { goTo } from "../shell/route";
import { Rejects } from "./Rejects";

export function StreamView({ name }: { name: string }): VNode {
  const { run, problem } = useAction();
  const stream = streams.value.find((it) => it.name.toLowerCase() === name.toLowerCase());
  if (!stream) return <Empty title={`There is no stream “${name}”`} />;
  const dropIt = async (): Promise<void> => {
    await drop("streams", name);
    goTo("new");
    await refresh();
  };
  return (
    <>
      <header class="row">
        <h1>{stream.name}</h1>
        <span class="state quiet">stream</span>
        <div class="row pushed">
          <button type="button" onClick={() => openAllOf(stream.name)}>
            Query it
          </button>
          <DropButton
            what={`the stream ${name}`}
            loses="Its rows are deleted."
            onDrop={() => run(dropIt)}
          />
        </div>
      </header>
      <Refusal problem={problem ?? stream.error} />
      <Facts
        class="card summary"
        facts={[
          ["Rows", count(stream.next_offset)],
          ["Rows kept", count(stream.next_offset - stream.first_offset)],
          ["On disk", bytes(stream.bytes)],
          ["Pushes", count(stream.pushes)],
          ["Read by", stream.queries.join(", ") || "no query"],
        ]}
      />
      <Tabs tabs={tabsOf(stream)} />
    </>
  );
}

function tabsOf(stream: Stream): Tab[] {
  const { name, columns, malformed, sql } = stream;
  const rows = (
    <Results key={sql} source={{ folder: "streams", name }} columns={columns} log={stream} />
  );
  const rejects = (
    <Rejects {...{ malformed, late: 0, rejects: [], warnings: [] }} streams={[name]} />
  );
  return [
    { name: "Rows", content: rows },
    { name: "Malformed", count: malformed, content: rejects },
    { name: "SQL", content: <Listing sql={sql} /> },
  ];
}
