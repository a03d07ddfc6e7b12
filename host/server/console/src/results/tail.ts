// Follows a query's results or a stream's rows, and resumes after any cut.

import { Problem, pause, unreachable } from "../api/client";
import type { Log } from "../api/queries";
import { type RowSource, rows } from "../api/routes";
import { POLL_MILLISECONDS } from "../parts/requests";
import { LATEST_ROWS, RowWindow } from "./window";

/** Further behind than this, it jumps to the newest rows. */
const MOST_BEHIND = 200_000;

/** After each chunk it rests this many times as long as it worked, which leaves the page free. */
const REST = 3;

/** The whole lines of each chunk of a reply. */
export async function* linesOf(response: Response): AsyncGenerator<string[]> {
  const reader = (response.body as ReadableStream<Uint8Array>).getReader();
  const decoder = new TextDecoder();
  let unfinished = "";
  try {
    for (;;) {
      const { value, done } = await reader.read().catch(unreachable);
      if (done) return;
      const began = performance.now();
      const lines = (unfinished + decoder.decode(value, { stream: true })).split("\n");
      unfinished = lines.pop() ?? "";
      yield lines;
      await pause((performance.now() - began) * REST);
    }
  } finally {
    reader.cancel().catch(() => {});
  }
}

export class Tail {
  window = new RowWindow();
  hasConnected = false;
  problem: Problem | null = null;
  /** The offset of the next row, in the log that `logId` names. */
  private next = 0;
  private logId: string | null = null;

  constructor(
    private readonly source: RowSource,
    /** What the server last said that it has. */
    public log: Log,
  ) {}

  async follow(stopped: AbortSignal): Promise<void> {
    while (!stopped.aborted) {
      try {
        // A hidden tab gives its connection back: a browser has only six for each server.
        if (!document.hidden && (await this.read(stopped)) === "behind") continue;
      } catch (error) {
        this.problem = Problem.of(error);
        // Rows were taken back by a crash, or the name is another query's now.
        if (this.problem.kind === "gone" || this.problem.kind === "bad_input") this.restart();
      }
      await pause(POLL_MILLISECONDS, stopped);
    }
  }

  private restart(): void {
    [this.window, this.next, this.logId, this.problem] = [new RowWindow(), 0, null, null];
  }

  private isBehind(): boolean {
    return this.log.next_offset - this.next > MOST_BEHIND || this.next < this.log.first_offset;
  }

  private parameters(): Record<string, string> {
    const { first_offset, next_offset } = this.log;
    if (this.logId === null || this.isBehind()) {
      this.next = Math.max(first_offset, next_offset - LATEST_ROWS);
    }
    return { from: String(this.next), ...(this.logId ? { log: this.logId } : {}) };
  }

  private async read(stopped: AbortSignal): Promise<"behind" | "ended"> {
    const hidden = new AbortController();
    const leave = (): void => hidden.abort();
    document.addEventListener("visibilitychange", leave);
    try {
      const signal = AbortSignal.any([stopped, hidden.signal]);
      const response = await rows(this.source, this.parameters(), signal);
      this.logId = response.headers.get("symbiote-log");
      [this.hasConnected, this.problem] = [true, null];
      for await (const lines of linesOf(response)) {
        this.window.add(lines, this.next);
        this.next += lines.length;
        if (this.isBehind()) return "behind";
      }
      return "ended";
    } finally {
      document.removeEventListener("visibilitychange", leave);
    }
  }
}
