import { execFileSync } from "node:child_process";
import { defineConfig } from "@playwright/test";

const chromium = process.env.CHROMIUM ?? "chromium";
const executablePath = execFileSync("which", [chromium], { encoding: "utf8" }).trim();

// The limits are far longer than anything takes, even on a busy machine.
export default defineConfig({
  testDir: "tests",
  projects: [
    // A test that passes only at its second try is reported as flaky.
    { name: "tests", testMatch: "*.spec.ts", retries: 1 },
    { name: "bench", testMatch: "*.bench.ts" },
  ],
  outputDir: "../../../build/console/failures",
  workers: 1,
  forbidOnly: true,
  reporter: "list",
  timeout: 300_000,
  expect: { timeout: 60_000 },
  use: {
    viewport: { width: 1440, height: 900 },
    actionTimeout: 60_000,
    screenshot: "only-on-failure",
    launchOptions: { executablePath, args: ["--disable-gpu", "--disable-quic"] },
  },
});
