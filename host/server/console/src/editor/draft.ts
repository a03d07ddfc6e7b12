// The query that is being written. It outlasts a look at another view, and a reload.

import { effect, signal } from "@preact/signals";
import type { Pins, Submission } from "../api/queries";
import { freeName } from "../shell/overview";
import { goTo } from "../shell/route";

const KEY = "symbiote-draft-1";

/** An empty name or device leaves the choice to the server. */
export interface Draft {
  sql: string;
  name: string;
  device: string;
  from: string;
  pins: Pins;
}

const BLANK: Draft = { sql: "", name: "", device: "", from: "oldest", pins: {} };

// A script may hold a password, so it stays with the tab and is not kept on disk.
export const draft = signal<Draft>({
  ...BLANK,
  ...JSON.parse(sessionStorage.getItem(KEY) ?? "{}"),
});

effect(() => sessionStorage.setItem(KEY, JSON.stringify(draft.value)));

export function revise(change: Partial<Draft>): void {
  draft.value = { ...draft.value, ...change };
}

export function openInEditor(start: Pick<Draft, "sql" | "name"> & Partial<Draft>): void {
  revise({ pins: {}, ...start, name: freeName(start.name) });
  goTo("new");
}

export function submissionOf({ sql, name, device, from, pins }: Draft): Submission {
  return { sql, name: name.trim() || undefined, device: device || undefined, from, pins };
}
