// Empty, loading, refused and disconnected.

import { writeFileSync } from "node:fs";
import { button, editor, expect, inspect, rows, state, submit, tab, test } from "./fixtures";

const NUMBERS = "CREATE TABLE t (n INT) WITH ('connector' = 'stream');";

test("an empty server says what to do, in the system's theme", async ({ page, sites }) => {
  await sites.serve();
  await page.emulateMedia({ colorScheme: "dark" });
  const { promise: held, resolve: release } = withResolvers();
  await page.route("**/v1/queries", (route) => held.then(() => route.continue()));
  await page.goto(sites.url);
  await expect(page.getByText("Connecting…")).toBeVisible();
  release();
  await expect(page.getByText("No plan yet")).toBeVisible();
  await expect(page.locator("html")).toHaveAttribute("data-theme", "dark");
  await inspect(page, "empty-dark");
  await page.getByRole("link", { name: "Sensors" }).click();
  await expect(page.getByText("No node has registered")).toBeVisible();
  await page.goto(`${sites.url}/#/queries/nothing`);
  await expect(page.getByText("There is no query “nothing”")).toBeVisible();
});

test("a refusal and a failure each show their cause", async ({ page, sites }) => {
  await sites.serve();
  await page.goto(sites.url);
  await editor(page).fill(NUMBERS);
  await expect(page.getByText("This script only declares")).toBeVisible();
  await editor(page).fill(`${NUMBERS} SELECT 10 / n AS share FROM t`);
  await page.getByRole("textbox", { name: "Name" }).fill("no spaces");
  await submit(page);
  await expect(page.getByRole("alert")).toContainText("no spaces");
  await page.getByRole("textbox", { name: "Name" }).fill("shares");
  await expect(page.getByRole("alert")).toHaveCount(0);
  await submit(page);
  await expect(state(page)).toHaveText("running");
  await tab(page, "Hardware against software").click();
  await button(page, "Run both ways").click();
  await expect(page.getByRole("alert")).toContainText("no rows");
  await tab(page, "Results").click();
  await sites.push("t", "n\n5\n");
  await expect(rows(page)).toHaveText(["2"]);
  await sites.push("t", "n\n0\n");
  await expect(state(page)).toHaveText("failed");
  await expect(page.getByRole("alert")).toContainText("division by zero");
  await inspect(page, "failed");
  const saved = page.waitForEvent("download");
  await button(page, "Download CSV").click();
  expect((await saved).suggestedFilename()).toBe("shares.csv");
});

test("results go on after the server was away, each row once", async ({ page, sites }) => {
  await sites.serve();
  await sites.submit("q", `${NUMBERS} SELECT * FROM t`);
  await sites.push("t", "n\n1\n2\n");
  await page.goto(`${sites.url}/#/queries/q`);
  await expect(rows(page)).toHaveText(["2", "1"]);
  await sites.stop("server", "SIGKILL");
  await expect(page.getByRole("alert")).toContainText("Disconnected");
  await inspect(page, "disconnected");
  await sites.serve();
  await sites.push("t", "n\n3\n");
  await expect(rows(page)).toHaveText(["3", "2", "1"]);
  await expect(page.getByRole("alert")).toHaveCount(0);
});

test("a query that is made anew shows none of the old one's rows", async ({ page, sites }) => {
  await sites.serve();
  await sites.submit("q", `${NUMBERS} SELECT n, n AS again FROM t`);
  await sites.push("t", "n\n1\n2\n3\n");
  await page.goto(`${sites.url}/#/queries/q`);
  await button(page, "Pause").click();
  await fetch(`${sites.url}/v1/queries/q`, { method: "DELETE" });
  await sites.submit("q", "SELECT -n AS other FROM t LIMIT 2");
  await expect(rows(page)).toHaveText(["-1", "-2"]);
});

test("a server with a token asks for it, once a tab", async ({ page, sites }) => {
  writeFileSync(`${sites.folder}/token`, "a-token-for-these-tests");
  await sites.serve("--token-file", "token");
  await page.goto(sites.url);
  await page.getByLabel("Token").fill("another-token-than-that");
  await button(page, "Connect").click();
  await expect(page.getByRole("alert")).toHaveText("The server refuses that token.");
  await inspect(page, "token");
  await page.getByLabel("Token").fill("a-token-for-these-tests");
  await button(page, "Connect").click();
  await button(page, "Speeding").click();
  await submit(page);
  await expect(state(page)).toHaveText("running");
  await expect(rows(page).first()).toBeVisible();
  await page.reload();
  await expect(rows(page).first()).toBeVisible();
  await expect(page.getByLabel("Feed sample traffic")).toBeChecked();
});

function withResolvers() {
  const made = {};
  made.promise = new Promise((resolve) => Object.assign(made, { resolve }));
  return made;
}
