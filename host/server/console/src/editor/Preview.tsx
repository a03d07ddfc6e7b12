// The plan that the draft would get, in which its operators can be pinned.

import type { VNode } from "preact";
import { explain } from "../api/routes";
import { useLoaded } from "../parts/requests";
import { Empty, Loading, Refusal } from "../parts/states";
import { Plan } from "../plan/Plan";
import { outage } from "../shell/overview";
import { draft, revise, submissionOf } from "./draft";

/** Longer than the pause before a check, as a plan may read files and ask nodes. */
const TYPING_PAUSE_MILLISECONDS = 500;

export function Preview({ isSound }: { isSound: boolean }): VNode {
  const { sql, pins } = draft.value;
  const submission = submissionOf({ ...draft.value, name: "" });
  const { value, problem, isWaiting } = useLoaded(
    JSON.stringify([submission, isSound, outage.value === null]),
    async (signal) => (isSound ? explain(submission, signal) : null),
    { after: TYPING_PAUSE_MILLISECONDS },
  );
  if (sql.trim() === "") {
    return (
      <Empty title="No plan yet">
        The plan appears here as you type. It shows which operators go to the FPGA, and why.
      </Empty>
    );
  }
  const pinned = Object.entries(pins).map(([operator, site]) => `${operator} → ${site}`);
  return (
    <>
      {pinned.length > 0 && (
        <div class="bar">
          <span class="grows">Pinned: {pinned.join(", ")}</span>
          <button type="button" class="small" onClick={() => revise({ pins: {} })}>
            Clear pins
          </button>
        </div>
      )}
      {problem && !isWaiting ? (
        <Refusal problem={problem} />
      ) : value ? (
        <Plan graph={value.graph} pinning={{ pins, onChange: (pins) => revise({ pins }) }} />
      ) : isWaiting ? (
        <Loading>Planning…</Loading>
      ) : (
        <Empty title="No plan yet">The script has an error.</Empty>
      )}
    </>
  );
}
