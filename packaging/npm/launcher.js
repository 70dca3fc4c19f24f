#!/usr/bin/env node
// Starts the native program from this platform's package. Only people come this way: `steerhook install`
// registers the native program itself.
"use strict";
const { spawnSync } = require("node:child_process");
const { constants } = require("node:os");

const name = `steerhook-${process.platform}-${process.arch}`;

function fail(message) {
  console.error(`error: ${message}`);
  process.exit(1);
}

function locate() {
  if (!(name in require("../package.json").optionalDependencies)) {
    fail(`steerhook has no npm package for ${process.platform} on ${process.arch}; build it with Cargo`);
  }
  try {
    return require.resolve(`${name}/bin/steerhook${process.platform === "win32" ? ".exe" : ""}`);
  } catch {
    fail(`the package ${name} is missing; install steerhook again, with its optional dependencies`);
  }
}

const done = spawnSync(locate(), process.argv.slice(2), { stdio: "inherit" });
if (done.error) fail(`cannot start ${name}: ${done.error.message}`);
process.exit(done.status ?? 128 + constants.signals[done.signal]);
