#!/usr/bin/env node
// Makes the npm packages, as tarballs in FOLDER: `steerhook`, and one for each program that is given.
//
// Usage: packaging/npm/pack.js FOLDER PLATFORM=PROGRAM…     as in: dist linux-x64=target/release/steerhook
"use strict";
const { execFileSync } = require("node:child_process");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");

const PLATFORMS = ["darwin-arm64", "darwin-x64", "linux-arm64", "linux-x64", "win32-arm64", "win32-x64"];
const root = path.join(__dirname, "..", "..");

const [folder, ...builds] = process.argv.slice(2);
const programs = builds.map((build) => build.split(/=(.*)/s, 2));
if (programs.length === 0 || programs.some(([platform, program]) => !PLATFORMS.includes(platform) || !program)) {
  console.error(`usage: pack.js FOLDER PLATFORM=PROGRAM…, where PLATFORM is one of ${PLATFORMS.join(", ")}`);
  process.exit(2);
}

const cargo = fs.readFileSync(path.join(root, "Cargo.toml"), "utf8");
const field = (key) => cargo.match(new RegExp(`^${key} = "(.*)"`, "m"))[1];
const common = { version: field("version"), description: field("description"), license: field("license") };

/** Packs a package whose one command is `source`, under the name `file`. */
function pack(manifest, source, file) {
  const stage = fs.mkdtempSync(path.join(os.tmpdir(), "steerhook-npm-"));
  try {
    fs.mkdirSync(path.join(stage, "bin"));
    fs.copyFileSync(source, path.join(stage, "bin", file));
    fs.chmodSync(path.join(stage, "bin", file), 0o755);
    for (const name of ["README.md", "LICENSE-APACHE", "LICENSE-MIT"]) {
      fs.copyFileSync(path.join(root, name), path.join(stage, name));
    }
    const whole = { ...manifest, ...common, bin: { steerhook: `bin/${file}` } };
    fs.writeFileSync(path.join(stage, "package.json"), `${JSON.stringify(whole, null, 2)}\n`);
    execFileSync("npm", ["pack", "--silent", "--pack-destination", path.resolve(folder)], { cwd: stage, stdio: "inherit" });
  } finally {
    fs.rmSync(stage, { recursive: true });
  }
}

fs.mkdirSync(folder, { recursive: true });
for (const [platform, program] of programs) {
  const [system, processor] = platform.split("-");
  const manifest = { name: `steerhook-${platform}`, os: [system], cpu: [processor], preferUnplugged: true };
  pack(manifest, program, system === "win32" ? "steerhook.exe" : "steerhook");
}
const optionalDependencies = Object.fromEntries(PLATFORMS.map((platform) => [`steerhook-${platform}`, common.version]));
pack({ name: "steerhook", engines: { node: ">=18" }, optionalDependencies }, path.join(__dirname, "launcher.js"), "steerhook.js");
