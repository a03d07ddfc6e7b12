// The query that is being written. It outlasts a look at another view, and a reload.

import { effect, signal } from "@preact/signals";
import type { Pins, Submission } from "../api/queries";
import { freeName } from "../shell/overview";
import { goTo } from "../shell/route";
import { quoted } from "./completion";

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

/** The user's own script, after an example or a copy has taken its place. */
export const setAside = signal<Draft | null>(null);

let isWritten = draft.value.sql.trim() !== "";

/** Pins go by the numbers of operators, which another text may give to other operators. */
export function rewrite(sql: string): void {
  isWritten = sql.trim() !== "";
  revise({ sql, pins: {} });
}

export function revise(change: Partial<Draft>): void {
  draft.value = { ...draft.value, ...change };
}

export function openInEditor(start: Pick<Draft, "sql" | "name"> & Partial<Draft>): void {
  if (isWritten) setAside.value = draft.value;
  isWritten = false;
  draft.value = { ...BLANK, ...start, name: freeName(start.name) };
  goTo("new");
}

export function openAllOf(stream: string): void {
  openInEditor({ name: "", sql: `SELECT * FROM ${quoted(stream)};\n` });
}

export function takeBack(): void {
  if (setAside.value) [draft.value, setAside.value, isWritten] = [setAside.value, null, true];
}

export function submissionOf({ sql, name, device, from, pins }: Draft): Submission {
  return { sql, name: name.trim() || undefined, device: device || undefined, from, pins };
}
