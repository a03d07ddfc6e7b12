// The plan that the draft would get, in which its operators can be pinned.

import type { VNode } from "preact";
import type { Explanation } from "../api/queries";
import { explain } from "../api/routes";
import { type Loaded, useLoaded } from "../parts/requests";
import { Empty, Loading, Refusal } from "../parts/states";
import { Plan } from "../plan/Plan";
import { outage } from "../shell/overview";
import { draft, revise, submissionOf } from "./draft";

/** Longer than the pause before a check, as a plan may read files and ask nodes. */
const PLAN_AFTER_MILLISECONDS = 500;

export function Preview({ hasError }: { hasError: boolean }): VNode {
  const { sql, pins } = draft.value;
  const isSound = !hasError && sql.trim() !== "";
  const submission = submissionOf({ ...draft.value, name: "" });
  const explained = useLoaded(
    JSON.stringify([submission, isSound, outage.value === null]),
    async (signal) => (isSound ? explain(submission, signal) : null),
    { after: PLAN_AFTER_MILLISECONDS },
  );
  if (sql.trim() === "") {
    return (
      <Empty title="No plan yet">
        The plan appears here as you type. It shows which operators go to the FPGA, and why.
      </Empty>
    );
  }
  const pinned = Object.entries(pins).map(([operator, site]) => `#${operator} → ${site}`);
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
      <Outcome hasError={hasError} {...explained} />
    </>
  );
}

function Outcome(props: Loaded<Explanation | null> & { hasError: boolean }): VNode {
  const { hasError, value, problem, isWaiting } = props;
  if (hasError) return <Empty title="No plan">The script has an error.</Empty>;
  if (problem && !isWaiting) {
    if (!problem.message.includes("has no SELECT")) return <Refusal problem={problem} />;
    return <Empty title="No plan">This script only declares. Submit it to make its streams.</Empty>;
  }
  if (!value) return <Loading>Planning…</Loading>;
  const { pins } = draft.value;
  return <Plan graph={value.graph} pinning={{ pins, onChange: (pins) => revise({ pins }) }} />;
}
