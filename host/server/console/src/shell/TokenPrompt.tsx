import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { setToken, token } from "../api/client";
import { useAction } from "../parts/requests";
import { Notice } from "../parts/states";
import { refresh } from "./overview";

export function TokenPrompt(): VNode {
  const [text, setText] = useState("");
  const { run, isBusy } = useAction();
  const onSubmit = (event: Event): void => {
    event.preventDefault();
    setToken(text.trim());
    run(refresh);
  };
  return (
    <main class="gate">
      <form class="card" onSubmit={onSubmit}>
        <h1 class="row">
          <img src="console/icon.svg" alt="" width={26} height={26} /> Symbiote
        </h1>
        <p>This server needs its token. The browser keeps it until you close this tab.</p>
        <label class="field">
          Token
          <input
            type="password"
            required
            autofocus
            pattern="[ -~]+"
            value={text}
            onInput={(event) => setText(event.currentTarget.value)}
          />
        </label>
        {token.value && !isBusy && <Notice tone="bad">The server refuses that token.</Notice>}
        <button type="submit" class="primary">
          Connect
        </button>
      </form>
    </main>
  );
}
