// A server and its nodes, each a real process on a free loopback port, in a folder of their own.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";

export const ROOT = resolve(import.meta.dirname, "../../../..");
const BINARIES = resolve(ROOT, process.env.BINARIES ?? "target/debug");

export class Sites {
  folder = mkdtempSync(join(tmpdir(), "symbiote-console-"));
  url = "";
  running = new Map();

  async serve(...flags) {
    const listen = this.url ? new URL(this.url).host : "127.0.0.1:0";
    this.url = await this.start("server", "serve", "--listen", listen, ...flags);
  }

  /** Its camera is a synthetic scene. */
  async node(name, seed, ...flags) {
    execFileSync(`${BINARIES}/examples/scene`, [seed, name, "24"], { cwd: this.folder });
    const own = ["--name", name, "--camera", `${name}.y4m`, "--server", this.url];
    await this.start(name, "node", ...own, ...flags);
  }

  start(name, ...words) {
    const env = { PATH: process.env.PATH };
    const child = spawn(`${BINARIES}/symbiote`, words, { cwd: this.folder, env });
    this.running.set(name, child);
    return new Promise((listening, failed) => {
      const log = [];
      createInterface(child.stderr).on("line", (line) => {
        log.push(line);
        if (line.includes('"listening"')) listening(JSON.parse(line).url);
      });
      child.on("error", failed).on("close", () => failed(new Error(log.join("\n"))));
    });
  }

  async stop(name, signal = "SIGTERM") {
    const child = this.running.get(name);
    this.running.delete(name);
    if (child.kill(signal)) await once(child, "exit");
  }

  async close() {
    for (const name of [...this.running.keys()]) await this.stop(name, "SIGKILL");
    rmSync(this.folder, { recursive: true });
  }

  /** Gets a route, or posts to it. */
  async call(path, body) {
    const reply = await fetch(this.url + path, { method: body ? "POST" : "GET", body });
    const text = await reply.text();
    if (!reply.ok) throw new Error(`${path}: ${text}`);
    return path.includes("/results") ? text : JSON.parse(text);
  }

  submit(name, sql) {
    return this.call(`/v1/queries?name=${name}`, sql);
  }

  push(stream, rows) {
    return this.call(`/v1/streams/${stream}/rows`, rows);
  }
}
