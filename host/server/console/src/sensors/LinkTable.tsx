import type { VNode } from "preact";
import type { Link } from "../api/nodes";
import { DataTable } from "../parts/DataTable";
import { State } from "../parts/labels";
import { bytes, count, siteName } from "../parts/units";
import { linkTo } from "../shell/route";

export function LinkTable({ links }: { links: (Link & { query: string })[] }): VNode {
  if (links.length === 0) return <p class="bar faint">No query reads from a node yet.</p>;
  return (
    <DataTable
      label="Links"
      headings={["Query", "Link", "State", "#Rows", "#Sent", "#Source read", "#Buffered"]}
      rows={links.map((it) => [
        <a key="query" href={linkTo("queries", it.query)}>
          {it.query}
        </a>,
        `${siteName(it.from)} → ${siteName(it.to)}${it.transport === "udp" ? " (UDP)" : ""}`,
        <State key="state" state={it.is_full ? "full" : it.state} />,
        count(it.rows_received) + (it.lost > 0 ? `, ${count(it.lost)} lost` : ""),
        bytes(it.bytes_received),
        bytes(it.source_bytes),
        bytes(it.buffered_bytes),
      ])}
    />
  );
}
