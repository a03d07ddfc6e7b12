// Controls that several views share. Each is native, or follows the ARIA pattern of its role.

import type { ComponentChildren, VNode } from "preact";
import { useId, useRef, useState } from "preact/hooks";
import { count } from "./units";

export function Select(props: {
  label: string;
  value: string;
  /** Each value, or a value and its name. */
  options: (string | [string, string])[];
  onChange: (value: string) => void;
}): VNode {
  const id = useId();
  const options = props.options.map((it) => (typeof it === "string" ? [it, it] : it));
  return (
    <span class="field">
      <label for={id}>{props.label}</label>
      <select id={id} value={props.value} onChange={(it) => props.onChange(it.currentTarget.value)}>
        {options.map(([value, name]) => (
          <option key={value} value={value}>
            {name}
          </option>
        ))}
      </select>
    </span>
  );
}

export function TextField(props: {
  label: string;
  value: string;
  placeholder?: string;
  onChange: (value: string) => void;
}): VNode {
  return (
    <label class="field">
      {props.label}
      <input
        value={props.value}
        placeholder={props.placeholder}
        spellcheck={false}
        onInput={(event) => props.onChange(event.currentTarget.value)}
      />
    </label>
  );
}

export interface Tab {
  name: string;
  count?: number;
  content: ComponentChildren;
}

/** Hidden tabs stay mounted, so a comparison or a table of results outlasts a look at another. */
export function Tabs({ tabs }: { tabs: Tab[] }): VNode {
  const [chosen, choose] = useState(0);
  const id = useId();
  const onKeyDown = ({ key }: KeyboardEvent): void => {
    const target = { ArrowLeft: chosen - 1, ArrowRight: chosen + 1, Home: 0, End: -1 }[key];
    if (target === undefined) return;
    const next = (target + tabs.length) % tabs.length;
    choose(next);
    document.getElementById(`${id}-${next}`)?.focus();
  };
  return (
    <div class="card tabs">
      <div role="tablist" onKeyDown={onKeyDown}>
        {tabs.map(({ name, count: tally }, at) => (
          <button
            key={name}
            id={`${id}-${at}`}
            type="button"
            role="tab"
            aria-selected={at === chosen}
            tabIndex={at === chosen ? 0 : -1}
            onClick={() => choose(at)}
          >
            {name} {tally ? <span class="state warning">{count(tally)}</span> : null}
          </button>
        ))}
      </div>
      {tabs.map(({ name, content }, at) => (
        <div key={name} role="tabpanel" aria-labelledby={`${id}-${at}`} hidden={at !== chosen}>
          {content}
        </div>
      ))}
    </div>
  );
}

/** A button that asks before it deletes something. */
export function DropButton(props: { what: string; loses: string; onDrop: () => void }): VNode {
  const dialog = useRef<HTMLDialogElement>(null);
  return (
    <>
      <button type="button" onClick={() => dialog.current?.showModal()}>
        Drop
      </button>
      <dialog ref={dialog} aria-label={`Drop ${props.what}?`}>
        <h2>Drop {props.what}?</h2>
        <p>{props.loses}</p>
        <form method="dialog" class="row end">
          <button type="submit">Keep it</button>
          <button type="submit" class="danger" onClick={props.onDrop}>
            Drop it
          </button>
        </form>
      </dialog>
    </>
  );
}
