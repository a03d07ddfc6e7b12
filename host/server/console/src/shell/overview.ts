// What the server has, asked for once a second, and whether it answers.

import { batch, signal } from "@preact/signals";
import { Problem, pause } from "../api/client";
import type { Binding, SensorNode } from "../api/nodes";
import type { Device, Query, Stream } from "../api/queries";
import * as routes from "../api/routes";
import { POLL_MILLISECONDS } from "../parts/requests";

/** A server that is silent for this long counts as lost. */
const PATIENCE_MILLISECONDS = 10_000;

export const queries = signal<Query[]>([]);
export const streams = signal<Stream[]>([]);
export const devices = signal<Device[]>([]);
export const nodes = signal<SensorNode[]>([]);
export const bindings = signal<Binding[]>([]);

export const hasConnected = signal(false);

/** Why the last look failed. The lists then hold what the server last said. */
export const outage = signal<Problem | null>(null);

/** Replies may overtake each other, and an older one must not replace a newer. */
const looks = { begun: 0, shown: 0 };

export async function refresh(): Promise<void> {
  const look = ++looks.begun;
  const limit = AbortSignal.timeout(PATIENCE_MILLISECONDS);
  const news = await Promise.all([
    routes.queries(limit),
    routes.streams(limit),
    routes.devices(limit),
    routes.nodes(limit),
    routes.bindings(limit),
  ]).catch(Problem.of);
  if (look < looks.shown) return;
  looks.shown = look;
  batch(() => {
    outage.value = news instanceof Problem ? news : null;
    if (news instanceof Problem) return;
    [queries.value, streams.value, devices.value, nodes.value, bindings.value] = news;
    hasConnected.value = true;
  });
}

/** It rests in a hidden tab, and while it has no good token, as the server logs each refusal. */
export async function watchServer(): Promise<never> {
  await refresh();
  for (;;) {
    await pause(POLL_MILLISECONDS);
    if (!document.hidden && outage.value?.kind !== "unauthorized") await refresh();
  }
}

/** `cpu` is open to every query, even on a server that was not started with it. */
export function deviceNames(): string[] {
  return [...new Set(["cpu", ...devices.value.map((it) => it.name)])];
}

/** `stem`, or `stem_2` and so on if a query has that name. */
export function freeName(stem: string): string {
  const taken = new Set(queries.value.map((it) => it.name.toLowerCase()));
  let name = stem;
  for (let copy = 2; taken.has(name.toLowerCase()); copy++) {
    name = `${stem.replace(/_\d+$/, "")}_${copy}`;
  }
  return name;
}
