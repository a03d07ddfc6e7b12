// Figures, as people read them.

import type { Site } from "../api/queries";

const short = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });

function scaled(value: number, units: string[]): string {
  const steps = Math.floor(Math.log10(Math.max(Math.abs(Number(value.toPrecision(3))), 1)) / 3);
  const step = Math.min(steps, units.length - 1);
  return `${short.format(value / 1000 ** step)}${units[step]}`;
}

export const count = (value: number): string => value.toLocaleString("en");
export const compact = (value: number): string => scaled(value, ["", "k", "M", "G"]);
export const bytes = (value: number): string => scaled(value, [" B", " kB", " MB", " GB", " TB"]);
export const percent = (share: number): string => `${Math.round(share * 100)}%`;
export const siteName = (site: Site): string => site ?? "server";

export function rate(rowsPerSecond: number): string {
  return `${compact(Math.round(rowsPerSecond * 10) / 10)} rows/s`;
}

export function duration(seconds: number): string {
  return seconds === 0 ? "0 s" : scaled(seconds * 1e9, [" ns", " µs", " ms", " s"]);
}

export function plural(value: number, noun: string): string {
  return `${count(value)} ${noun}${value === 1 ? "" : "s"}`;
}

/** In UTC, as every time in Symbiote is. */
export function instant(milliseconds: number): string {
  return new Date(milliseconds).toISOString().slice(0, 19).replace("T", " ");
}

export function sum(values: number[]): number {
  return values.reduce((total, value) => total + value, 0);
}
