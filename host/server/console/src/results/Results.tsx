// Rows as they come, in a chart and a table.

import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Column, Log } from "../api/queries";
import type { RowSource } from "../api/routes";
import { useAction } from "../parts/requests";
import { Empty, Loading, Refusal } from "../parts/states";
import { count, plural } from "../parts/units";
import { DOWNLOAD_ROWS, download } from "./csv";
import { RowTable } from "./RowTable";
import { TimeChart } from "./TimeChart";
import { Tail } from "./tail";
import type { Row } from "./window";

/** The page is drawn at this pace, and not at that of the rows. */
const DRAW_MILLISECONDS = 250;

/** The views around this one say these already. */
const SAID_ELSEWHERE = ["unreachable", "unavailable", "failed", "not_found"];

interface Shown {
  latest: Row[];
  sample: Row[];
  share: number;
  hasConnected: boolean;
  problem: Tail["problem"];
}

function shownOf({ window: { latest, sample, share }, hasConnected, problem }: Tail): Shown {
  return { latest, sample, share, hasConnected, problem };
}

function useTail(source: RowSource, log: Log, isPaused: boolean): Shown {
  const [tail] = useState(() => new Tail(source, log));
  const [shown, setShown] = useState(shownOf(tail));
  tail.log = log;
  useEffect(() => {
    const leaving = new AbortController();
    void tail.follow(leaving.signal);
    return () => leaving.abort();
  }, []);
  useEffect(() => {
    if (isPaused) return;
    const timer = setInterval(() => setShown(shownOf(tail)), DRAW_MILLISECONDS);
    return () => clearInterval(timer);
  }, [isPaused]);
  return shown;
}

export function Results(props: { source: RowSource; columns: Column[]; log: Log }): VNode {
  const { source, columns, log } = props;
  const [isPaused, setPaused] = useState(false);
  const { latest, sample, share, hasConnected, problem } = useTail(source, log, isPaused);
  const saving = useAction();
  const refusal = problem && !SAID_ELSEWHERE.includes(problem.kind) ? problem : undefined;
  if (latest.length === 0) {
    if (refusal) return <Refusal problem={refusal} />;
    if (!hasConnected && !problem) return <Loading>Waiting for the server…</Loading>;
    const names = columns.map((it) => it.name).join(", ");
    return <Empty title="No rows yet">{`Rows of ${names} appear here as they come.`}</Empty>;
  }
  const all = (latest.at(-1)?.offset ?? 0) + 1;
  return (
    <>
      <TimeChart columns={columns} rows={sample} share={share} />
      <RowTable columns={columns} rows={latest} onScrollAway={() => setPaused(true)} />
      <Refusal problem={refusal ?? saving.problem} />
      <div class="bar foot">
        <span class="faint grows">
          {latest.length < all && `The latest ${count(latest.length)} of `}
          {plural(all, "row")}, newest first
        </span>
        <button type="button" class="small" onClick={() => setPaused(!isPaused)}>
          {isPaused ? "Resume" : "Pause"}
        </button>
        <button
          type="button"
          class="small"
          title={`The latest ${count(DOWNLOAD_ROWS)} rows`}
          onClick={() => saving.run((signal) => download(source, columns, log, signal))}
        >
          {saving.isBusy ? "Downloading…" : "Download CSV"}
        </button>
      </div>
    </>
  );
}
