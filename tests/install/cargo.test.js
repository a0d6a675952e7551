// `cargo install` from outside the checkout. The one from git takes what is committed.
// INSTALL_FLAGS=--debug builds faster, and CARGO_TARGET_DIR keeps the build for the next time.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { example, root } from "../browser/harness.js";

const folder = mkdtempSync(path.join(tmpdir(), "statewalk-"));
after(() => rmSync(folder, { recursive: true }));

const SOURCES = { path: ["--path", path.join(root, "core/cli")], git: ["--git", pathToFileURL(root).href, "statewalk"] };

for (const [name, source] of Object.entries(SOURCES)) {
  test(`cargo install --${name} gives a command that checks the Spacecraft`, () => {
    const prefix = path.join(folder, name);
    const words = ["install", "--locked", "--root", prefix, ...source, ...(process.env.INSTALL_FLAGS?.split(" ") ?? [])];
    execFileSync("cargo", words, { cwd: folder, env: { CARGO_TARGET_DIR: path.join(folder, "target"), ...process.env }, stdio: "inherit" });
    const { stdout, status } = spawnSync(path.join(prefix, "bin/statewalk"), ["check", example("spacecraft.json"), "--json"], { cwd: folder });
    assert.deepEqual([JSON.parse(stdout).results[0].verdict, status], ["violated", 1]);
  });
}
