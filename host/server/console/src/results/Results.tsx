// Rows as they come, in a chart and a table.

import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Column, Log, QueryState } from "../api/queries";
import type { RowSource } from "../api/routes";
import { useAction } from "../parts/requests";
import { Empty, Loading, Refusal } from "../parts/states";
import { count, plural } from "../parts/units";
import { DOWNLOAD_ROWS, download } from "./csv";
import { RowTable } from "./RowTable";
import { TimeChart } from "./TimeChart";
import { Tail } from "./tail";
import type { Row, RowWindow } from "./window";

/** The page is drawn at this pace, and not at that of the rows. */
const DRAW_MILLISECONDS = 250;

/** The views around this one say these already. */
const SAID_ELSEWHERE = ["unreachable", "unavailable", "failed", "not_found"];

interface Shown {
  window: RowWindow;
  latest: Row[];
  sample: Row[];
  share: number;
  hasConnected: boolean;
  problem: Tail["problem"];
}

function shownOf({ window, hasConnected, problem }: Tail): Shown {
  const { latest, sample, share } = window;
  return { window, latest, sample, share, hasConnected, problem };
}

function hasNews({ window, hasConnected, problem }: Tail, last: Shown): boolean {
  return (
    window.latest !== last.latest || hasConnected !== last.hasConnected || problem !== last.problem
  );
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
    // Rows that the server has taken back do not stay, even in a pause.
    const next = (last: Shown): Shown =>
      last.window === tail.window && (isPaused || !hasNews(tail, last)) ? last : shownOf(tail);
    const timer = setInterval(() => setShown(next), DRAW_MILLISECONDS);
    return () => clearInterval(timer);
  }, [isPaused]);
  return shown;
}

export function Results(props: {
  source: RowSource;
  columns: Column[];
  log: Log;
  state?: QueryState;
}): VNode {
  const { source, columns, log, state = "running" } = props;
  const [isPaused, setPaused] = useState(false);
  const { latest, sample, share, hasConnected, problem } = useTail(source, log, isPaused);
  const saving = useAction();
  const refusal = problem && !SAID_ELSEWHERE.includes(problem.kind) ? problem : undefined;
  if (latest.length === 0) {
    if (refusal) return <Refusal problem={refusal} />;
    if (!hasConnected && !problem) return <Loading>Waiting for the server…</Loading>;
    if (log.next_offset > log.first_offset && !problem) return <Loading>Loading rows…</Loading>;
    if (state !== "running")
      return <Empty title="No rows">It has {state} without giving any.</Empty>;
    return <Empty title="No rows yet">They appear here as they come.</Empty>;
  }
  // A finished query may have an ORDER BY.
  const isWhole = state === "finished";
  const all = (latest.at(-1)?.offset ?? 0) + 1;
  return (
    <>
      <TimeChart columns={columns} rows={sample} share={share} />
      <RowTable
        columns={columns}
        rows={isWhole ? latest : latest.toReversed()}
        onScrollAway={() => setPaused(!isWhole)}
      />
      <Refusal problem={refusal ?? saving.problem} />
      <div class="bar foot">
        <span class="faint grows">
          {latest.length < all && `The latest ${count(latest.length)} of `}
          {plural(all, "row")}, {isWhole ? "in order" : "newest first"}
        </span>
        {(!isWhole || isPaused) && (
          <button type="button" class="small" onClick={() => setPaused(!isPaused)}>
            {isPaused ? "Resume" : "Pause"}
          </button>
        )}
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
