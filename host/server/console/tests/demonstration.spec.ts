// The demonstration of the Symbiote paper, in one sitting.

import { button, expect, inspect, operator, rows, state, submit, tab, test } from "./fixtures";

async function compare(page) {
  await tab(page, "Hardware against software").click();
  await button(page, "Run both ways").click();
  const report = page.getByRole("region", { name: "Comparison" });
  await expect(report).toContainText("The answers agree.");
  const figures = (name) => report.getByRole("row", { name }).getByRole("cell");
  await expect(figures("Throughput")).toHaveText([/./, /rows\/s measured/, /rows\/s modelled/]);
  await expect(figures("Median")).toHaveText([/./, /\d .?s measured/, /\d .?s modelled/]);
  await expect(figures("Cycles a row").last()).toHaveText(/\d.* simulated/);
  await expect(report.getByRole("figure")).toContainText(/Software, measured.*Hardware, modelled/);
  await expect(report.locator(".bars li", { hasText: "cores" }).first()).toContainText("modelled");
}

test("an example runs on the FPGA, is compared, moves to the CPU and stops", async ({
  page,
  sites,
}) => {
  await sites.serve("--device", "sim");
  await page.goto(sites.url);
  await button(page, "Mid-size cars").click();
  await expect(operator(page, "aggregate", "fabric")).toBeVisible();
  await inspect(page, "editor");
  await submit(page);

  await expect(state(page)).toHaveText("running");
  for (const kind of ["split-choose", "merge"]) await expect(operator(page, kind)).toBeVisible();
  await expect(page.locator(".group")).toHaveText(["server · sim", "superbox"]);
  await expect(operator(page, "scan")).toContainText(/[1-9][\d.k]* rows\/s.*\d queued/);
  await expect(rows(page).first()).toContainText(/^\d{4}-\d\d-\d\dT/);
  await expect(page.getByRole("figure")).toContainText(/lane 1.*lane 2.*lane 3/);
  await operator(page, "aggregate", "fabric").click();
  const inspector = page.getByRole("region", { name: "Operator" });
  await expect(inspector).toContainText(/in the FPGA \(sim\).*Why here.+Busy cycles.*simulated/);
  await inspect(page, "operator");
  await page.keyboard.press("Escape");

  await compare(page);
  await inspect(page, "comparison");
  await tab(page, "Results").click();
  await inspect(page, "query");
  await button(page, "Dark").click();
  await inspect(page, "query-dark");

  await button(page, "cpu").click();
  await expect(page.locator(".group")).toHaveText(["server · cpu"]);
  await expect(operator(page, "aggregate", "host")).toBeVisible();
  await expect(rows(page).first()).not.toHaveText(await rows(page).first().textContent());
  await button(page, "Stop").click();
  await expect(state(page)).toHaveText("stopped");
  expect(await sites.call("/v1/queries/mid_size_cars")).toMatchObject({
    state: "stopped",
    device: "cpu",
  });
});

test("two cameras count cars, and a node is inspected, bound and pinned", async ({
  page,
  sites,
}) => {
  await sites.serve("--device", "sim", "--silence", "5s");
  await sites.node("north", "101");
  await sites.node("south", "102", "--device", "sim", "--camera-option", "frame-rate=8");
  await page.goto(sites.url);

  await test.step("submit, and see the plan and the results", async () => {
    await button(page, "Cars at two cameras").click();
    await submit(page);
    const sides = ["north · cpu", "south · sim", "server · sim"];
    await expect(page.locator(".group.site")).toHaveText(sides);
    await expect(state(page)).toHaveText("finished", { timeout: 200_000 });
    const answer = await sites.call("/v1/queries/camera_cars/results?format=csv");
    const expected = answer.trim().split("\n").slice(1);
    expect(expected.length).toBeGreaterThan(1);
    await expect(rows(page)).toHaveText(expected.map((line) => line.replace(",", "")));
    await button(page, "Fit").click();
    await expect(operator(page, "result")).toBeInViewport();
    await inspect(page, "cameras");
    await button(page, "Wide").click();
    await expect(tab(page, "Results")).toBeHidden();
    await button(page, "Wide").click();
    await compare(page);
  });

  await test.step("inspect a node", async () => {
    await page.getByRole("link", { name: "Sensors" }).click();
    const measure = /\d .?s · [\d.]+ .?B\/sup · measured/;
    await expect(page.locator(".measure")).toHaveText([measure, measure]);
    await page.locator(".place", { hasText: "south" }).click();
    await expect(page.getByRole("region", { name: "Node south" })).toContainText("8 frames/s");
    await expect(page.getByText(/^vision, filter.*simulated$/)).toBeVisible();
    await button(page, "Take a still frame").click();
    await expect(page.locator(".still .lane").first()).toBeVisible();
    await expect(page.locator(".still .detection").first()).toBeVisible();
    await inspect(page, "sensors");
  });

  await test.step("pin the aggregate to the server", async () => {
    await tab(page, "Fragments and pins").click();
    const aggregate = page.getByRole("row", { name: /^aggregate/ });
    await expect(aggregate.getByRole("cell").nth(1)).toHaveText("north, south, server");
    await aggregate.getByRole("combobox").selectOption("server");
    await expect(aggregate.getByRole("cell").nth(1)).toHaveText("server");
    await inspect(page, "pins");
    await button(page, "Submit as camera_cars_2").click();
    await expect(state(page)).toHaveText("finished");
    await expect(operator(page, "aggregate")).toHaveCount(1);
    const answerOf = (name) => sites.call(`/v1/queries/${name}/results`);
    expect(await answerOf("camera_cars_2")).toBe(await answerOf("camera_cars"));
  });

  await test.step("bind a camera, and query it by that name", async () => {
    await page.getByRole("link", { name: "Sensors" }).click();
    await tab(page, "Bindings").click();
    await page.getByRole("textbox", { name: "Stream" }).fill("road");
    await button(page, "Bind").click();
    await expect(page.getByRole("row", { name: /^road/ })).toContainText("the camera's vehicles");
    await inspect(page, "bindings");
    await button(page, "Query it").click();
    await submit(page);
    const { camera } = await sites.call("/v1/nodes/north");
    await expect(page.getByText(`${camera.vehicles} rows, in order`)).toBeVisible();
  });

  await test.step("see a node fall silent", async () => {
    await sites.stop("north", "SIGKILL");
    await page.getByRole("link", { name: "Sensors" }).click();
    await expect(page.locator(".place", { hasText: "north" })).toContainText("silent");
    await button(page, "Dark").click();
    await inspect(page, "silent-dark");
  });
});
