// The nodes and their links, and beside them the node that is chosen.

import type { VNode } from "preact";
import type { SensorNode } from "../api/nodes";
import { Tabs } from "../parts/controls";
import { Empty, Notice } from "../parts/states";
import { nodes, queries } from "../shell/overview";
import { Bindings } from "./Bindings";
import { Fragments } from "./Fragments";
import { LinkTable } from "./LinkTable";
import { NodeFacts } from "./NodeFacts";
import { Topology } from "./Topology";

export function SensorView({ name }: { name?: string }): VNode {
  const chosen = nodes.value.find((it) => it.name === name) ?? nodes.value[0];
  const links = queries.value.flatMap(({ name: query, links }) =>
    links.map((link) => ({ ...link, query })),
  );
  return (
    <>
      <header class="row">
        <h1>Sensors</h1>
        <span class="faint">Video stays on its node. Only the rows that a query needs cross.</span>
      </header>
      {name && chosen && chosen.name !== name && (
        <Notice tone="warning">There is no node “{name}”.</Notice>
      )}
      {chosen ? (
        <div class="panes even">
          <div class="card">
            <Topology nodes={nodes.value} links={links} chosen={chosen.name} />
            <h2 class="bar foot">Links of queries</h2>
            <LinkTable links={links} />
          </div>
          <NodeTabs key={chosen.name} node={chosen} />
        </div>
      ) : (
        <div class="card grows">
          <Empty title="No node has registered">
            Start one beside a camera, and it appears here:
            <code>{`symbiote node --name north --camera clip.mp4 --server ${location.origin}`}</code>
          </Empty>
        </div>
      )}
    </>
  );
}

function NodeTabs({ node }: { node: SensorNode }): VNode {
  return (
    <Tabs
      tabs={[
        { name: `Node ${node.name}`, content: <NodeFacts node={node} /> },
        { name: "Fragments and pins", content: <Fragments node={node} /> },
        { name: "Bindings", content: <Bindings node={node} /> },
      ]}
    />
  );
}
