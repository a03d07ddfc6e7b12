// How promptly the page answers while a query emits 100,000 rows/s. It prints, and judges nothing.

import { setTimeout as sleep } from "node:timers/promises";
import { expect, inspect, operator, rows, test } from "./fixtures";

const ROWS_A_SECOND = Number(process.env.RATE ?? 100_000);
const SECONDS = 60;
const PUSHES_A_SECOND = 20;

const SQL = `CREATE TABLE t (at TIMESTAMP, n BIGINT, plate VARCHAR, lane INT, speed INT)
  WITH ('connector' = 'stream'); SELECT * FROM t WHERE speed > 0`;

async function flood(sites) {
  const [start, length] = [Date.now(), ROWS_A_SECOND / PUSHES_A_SECOND];
  for (let push = 0; push < SECONDS * PUSHES_A_SECOND; push++) {
    await sleep(start + (push * 1000) / PUSHES_A_SECOND - Date.now());
    const at = new Date().toISOString();
    const row = (_, n) => `${at},${push * length + n},AB-${n}-C,${n % 3},${40 + ((n * 7) % 90)}\n`;
    await sites.push("t", `at,n,plate,lane,speed\n${Array.from({ length }, row).join("")}`);
  }
  return (SECONDS * ROWS_A_SECOND) / ((Date.now() - start) / 1000);
}

/** Runs in the page. It notes the time between frames, and from each click to the next frame. */
function watch() {
  window.times = { frames: [], clicks: [] };
  const frame = (last) => (now) => {
    if (last) window.times.frames.push(now - last);
    requestAnimationFrame(frame(now));
  };
  requestAnimationFrame(frame());
  addEventListener("click", ({ timeStamp }) => {
    const note = () => window.times.clicks.push(performance.now() - timeStamp);
    requestAnimationFrame(() => setTimeout(note));
  });
}

function spread(times) {
  const sorted = times.toSorted((a, b) => a - b);
  const at = (share) => `${sorted[Math.ceil(sorted.length * share) - 1].toFixed(0)} ms`;
  return `median ${at(0.5)}, p99 ${at(0.99)}, worst ${at(1)}, of ${times.length}`;
}

test("a flood of results", async ({ page, sites }) => {
  await sites.serve();
  await sites.submit("q", SQL);
  await page.goto(`${sites.url}/#/queries/q`);
  await expect(page.getByText("No rows yet")).toBeVisible();
  await page.evaluate(watch);
  const flooding = flood(sites);
  const ages = [];
  while (!(await Promise.race([flooding, sleep(500)]))) {
    await operator(page, "filter").click();
    const newest = rows(page).first().locator("td").first();
    ages.push(await newest.evaluate((cell) => Date.now() - Date.parse(cell.textContent)));
  }
  const { frames, clicks } = await page.evaluate(() => window.times);
  const tools = await page.context().newCDPSession(page);
  await tools.send("HeapProfiler.collectGarbage");
  const { usedSize } = await tools.send("Runtime.getHeapUsage");
  await inspect(page, "flood");
  console.log(`Measured over ${SECONDS} s, at ${Math.round(await flooding)} rows/s:
    a click, until the next frame   ${spread(clicks)}
    between frames                  ${spread(frames)}
    the age of the newest row shown ${spread(ages)}
    the page's heap at the end      ${(usedSize / 1e6).toFixed(1)} MB`);
});
