// Names a node's source, so that any query can read it as a stream.

import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Binding, SensorNode } from "../api/nodes";
import { bind, drop } from "../api/routes";
import { openAllOf } from "../editor/draft";
import { Select, TextField } from "../parts/controls";
import { DataTable } from "../parts/DataTable";
import { useAction } from "../parts/requests";
import { Empty, Refusal } from "../parts/states";
import { bindings, refresh } from "../shell/overview";

function describe(source: string): string {
  if (source === "camera") return "the camera's vehicles";
  return source === "camera-events" ? "the camera's events" : source.replace(":", " ");
}

export function Bindings({ node }: { node: SensorNode }): VNode {
  const { run, problem } = useAction();
  const change = (work: () => Promise<unknown>): void => run(() => work().then(refresh));
  const own = bindings.value.filter((it) => it.node.toLowerCase() === node.name.toLowerCase());
  const row = ({ name, source, queries }: Binding) => [
    name,
    describe(source),
    queries.join(", ") || "no query",
    <Actions key={name} name={name} onUnbind={() => change(() => drop("bindings", name))} />,
  ];
  return (
    <>
      {node.sources.length > 0 && (
        <Form node={node} onBind={(name, source) => change(() => bind(name, node.name, source))} />
      )}
      <Refusal problem={problem} />
      {own.length > 0 ? (
        <DataTable
          label="Bound streams"
          headings={["Stream", "Source", "Read by", "#Actions"]}
          rows={own.map(row)}
        />
      ) : (
        <Empty title={node.sources.length > 0 ? "Nothing is bound" : "This node has no source"}>
          A query reads a bound source by its name, and its filters still run on the node.
        </Empty>
      )}
    </>
  );
}

function Form(props: { node: SensorNode; onBind: (name: string, source: string) => void }): VNode {
  const { name: node, sources } = props.node;
  const [source, setSource] = useState(sources[0] ?? "");
  const [name, setName] = useState("");
  const suggestion = `${node}_${describe(source).split(" ").at(-1)}`.replace(/\W/g, "_");
  const onSubmit = (event: Event): void => {
    event.preventDefault();
    props.onBind(name.trim() || suggestion, source);
  };
  return (
    <form class="bar" onSubmit={onSubmit}>
      <Select
        label="Source"
        value={source}
        options={sources.map((it): [string, string] => [it, describe(it)])}
        onChange={setSource}
      />
      <TextField label="Stream" value={name} placeholder={suggestion} onChange={setName} />
      <button type="submit" class="primary pushed">
        Bind
      </button>
    </form>
  );
}

function Actions({ name, onUnbind }: { name: string; onUnbind: () => void }): VNode {
  return (
    <span class="row end">
      <button type="button" class="small" onClick={() => openAllOf(name)}>
        Query it
      </button>
      <button type="button" class="small" onClick={onUnbind}>
        Unbind
      </button>
    </span>
  );
}
