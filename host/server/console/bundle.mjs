// Writes dist/, which is committed so that building Symbiote needs no Node.js.
// With --check it writes nothing, and fails if dist/ is not what the source gives.

import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename } from "node:path";
import { build } from "esbuild";

const { outputFiles, metafile } = await build({
  entryPoints: { console: "src/main.tsx" },
  outdir: "dist",
  bundle: true,
  minify: true,
  format: "esm",
  target: "es2023",
  loader: { ".sql": "text" },
  legalComments: "none",
  banner: { js: "/* Built from src/ by `make console`. Its libraries are in licences.txt. */" },
  metafile: true,
  write: false,
});

/** @param {string} folder */
function licence(folder) {
  const { name, version } = JSON.parse(readFileSync(`${folder}/package.json`, "utf8"));
  const file = readdirSync(folder).find((it) => /^licen[cs]e/i.test(it));
  if (!file) throw new Error(`${name} has no licence file`);
  return `== ${name} ${version}\n\n${readFileSync(`${folder}/${file}`, "utf8").trim()}\n`;
}

const folders = Object.keys(metafile.inputs).flatMap(
  (path) => path.match(/^.*node_modules\/(?:@[^/]+\/)?[^/]+/) ?? [],
);
const files = new Map(outputFiles.map(({ path, text }) => [`dist/${basename(path)}`, text]));
files.set("dist/licences.txt", [...new Set(folders)].sort().map(licence).join("\n"));

for (const [path, text] of files) {
  if (!process.argv.includes("--check")) {
    mkdirSync("dist", { recursive: true });
    writeFileSync(path, text);
  } else if (!existsSync(path) || readFileSync(path, "utf8") !== text) {
    console.error(`error: ${path} is out of date\n  help: run \`make console\`, and commit it`);
    process.exitCode = 1;
  }
}
