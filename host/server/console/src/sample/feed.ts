// Pushes the made-up traffic into the sample streams, as any client could.

import { signal } from "@preact/signals";
import { Problem, pause } from "../api/client";
import type { Stream } from "../api/queries";
import { push } from "../api/routes";
import { streams } from "../shell/overview";
import { PAYMENTS, trafficBetween, VEHICLES } from "./traffic";

const STEP_MILLISECONDS = 250;

/** A new stream gets this much of the past, so that windows close at once. */
const PAST_MILLISECONDS = 60_000;

const KEY = "symbiote-feed";

export const feeding = signal<AbortController | null>(null);
export const feedProblem = signal<Problem | null>(null);

export function samplesAmong(all: Stream[]): Stream[] {
  return all.filter(({ name }) => name === VEHICLES || name === PAYMENTS);
}

export function startFeed(): void {
  if (feeding.value) return;
  sessionStorage.setItem(KEY, "on");
  const feed = new AbortController();
  [feeding.value, feedProblem.value] = [feed, null];
  run(feed.signal).catch((error) => {
    if (feed.signal.aborted) return;
    feedProblem.value = Problem.of(error);
    stopFeed();
  });
}

/** A feed outlasts a reload of its tab. */
export function resumeFeed(): void {
  if (sessionStorage.getItem(KEY)) startFeed();
}

export function stopFeed(): void {
  sessionStorage.removeItem(KEY);
  feeding.value?.abort();
  feeding.value = null;
}

async function run(stopped: AbortSignal): Promise<void> {
  const isNew = samplesAmong(streams.value).every((it) => it.next_offset === 0);
  let from = isNew ? 0 : Date.now();
  while (!stopped.aborted) {
    const now = Date.now();
    const traffic = trafficBetween(Math.max(from, now - PAST_MILLISECONDS), now);
    for (const { name } of samplesAmong(streams.value)) {
      const lines = traffic[name as keyof typeof traffic];
      if (lines.length > 0) await push(name, lines.join("\n")).catch(unlessPassing);
    }
    from = now;
    await pause(STEP_MILLISECONDS, stopped);
  }
}

/** The server may be away for a while, and it refuses a push of one malformed row alone. */
function unlessPassing(error: unknown): void {
  const passing = ["unreachable", "unavailable", "busy", "bad_input"];
  if (!passing.includes(Problem.of(error).kind)) throw error;
}
