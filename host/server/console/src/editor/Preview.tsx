// The plan that the draft would get, in which its operators can be pinned.

import type { VNode } from "preact";
import type { Check, Explanation } from "../api/queries";
import { explain } from "../api/routes";
import { type Loaded, useLoaded } from "../parts/requests";
import { Empty, Loading, Refusal } from "../parts/states";
import { Plan } from "../plan/Plan";
import { outage } from "../shell/overview";
import { draft, revise, submissionOf } from "./draft";

/** Longer than the pause before a check, as a plan may read files and ask nodes. */
const PLAN_AFTER_MILLISECONDS = 500;

export function Preview({ checked }: { checked: Check | undefined }): VNode {
  const { sql, pins } = draft.value;
  const hasPlan = !checked?.error && !checked?.only_declares && sql.trim() !== "";
  const submission = submissionOf({ ...draft.value, name: "" });
  const explained = useLoaded(
    JSON.stringify([submission, hasPlan, outage.value === null]),
    async (signal) => (hasPlan ? explain(submission, signal) : null),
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
      <Outcome checked={checked} {...explained} />
    </>
  );
}

function Outcome(props: Loaded<Explanation | null> & { checked: Check | undefined }): VNode {
  const { checked, value, problem, isWaiting } = props;
  if (checked?.error) return <Empty title="No plan">The script has an error.</Empty>;
  if (checked?.only_declares) {
    return <Empty title="No plan">This script only declares. Submit it to make its streams.</Empty>;
  }
  if (problem && !isWaiting) return <Refusal problem={problem} />;
  if (!value) return <Loading>Planning…</Loading>;
  const { pins } = draft.value;
  return <Plan graph={value.graph} pinning={{ pins, onChange: (pins) => revise({ pins }) }} />;
}
