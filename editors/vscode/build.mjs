// Bundles the extension, and writes the TextMate grammar that VS Code uses until the server has coloured a file.
// Its keywords come from the language's own grammar.

import { readFileSync, writeFileSync } from "node:fs";
import { buildSync } from "esbuild";

buildSync({
  entryPoints: ["extension.js"],
  outfile: "dist/extension.js",
  bundle: true,
  minify: true,
  platform: "node",
  external: ["vscode"],
});

const rules = readFileSync("../../grammar/rules.lark", "utf8").replace(/^\/\/.*/gm, "");
const keywords = new Set(rules.match(/(?<=")[a-z]+(?=")/g));
const patterns = [
  { name: "comment.line.number-sign", match: "#.*" },
  { name: "string.quoted.double", match: '"(?:[^"\\\\]|\\\\.)*"?' },
  { name: "constant.numeric", match: "\\b[0-9]+\\b" },
  { name: "keyword.control", match: `(?<![\\w.])(?:${[...keywords].join("|")})(?![\\w(\\[.:])` },
];
writeFileSync("dist/rules.tmLanguage.json", JSON.stringify({ scopeName: "source.shogun-rules", patterns }));
