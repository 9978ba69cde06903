// usage: node bundle.js DIR
// Bundles the page into DIR, with the packages that are installed there. It also writes their
// licences, and for ninja the list of what it has read.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

const out = process.argv[2] ?? ".";
const modules = resolve(out, "node_modules");
/** @type {(name: "esbuild") => typeof import("esbuild")} */
const load = createRequire(resolve(out, "package.json"));
/** @param {string} path */
const source = (path) => fileURLToPath(new URL(path, import.meta.url));

const { metafile } = await load("esbuild").build({
  entryPoints: ["main.tsx", "diff/colourer.ts", "style/main.css"].map((path) => source(`src/${path}`)),
  entryNames: "[name]",
  outdir: out,
  nodePaths: [modules],
  bundle: true,
  minify: true,
  metafile: true,
  target: "es2022",
  legalComments: "none",
  logLevel: "warning",
});

const inputs = Object.keys(metafile.inputs);
const packages = new Set(inputs.flatMap((path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []));
const licences = [...packages].sort().map((folder) => {
  const file = readdirSync(folder).find((name) => /^licen[cs]e/i.test(name));
  if (!file) throw new Error(`${folder} has no licence`);
  return `${folder.replace(/^.*node_modules\//, "")}\n\n${readFileSync(join(folder, file), "utf8")}`;
});
writeFileSync(join(out, "page-licences.txt"), licences.join(`\n${"-".repeat(80)}\n`));
const needs = [join(out, "main.js:"), ...inputs].map((path) => path.replaceAll(" ", "\\ "));
writeFileSync(join(out, "page.d"), `${needs.join(" ")}\n`);
