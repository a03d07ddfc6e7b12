// Turns the server's verdict on a script into a mark in the editor.

import type { Diagnostic } from "@codemirror/lint";
import type { Text } from "@codemirror/state";
import type { Check } from "../api/queries";

/** The server counts characters, and the editor UTF-16 units. */
function offsetOf(text: Text, line: number, column: number): number {
  if (line > text.lines) return text.length;
  const row = text.line(Math.max(line, 1));
  return row.from + [...row.text].slice(0, column - 1).join("").length;
}

export function marksOf(text: Text, error: Check["error"]): Diagnostic[] {
  if (!error?.place) return [];
  const { line, column, end_line, end_column } = error.place;
  const from = offsetOf(text, line, column);
  const to = Math.max(from, offsetOf(text, end_line, end_column));
  const message = error.help ? `${error.message}\nhelp: ${error.help}` : error.message;
  return [{ from, to, severity: "error", message }];
}
