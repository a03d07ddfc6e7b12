import type { ComponentChildren, VNode } from "preact";
import { toneOf } from "../parts/labels";
import { compact } from "../parts/units";
import { FeedSwitch } from "../sample/FeedSwitch";
import { bindings, hasConnected, nodes, outage, queries, streams } from "./overview";
import { linkTo, type Route, route } from "./route";
import { switchTheme, theme } from "./theme";

export function Sidebar(): VNode {
  const isConnected = hasConnected.value && !outage.value;
  const live = nodes.value.filter((it) => it.state === "live").length;
  return (
    <nav class="sidebar" aria-label="Console">
      <div class="brand">
        <img src="console/icon.svg" alt="" width={22} height={22} /> Symbiote
      </div>
      <Entry view="new">
        <span>New query</span>
      </Entry>
      <Entry view="sensors">
        <span>Sensors</span>
        {nodes.value.length > 0 && <small>{`${live} of ${nodes.value.length} live`}</small>}
      </Entry>
      <div class="lists">
        <h2>Queries</h2>
        {queries.value.length === 0 && <p>None yet</p>}
        {queries.value.map(({ name, state, device }) => (
          <Entry key={name} view="queries" name={name}>
            <i class={`dot ${toneOf(state)}`} />
            <span>{name}</span>
            <small>{state === "running" ? device : state}</small>
          </Entry>
        ))}
        <h2>Streams</h2>
        {streams.value.length + bindings.value.length === 0 && <p>None yet</p>}
        {streams.value.map(({ name, next_offset }) => (
          <Entry key={name} view="streams" name={name}>
            <span>{name}</span>
            <small>{compact(next_offset)}</small>
          </Entry>
        ))}
        {bindings.value.map(({ name, node }) => (
          <a key={name} href={linkTo("sensors", node)} title={name}>
            <span>{name}</span>
            <small>on {node}</small>
          </a>
        ))}
      </div>
      <FeedSwitch />
      <footer class="row">
        <i class={`dot ${isConnected ? "good" : "bad"}`} />
        <span class="grows">{isConnected ? "Connected" : "Not connected"}</span>
        <button type="button" class="small" onClick={switchTheme}>
          {theme.value === "dark" ? "Light" : "Dark"}
        </button>
      </footer>
    </nav>
  );
}

function Entry({ view, name, children }: Route & { children: ComponentChildren }): VNode {
  const isCurrent = route.value.view === view && (!name || route.value.name === name);
  return (
    <a href={linkTo(view, name)} aria-current={isCurrent ? "page" : undefined} title={name}>
      {children}
    </a>
  );
}
