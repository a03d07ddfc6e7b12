// CodeMirror, for writing SQL or for showing it.

import {
  acceptCompletion,
  autocompletion,
  closeBrackets,
  closeBracketsKeymap,
} from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { bracketMatching } from "@codemirror/language";
import { lintGutter, lintKeymap, setDiagnostics } from "@codemirror/lint";
import { EditorState, type Extension } from "@codemirror/state";
import { EditorView, keymap, lineNumbers, placeholder } from "@codemirror/view";
import type { RefObject, VNode } from "preact";
import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import type { Check, Table } from "../api/queries";
import { complete } from "./completion";
import { dialect, highlighting } from "./language";
import { marksOf } from "./marks";

interface EditorProps {
  sql: string;
  tables: Table[];
  /** It is undefined until this very text has been checked, and the old mark stays meanwhile. */
  error: Check["error"] | undefined;
  onChange: (sql: string) => void;
  onRun: () => void;
}

function useView(
  box: RefObject<HTMLElement | null>,
  sql: string,
  extensions: () => Extension,
): RefObject<EditorView | null> {
  const view = useRef<EditorView | null>(null);
  useLayoutEffect(() => {
    const always = [dialect.language, highlighting, lineNumbers(), EditorView.lineWrapping];
    const parent = box.current ?? undefined;
    view.current = new EditorView({ doc: sql, extensions: [extensions(), always], parent });
    return () => view.current?.destroy();
  }, []);
  useLayoutEffect(() => {
    const text = view.current?.state.doc;
    if (!text || text.toString() === sql) return;
    view.current?.dispatch({ changes: { from: 0, to: text.length, insert: sql } });
  }, [sql]);
  return view;
}

/** Tab only accepts a completion, and otherwise leaves the editor, so the keyboard is not trapped. */
function editing(latest: () => EditorProps): Extension {
  const run = (): boolean => {
    latest().onRun();
    return true;
  };
  return [
    keymap.of([
      { key: "Mod-Enter", run },
      { key: "Tab", run: acceptCompletion },
    ]),
    keymap.of([...closeBracketsKeymap, ...defaultKeymap, ...historyKeymap, ...lintKeymap]),
    [history(), closeBrackets(), bracketMatching(), lintGutter()],
    autocompletion({ icons: false, override: [(it) => complete(it, latest().tables)] }),
    placeholder("Write a query, or choose an example."),
    EditorView.contentAttributes.of({ "aria-label": "SQL" }),
    EditorView.updateListener.of(({ docChanged, state }) => {
      const sql = docChanged ? state.doc.toString() : latest().sql;
      if (sql !== latest().sql) latest().onChange(sql);
    }),
  ];
}

export function Editor(props: EditorProps): VNode {
  const box = useRef<HTMLDivElement>(null);
  const latest = useRef(props);
  latest.current = props;
  const view = useView(box, props.sql, () => editing(() => latest.current));
  useEffect(() => {
    const state = view.current?.state;
    if (!state || props.error === undefined) return;
    view.current?.dispatch(setDiagnostics(state, marksOf(state.doc, props.error)));
  }, [props.error]);
  return <div ref={box} class="editor" />;
}

export function Listing({ sql }: { sql: string }): VNode {
  const box = useRef<HTMLDivElement>(null);
  useView(box, sql, () => [
    EditorState.readOnly.of(true),
    EditorView.contentAttributes.of({ "aria-label": "Its SQL" }),
  ]);
  return <div ref={box} class="editor" />;
}
