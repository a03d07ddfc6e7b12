// The one control that runs a query both ways.

import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Comparison, Subject } from "../api/comparison";
import { profile } from "../api/routes";
import { Select } from "../parts/controls";
import { useAction } from "../parts/requests";
import { Empty, Loading, Notice, Refusal } from "../parts/states";
import { Report } from "./Report";

const LINKS: [string, string][] = [
  ["", "the board's own"],
  ["gbe", "Gigabit Ethernet"],
  ["10gbe", "10 Gigabit Ethernet"],
  ["pcie2x4", "PCIe Gen2 x4"],
  ["pcie3x8", "PCIe Gen3 x8"],
  ["paper", "HyperTransport"],
];

const RATES = ["1k", "10k", "100k", "1M"].map((it): [string, string] => [it, `${it} rows/s`]);

export function Compare({ subject }: { subject: Subject }): VNode {
  const [link, setLink] = useState("");
  const [rate, setRate] = useState("10k");
  const [done, setDone] = useState<{ asked: string; comparison: Comparison } | null>(null);
  const { run, isBusy, problem } = useAction();
  const request = { ...subject, rate, link: link || undefined };
  const asked = JSON.stringify(request);
  const compare = async (signal: AbortSignal): Promise<void> => {
    setDone(null);
    setDone({ asked, comparison: await profile(request, signal) });
  };
  return (
    <>
      <div class="bar">
        <Select label="Link" value={link} options={LINKS} onChange={setLink} />
        <Select label="Arrivals" value={rate} options={RATES} onChange={setRate} />
        <button type="button" class="primary pushed" onClick={() => run(compare)}>
          Run both ways
        </button>
      </div>
      <Refusal problem={problem} />
      {isBusy && <Loading>Running in software, and then cycle by cycle in Verilator…</Loading>}
      {done && done.asked !== asked && (
        <Notice tone="warning">
          These figures are of the script and choices before your change.
        </Notice>
      )}
      {done && <Report comparison={done.comparison} />}
      {!done && !isBusy && !problem && (
        <Empty title="Would an FPGA pay for this query?">
          This runs it on the same sample of rows in software and on the simulated FPGA, checks that
          the answers agree, and sets the two side by side. Running queries go on.
        </Empty>
      )}
    </>
  );
}
