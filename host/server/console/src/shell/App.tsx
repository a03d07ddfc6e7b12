import type { VNode } from "preact";
import { useEffect, useErrorBoundary, useRef } from "preact/hooks";
import { DraftView } from "../editor/DraftView";
import { Loading, Notice, Refusal } from "../parts/states";
import { QueryView } from "../query/QueryView";
import { StreamView } from "../query/StreamView";
import { SensorView } from "../sensors/SensorView";
import { hasConnected, outage } from "./overview";
import { route } from "./route";
import { Sidebar } from "./Sidebar";
import { TokenPrompt } from "./TokenPrompt";

export function App(): VNode {
  const main = useRef<HTMLElement>(null);
  const { view, name } = route.value;
  useEffect(() => {
    document.title = `${name ?? (view === "sensors" ? "Sensors" : "New query")} · Symbiote`;
    // What had the focus may have gone with the last view.
    if (hasConnected.peek() && document.activeElement === document.body) main.current?.focus();
  }, [view, name]);
  if (outage.value?.kind === "unauthorized") return <TokenPrompt />;
  return (
    <div class="shell">
      <button type="button" class="skip" onClick={() => main.current?.focus()}>
        Skip to the view
      </button>
      <Sidebar />
      <main ref={main} tabIndex={-1} class={outage.value ? "stale" : undefined}>
        {outage.value && (
          <Notice tone="bad">
            <strong>Disconnected:</strong> {outage.value.message}. Trying again every second.
          </Notice>
        )}
        {hasConnected.value ? (
          <View key={view === "sensors" ? view : `${view}/${name}`} />
        ) : (
          <Loading>Connecting…</Loading>
        )}
      </main>
    </div>
  );
}

function View(): VNode {
  const [error] = useErrorBoundary();
  const { view, name } = route.value;
  if (error) return <Refusal problem={`This view has failed, which is a bug: ${error}`} />;
  if (view === "sensors") return <SensorView name={name} />;
  if (view === "queries" && name) return <QueryView name={name} />;
  if (view === "streams" && name) return <StreamView name={name} />;
  return <DraftView />;
}
