// Writing a query: the editor, and beside it the plan that the text would get.

import type { VNode } from "preact";
import { useRef } from "preact/hooks";
import type { Check } from "../api/queries";
import * as routes from "../api/routes";
import { Compare } from "../compare/Compare";
import { Select, Tabs, TextField } from "../parts/controls";
import { useAction, useLoaded } from "../parts/requests";
import { Refusal } from "../parts/states";
import { examplesFor } from "../sample/examples";
import { samplesAmong, startFeed } from "../sample/feed";
import { bindings, deviceNames, nodes, outage, refresh, streams } from "../shell/overview";
import { goTo } from "../shell/route";
import {
  type Draft,
  draft,
  openInEditor,
  revise,
  rewrite,
  setAside,
  submissionOf,
  takeBack,
} from "./draft";
import { Editor } from "./Editor";
import { Preview } from "./Preview";

const CHECK_AFTER_MILLISECONDS = 250;

async function submit(): Promise<void> {
  const made = await routes.submit(submissionOf(draft.value));
  await refresh();
  revise({ name: "" });
  if (samplesAmong(made.streams).length > 0) startFeed();
  if (made.query) goTo("queries", made.query.name);
  else if (made.streams[0]) goTo("streams", made.streams[0].name);
}

export function DraftView(): VNode {
  const { sql } = draft.value;
  const isBlank = sql.trim() === "";
  const catalogue = [...streams.value, ...bindings.value];
  const { value: checked } = useLoaded(
    JSON.stringify([sql, catalogue.map((it) => it.name), outage.value === null]),
    async (signal) => {
      const check = await routes.check(sql, signal);
      return { ...check, sql, error: isBlank ? null : check.error };
    },
    { after: CHECK_AFTER_MILLISECONDS },
  );
  const error = isBlank ? null : checked?.sql === sql ? checked.error : undefined;
  const { run, isBusy, problem } = useAction();
  const submitted = useRef<Draft | null>(null);
  const onRun = (): void => {
    submitted.current = draft.value;
    run(submit);
  };
  return (
    <>
      <header class="row">
        <h1>New query</h1>
        {setAside.value && (
          <button type="button" class="small" onClick={takeBack}>
            Back to your own script
          </button>
        )}
        <Examples />
      </header>
      <div class="panes even">
        <section class="card" aria-label="Script">
          <Editor
            sql={sql}
            tables={checked?.tables ?? catalogue}
            error={error}
            onChange={rewrite}
            onRun={onRun}
          />
          <Verdict error={isBlank ? null : (checked?.error ?? null)} />
          {submitted.current === draft.value && !error && <Refusal problem={problem} />}
          <div class="bar foot">
            <Options />
            <button type="button" class="primary pushed" disabled={isBlank} onClick={onRun}>
              {isBusy ? "Submitting…" : "Submit"} <kbd>Ctrl ↵</kbd>
            </button>
          </div>
        </section>
        <Tabs
          tabs={[
            { name: "Plan", content: <Preview checked={checked} /> },
            { name: "Hardware against software", content: <Compare subject={{ sql }} /> },
          ]}
        />
      </div>
    </>
  );
}

function Examples(): VNode {
  return (
    <div class="row pushed">
      <span class="faint">Examples</span>
      {examplesFor(nodes.value).map(({ title, name, sql }) => (
        <button key={name} type="button" class="chip" onClick={() => openInEditor({ name, sql })}>
          {title}
        </button>
      ))}
    </div>
  );
}

function Options(): VNode {
  const { name, device, from } = draft.value;
  return (
    <>
      <TextField
        label="Name"
        value={name}
        placeholder="any"
        onChange={(name) => revise({ name })}
      />
      <Select
        label="Device"
        value={device}
        options={[["", "any"], ...deviceNames()]}
        onChange={(device) => revise({ device })}
      />
      <Select
        label="From"
        value={from}
        options={["oldest", "now"]}
        onChange={(from) => revise({ from })}
      />
    </>
  );
}

function Verdict({ error }: { error: Check["error"] }): VNode {
  return (
    <div class="verdict" role="status">
      {error && (
        <p>
          {error.place && <b>{`${error.place.line}:${error.place.column}`}</b>} {error.message}
          {error.help && <small>help: {error.help}</small>}
        </p>
      )}
    </div>
  );
}
