// Completes streams, their columns and the language's own words.

import type { Completion, CompletionContext, CompletionResult } from "@codemirror/autocomplete";
import { syntaxTree } from "@codemirror/language";
import type { Table } from "../api/queries";
import { FUNCTIONS, KEYWORDS, TYPES } from "./language";

const NAME = /[\p{L}\p{N}_]+/gu;
const BEFORE_A_TABLE = /\b(?:from|join|table|into)\s+$/i;
const QUALIFIER = /([\p{L}\p{N}_]+)\.$/u;
const WINDOW_COLUMNS = ["window_start", "window_end"];

const words = (all: string[], type: string): Completion[] =>
  all.map((word) => ({ label: word.toUpperCase(), type }));

const LANGUAGE = [
  ...words(KEYWORDS, "keyword"),
  ...words(TYPES, "type"),
  ...words(FUNCTIONS, "function"),
  ...WINDOW_COLUMNS.map((label) => ({ label, type: "property", detail: "TIMESTAMP" })),
];

export function quoted(name: string): string {
  const isPlain = /^[\p{L}_][\p{L}\p{N}_]*$/u.test(name) && !KEYWORDS.includes(name.toLowerCase());
  return isPlain ? name : `"${name.replaceAll('"', '""')}"`;
}

function tableOption({ name }: Table): Completion {
  return { label: name, apply: quoted(name), type: "class", detail: "table", boost: 1 };
}

function columnOptions({ columns }: Table): Completion[] {
  return columns.map(({ name, type }) => {
    return { label: name, apply: quoted(name), type: "property", detail: type, boost: 2 };
  });
}

/** The table that a name is, or that it follows as in `cars c` or `cars AS c`. */
function tableCalled(name: string, names: string[], tables: Table[]): Table | undefined {
  const owners = names.filter((_, at) => names[at + 1] === name);
  const candidates = [name, ...owners];
  return tables.find((table) => candidates.includes(table.name.toLowerCase()));
}

function options(before: string, after: string, tables: Table[]): Completion[] {
  if (BEFORE_A_TABLE.test(before)) {
    return [
      ...tables.map(tableOption),
      ...words(["tumble", "hop", "session", "bsort"], "function"),
    ];
  }
  const names = (`${before} ${after}`.toLowerCase().match(NAME) ?? []).filter((it) => it !== "as");
  const qualifier = QUALIFIER.exec(before)?.[1]?.toLowerCase();
  const owner = qualifier && tableCalled(qualifier, names, tables);
  if (owner) return columnOptions(owner);
  const named = tables.filter((table) => names.includes(table.name.toLowerCase()));
  const columns = (named.length > 0 ? named : tables).flatMap(columnOptions);
  return qualifier ? columns : [...columns, ...tables.map(tableOption), ...LANGUAGE];
}

export function complete(context: CompletionContext, tables: Table[]): CompletionResult | null {
  const { state, pos, explicit } = context;
  if (/String|Comment/.test(syntaxTree(state).resolveInner(pos, -1).name)) return null;
  const from = context.matchBefore(/[\p{L}\p{N}_]+/u)?.from ?? pos;
  const before = state.sliceDoc(0, from).split(";").at(-1) ?? "";
  const after = state.sliceDoc(pos).split(";")[0] ?? "";
  if (from === pos && !explicit && !QUALIFIER.test(before)) return null;
  return { from, options: options(before, after, tables), validFor: /^[\p{L}\p{N}_]*$/u };
}
