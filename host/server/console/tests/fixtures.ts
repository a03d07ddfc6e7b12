// What every test gets, and what it must keep to whatever else it does.

import { readFileSync } from "node:fs";
import { test as base, expect } from "@playwright/test";
import axe from "axe-core";
import { ROOT, Sites } from "./sites";

export { expect };

const DOCUMENTED = [
  ...readFileSync(`${ROOT}/docs/http.md`, "utf8").matchAll(/`((?:GET|POST|DELETE) \/[\w/]*)`/g),
].map(([, route]) => new RegExp(`^${route.replace(/NAME|FILE/, "[^/]+")}$`));

export const test = base.extend({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from it.
  sites: async ({}, use) => {
    const sites = new Sites();
    await use(sites);
    await sites.close();
  },

  page: async ({ page, sites }, use) => {
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.stack));
    page.on("console", (line) => /Security Policy/.test(line.text()) && faults.push(line.text()));
    page.on("request", (request) => {
      const { protocol, origin, pathname } = new URL(request.url());
      const call = `${request.method()} ${pathname}`;
      const isKnown = origin === sites.url && DOCUMENTED.some((route) => route.test(call));
      if (protocol !== "data:" && !isKnown) faults.push(`not a documented route: ${request.url()}`);
    });
    await use(page);
    expect(faults).toEqual([]);
  },
});

/** Checks the page as it stands against WCAG AA, and saves a picture in build/console. */
export async function inspect(page, name) {
  await page.screenshot({ path: `${ROOT}/build/console/${name}.png` });
  if (!(await page.evaluate(() => "axe" in window))) await page.evaluate(axe.source);
  const runOnly = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa"];
  const { violations } = await page.evaluate((it) => window.axe.run(it), { runOnly });
  const faults = violations.flatMap(({ id, nodes }) => nodes.map((it) => `${id}: ${it.html}`));
  expect(faults, name).toEqual([]);
}

export const button = (page, name) => page.getByRole("button", { name, exact: true });
export const tab = (page, name) => page.getByRole("tab", { name });
export const state = (page) => page.locator("header .state");
export const editor = (page) => page.getByRole("textbox", { name: "SQL", exact: true });
export const submit = (page) => page.getByRole("button", { name: /^Submit Ctrl/ }).click();
export const rows = (page) => page.getByRole("region", { name: "Rows" }).locator("tbody tr");

export function operator(page, kind, place = "") {
  const has = page.locator("b").getByText(kind, { exact: true });
  return page.locator(`.operator${place && `.${place}`}`, { has });
}
