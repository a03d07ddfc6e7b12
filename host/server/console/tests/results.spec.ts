import { readFileSync } from "node:fs";
import { button, expect, inspect, operator, rows, state, tab, test } from "./fixtures";

const stream = (columns) => `CREATE TABLE t (${columns}) WITH ('connector' = 'stream');`;
const lines = (objects) => objects.map((it) => JSON.stringify(it)).join("\n");

async function open(page, sites, sql, ...flags) {
  await sites.serve(...flags);
  await sites.submit("q", sql);
  await page.goto(`${sites.url}/#/queries/q`);
}

test("values are shown exactly, and as text", async ({ page, sites }) => {
  const columns = "at TIMESTAMP, note VARCHAR, big BIGINT, price DECIMAL(5, 2)";
  await open(page, sites, `${stream(columns)} SELECT *, 1 AS "<i>one</i>" FROM t`);
  const note = '<img src=x onerror="document.title=1"><b>",}\\';
  const row = `"at":"2024-03-01 08:00:00","big":9007199254740993,"price":1.50`;
  await sites.push("t", `{${row},"note":${JSON.stringify(note)}}\n{"big":"<b>8O</b>"}\n{}`);
  await expect(rows(page).locator("td")).toHaveText([
    ...["NULL", "NULL", "NULL", "NULL", "1"],
    ...["2024-03-01T08:00:00Z", note, "9007199254740993", "1.50", "1"],
  ]);
  await page.getByLabel("Chart", { exact: true }).selectOption("<i>one</i>");
  await page.getByLabel("by", { exact: true }).selectOption("note");
  await expect(page.getByRole("figure")).toContainText("note <img src=x");
  await expect(page.getByRole("figure")).toHaveAccessibleName("<i>one</i> over time");
  await tab(page, "Late and malformed").click();
  await expect(page.getByRole("tabpanel")).toContainText("<b>8O</b>");
  await expect(
    page.getByRole("tabpanel", { includeHidden: true }).locator("img, b, i"),
  ).toHaveCount(0);
});

test("a download starts no formula, and keeps negative numbers", async ({ page, sites }) => {
  await open(page, sites, `${stream("note VARCHAR, n INT")} SELECT note AS "=A1", n FROM t`);
  const notes = ["=1+1", "+1", "-1", "@SUM(1)", "\t=1", " =1", "a;=1", 'say "a-b"', "", null];
  await sites.push("t", lines(notes.map((note) => ({ note, n: -5 }))));
  await expect(rows(page)).toHaveCount(notes.length);
  const saved = page.waitForEvent("download");
  await button(page, "Download CSV").click();
  const fields = [`"'=1+1"`, `"'+1"`, `"'-1"`, `"'@SUM(1)"`, `"'\t'=1"`, `"' =1"`, `"a;'=1"`];
  const records = [...fields, '"say ""a-b"""', '""', ""].map((field) => `${field},-5\r\n`);
  const text = readFileSync(await (await saved).path(), "utf8");
  expect(text).toBe(`\ufeff"'=A1","n"\r\n${records.join("")}`);
});

test("late and malformed rows are listed with their reasons", async ({ page, sites }) => {
  const counts = `SELECT window_start, MAX(n) AS n
    FROM TUMBLE(TABLE t, DESCRIPTOR(at), INTERVAL '1' MINUTE) GROUP BY window_start, window_end`;
  await open(page, sites, stream("at TIMESTAMP, n INT, WATERMARK FOR at AS at") + counts);
  await tab(page, "Late and malformed").click();
  await expect(page.getByText("No row has been left out")).toBeVisible();
  await sites.push(
    "t",
    "at,n\n2024-03-01 08:05:00,1\n2024-03-01 08:00:00,2\n2024-03-01 08:06:00,8O",
  );
  await expect(page.getByRole("list", { name: "Rows left out" }).locator("li")).toHaveText([
    /^lateits time is 5 min behind.*08:00:00/,
    /^malformedcolumn `n` is INT, but the value is "8O"/,
  ]);
  await inspect(page, "rejects");
});

test("an operator that cannot keep up is marked as the bottleneck", async ({ page, sites }) => {
  await open(page, sites, `${stream("n INT")} SELECT * FROM t WHERE n > 1`, "--device", "sim");
  await expect(page.getByText("No bottleneck")).toBeVisible();
  await sites.push("t", `n\n${"1\n".repeat(2_000_000)}`);
  await expect(page.locator(".bottleneck")).toContainText(/^Bottleneck: \S+ on server · ./);
  await expect(page.locator(".operator.slowest")).toHaveCount(1);
  await expect(operator(page, "scan")).toContainText(/[1-9][\d.]*[kM] queued/);
  await inspect(page, "bottleneck");
});

test("the page holds a bounded part of a flood, and ends on its last row", async ({
  page,
  sites,
}) => {
  await open(page, sites, `${stream("at TIMESTAMP, n INT")} SELECT * FROM t`);
  await expect(page.getByText("No rows yet")).toBeVisible();
  for (let first = 0; first < 500_000; first += 50_000) {
    const row = (_, at) => `${new Date(first + at).toISOString()},${first + at}\n`;
    await sites.push("t", `at,n\n${Array.from({ length: 50_000 }, row).join("")}`);
  }
  await expect(page.getByText("The latest 10,000 of 500,000 rows")).toBeVisible();
  await expect(rows(page).first().locator("td").last()).toHaveText("499999");
  expect(await rows(page).count()).toBeLessThan(60);
  await expect(page.locator(".chart")).toContainText(/1 row in \d+/);

  await page.getByRole("region", { name: "Rows" }).press("End");
  await expect(rows(page).last().locator("td").last()).toHaveText("490000");
  await expect(button(page, "Resume")).toBeVisible();
  await button(page, "Stop").click();
  await expect(state(page)).toHaveText("stopped");
});
