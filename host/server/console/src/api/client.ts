// One request, with the token, and its failure as a `Problem`.

import { signal } from "@preact/signals";

const TOKEN_KEY = "symbiote-token";

/** Kept for this tab alone, and never put in a URL. */
export const token = signal(sessionStorage.getItem(TOKEN_KEY));

export function setToken(text: string): void {
  sessionStorage.setItem(TOKEN_KEY, text);
  token.value = text;
}

/** A refusal by the server, or with the kind `unreachable`, no reply at all. */
export class Problem extends Error {
  constructor(
    readonly kind: string,
    message: string,
  ) {
    super(message);
  }

  static of(error: unknown): Problem {
    return error instanceof Problem ? error : new Problem("console", String(error));
  }
}

export interface Call {
  method?: "GET" | "POST" | "DELETE";
  body?: string | object;
  signal?: AbortSignal;
}

/** The path is relative, so the console also works under a proxy's prefix. */
export async function send(path: string, { method, body, signal }: Call = {}): Promise<Response> {
  const headers = new Headers();
  if (token.peek()) headers.set("authorization", `Bearer ${token.peek()}`);
  if (typeof body === "object") headers.set("content-type", "application/json");
  const text = typeof body === "object" ? JSON.stringify(body) : body;
  const response = await fetch(path, { method, headers, body: text, signal }).catch(unreachable);
  if (response.ok) return response;
  const refusal = await response.json().catch(() => null);
  throw refusal?.error
    ? new Problem(refusal.error.kind, refusal.error.message)
    : new Problem("unreachable", `the reply was ${response.status}, and not from Symbiote`);
}

export async function ask<T>(path: string, call?: Call): Promise<T> {
  return (await send(path, call)).json().catch(unreachable);
}

export function unreachable(): never {
  throw new Problem("unreachable", "the server does not answer");
}

/** Waits for so long, or until the signal aborts. */
export function pause(milliseconds: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const end = (): void => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", end);
      resolve();
    };
    const timer = setTimeout(end, milliseconds);
    signal?.addEventListener("abort", end);
  });
}
