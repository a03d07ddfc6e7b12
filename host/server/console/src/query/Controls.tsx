// A query's name and state, and what can be done to it.

import type { VNode } from "preact";
import type { QueryDetails } from "../api/queries";
import * as routes from "../api/routes";
import { openInEditor } from "../editor/draft";
import { DropButton } from "../parts/controls";
import { State } from "../parts/labels";
import { useAction } from "../parts/requests";
import { Refusal } from "../parts/states";
import { deviceNames, refresh } from "../shell/overview";
import { goTo } from "../shell/route";

export function Controls(props: { query: QueryDetails; onChange: () => void }): VNode {
  const { name, state, device, sql, pins } = props.query;
  const { run, isBusy, problem } = useAction();
  const change = (work: () => Promise<unknown>): void =>
    run(async () => {
      await work();
      props.onChange();
      void refresh();
    });
  const isRunning = state === "running";
  return (
    <>
      <header class="row">
        <h1>{name}</h1>
        <span role="status">
          <State state={state} />
        </span>
        {isBusy && <span class="spinner" />}
        <div class="row pushed">
          {isRunning && (
            <DeviceSwitch query={props.query} move={(to) => change(() => routes.start(name, to))} />
          )}
          {state !== "finished" && (
            <button
              type="button"
              aria-disabled={isBusy}
              onClick={() => change(() => (isRunning ? routes.stop(name) : routes.start(name)))}
            >
              {isRunning ? "Stop" : "Start"}
            </button>
          )}
          <button type="button" onClick={() => openInEditor({ name, sql, device, pins })}>
            Edit a copy
          </button>
          <DropButton
            what={`the query ${name}`}
            loses="Its checkpoints and results are deleted. Files that it wrote stay."
            onDrop={() => change(() => routes.drop("queries", name).then(() => goTo("new")))}
          />
        </div>
      </header>
      <Refusal problem={problem} />
    </>
  );
}

function DeviceSwitch(props: { query: QueryDetails; move: (device: string) => void }): VNode {
  const label = props.query.fragments.length > 0 ? "The server's part runs on" : "Runs on";
  const help = "Moves it through a checkpoint, with no row lost or repeated";
  return (
    <fieldset class="row" aria-label={label}>
      <span class="faint">{label}</span>
      <div class="joined">
        {deviceNames().map((device) => (
          <button
            key={device}
            type="button"
            title={help}
            aria-pressed={device === props.query.device}
            onClick={() => props.move(device)}
          >
            {device}
          </button>
        ))}
      </div>
    </fieldset>
  );
}
