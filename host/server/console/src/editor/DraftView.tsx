// Writing a query: the editor, and beside it the plan that the text would get.

import type { VNode } from "preact";
import type { Check } from "../api/queries";
import * as routes from "../api/routes";
import { Compare } from "../compare/Compare";
import { Select, Tabs, TextField } from "../parts/controls";
import { useAction, useLoaded } from "../parts/requests";
import { Refusal } from "../parts/states";
import { EXAMPLES } from "../sample/examples";
import { samplesAmong, startFeed } from "../sample/feed";
import { bindings, deviceNames, nodes, outage, refresh, streams } from "../shell/overview";
import { goTo } from "../shell/route";
import { draft, openInEditor, revise, submissionOf } from "./draft";
import { Editor } from "./Editor";
import { Preview } from "./Preview";

const TYPING_PAUSE_MILLISECONDS = 250;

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
  const catalogue = [...streams.value, ...bindings.value];
  const { value: checked } = useLoaded(
    JSON.stringify([sql, catalogue.map((it) => it.name), outage.value === null]),
    async () => ({ sql, ...(await routes.check(sql)) }),
    { after: TYPING_PAUSE_MILLISECONDS },
  );
  const isBlank = sql.trim() === "";
  const error = isBlank ? null : checked?.sql === sql ? checked.error : undefined;
  const { run, isBusy, problem } = useAction();
  const onRun = (): void => run(submit);
  return (
    <>
      <header class="row">
        <h1>New query</h1>
        <Examples />
      </header>
      <div class="panes even">
        <section class="card" aria-label="Script">
          <Editor
            sql={sql}
            tables={checked?.tables ?? catalogue}
            error={error}
            onChange={(text) => revise({ sql: text })}
            onRun={onRun}
          />
          <Verdict error={isBlank ? null : (checked?.error ?? null)} />
          <Refusal problem={problem} />
          <div class="bar foot">
            <Options />
            <button type="button" class="primary pushed" disabled={isBlank} onClick={onRun}>
              {isBusy ? "Submitting…" : "Submit"} <kbd>Ctrl ↵</kbd>
            </button>
          </div>
        </section>
        <Tabs
          tabs={[
            { name: "Plan", content: <Preview isSound={!isBlank && checked?.error === null} /> },
            { name: "Hardware against software", content: <Compare subject={{ sql }} /> },
          ]}
        />
      </div>
    </>
  );
}

function Examples(): VNode {
  const present = nodes.value.map((it) => it.name.toLowerCase());
  const runnable = EXAMPLES.filter((it) => it.nodes.every((node) => present.includes(node)));
  return (
    <div class="row pushed">
      <span class="faint">Examples</span>
      {runnable.map(({ title, name, sql }) => (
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
