import { button, editor, expect, inspect, operator, rows, state, tab, test } from "./fixtures";

const CARS = "CREATE TABLE cars (seen TIMESTAMP, speed INT) WITH ('connector' = 'stream');";

test.beforeEach(async ({ page, sites }) => {
  await sites.serve();
  await sites.call("/v1/queries", CARS);
  await page.goto(sites.url);
});

test("streams and their columns are completed, also behind an alias", async ({ page }) => {
  const offered = page.getByRole("listbox", { name: "Completions" }).getByRole("option");
  await editor(page).pressSequentially("SELECT * FROM ca");
  await expect(offered).toHaveText(["carstable"]);
  await offered.click();
  await editor(page).pressSequentially(" AS c WHERE c.");
  await expect(offered).toHaveText(["seenTIMESTAMP", "speedINT"]);
  await inspect(page, "completion");
  await offered.last().click();
  await expect(editor(page)).toHaveText("SELECT * FROM cars AS c WHERE c.speed");
  await expect(page.locator(".sql-keyword")).toHaveText(["SELECT", "FROM", "AS", "WHERE"]);

  await editor(page).fill("CREATE VIEW v AS SELECT speed AS pace FROM cars; SELECT * FROM v");
  await expect(operator(page, "scan")).toBeVisible();
  await editor(page).pressSequentially(" WHERE pac");
  await expect(offered.first()).toHaveText("paceINT");
});

test("an error is marked where it is, until it is mended", async ({ page }) => {
  const marks = page.locator(".cm-lintRange-error");
  await editor(page).fill("-- first line\nSELECT '🚗🚗' AS icon, sped FROM cars");
  await expect(marks).toHaveText(["sped"]);
  await expect(page.locator(".verdict")).toContainText(/^2:22 .*`sped`.*`speed`/);
  await inspect(page, "error");
  await editor(page).fill("SELECT speed FROM cars");
  await expect(marks).toHaveCount(0);
  await expect(page.locator(".verdict")).toBeEmpty();
});

test("a script that gives way to an example can be had back", async ({ page }) => {
  await editor(page).fill("SELECT speed FROM cars");
  await button(page, "Speeding").click();
  await button(page, "Underpaid tolls").click();
  await expect(operator(page, "join")).toBeVisible();
  await button(page, "Back to your own script").click();
  await expect(editor(page)).toHaveText("SELECT speed FROM cars");
});

test("a query is written, inspected, stopped and dropped by keyboard", async ({ page, sites }) => {
  const tabTo = async (target) => {
    await expect(target).toBeVisible();
    for (let presses = 0; presses < 80; presses++) {
      if (await target.evaluate((it) => it === document.activeElement)) return;
      await page.keyboard.press("Tab");
    }
    throw new Error(`Tab never reaches ${target}`);
  };
  await sites.push("cars", "seen,speed\n2024-03-01 08:00:00,90\n2024-03-01 08:00:01,50\n");
  await tabTo(editor(page));
  await page.keyboard.type("SELECT * FROM cars WHERE speed > 70");
  await tabTo(page.getByRole("textbox", { name: "Name" }));
  await tabTo(editor(page));
  await page.keyboard.press("Control+Enter");
  await expect(rows(page)).toHaveText(["2024-03-01T08:00:00Z90"]);

  await expect(page.getByRole("main")).toBeFocused();
  await tabTo(operator(page, "filter"));
  await page.keyboard.press("Enter");
  await expect(page.getByRole("region", { name: "Operator" })).toContainText("speed > 70");
  await tabTo(button(page, "Close"));
  await page.keyboard.press("Escape");
  await expect(operator(page, "filter")).toBeFocused();
  await tabTo(tab(page, "Results"));
  await page.keyboard.press("End");
  await expect(page.getByRole("tabpanel")).toContainText("SELECT * FROM cars WHERE speed > 70");

  await tabTo(button(page, "Stop"));
  await page.keyboard.press("Space");
  await expect(state(page)).toHaveText("stopped");
  await tabTo(button(page, "Drop"));
  await page.keyboard.press("Enter");
  await tabTo(button(page, "Drop it"));
  await page.keyboard.press("Enter");
  await expect(page.getByRole("heading", { name: "New query" })).toBeVisible();
  expect(await sites.call("/v1/queries")).toEqual({ queries: [] });
});
