import type { VNode } from "preact";
import type { Reject } from "../api/queries";
import { streamRejects } from "../api/routes";
import { State } from "../parts/labels";
import { useLoaded } from "../parts/requests";
import { Empty, Notice, Refusal } from "../parts/states";
import { count } from "../parts/units";
import type { LeftOut } from "./leftOut";

export function Rejects({ late, malformed, rejects, warnings, streams }: LeftOut): VNode {
  const pushed = useLoaded(JSON.stringify([streams, malformed]), (signal) =>
    Promise.all(streams.map((name) => streamRejects(name, signal))),
  );
  const all = [rejects, ...(pushed.value ?? [])].flatMap((list) => list.toReversed());
  return (
    <>
      {warnings.slice(-3).map((warning, at) => (
        <Notice key={at} tone="warning">
          <pre>{warning}</pre>
        </Notice>
      ))}
      <Refusal problem={pushed.problem} />
      {late + malformed === 0 ? (
        <Empty title="No row has been left out">
          Rows behind the watermark, and rows that cannot be read, are listed here.
        </Empty>
      ) : (
        <>
          <p class="bar faint">
            {`${count(late)} late and ${count(malformed)} malformed. The latest are kept.`}
          </p>
          <ul class="rejects scrolls" aria-label="Rows left out" tabIndex={0}>
            {all.map((reject, at) => (
              <Entry key={at} {...reject} />
            ))}
          </ul>
        </>
      )}
    </>
  );
}

function Entry({ kind, reason, file, line, row }: Reject): VNode {
  return (
    <li>
      <State state={kind} />
      <span>{reason}</span>
      <small>{`${file}:${line}`}</small>
      {row !== null && <code>{typeof row === "string" ? row : JSON.stringify(row)}</code>}
    </li>
  );
}
