# Programs that are known to print their version or their help, and do no more.
# Those that load a project's own code for it, as pytest does, are left out.

node, npm, npx, pnpm, yarn, bun, deno, tsc, eslint, prettier, python, pip, uv, poetry, pipx, conda, ruff, black, mypy:
  read_only: &about { if: [--version, --help], only_options: [--version, --help], max_operands: 0 }

ruby, gem, bundle, perl, php, composer, java, javac, mvn, gradle, kotlin, dotnet, swift, rustc, cargo, rustup, rustfmt:
  read_only: *about

gcc, g++, cc, clang, clang++, make, cmake, ninja, just, mise, nvm, pyenv, rbenv, golangci-lint, staticcheck:
  read_only: *about

gh, glab, docker, podman, docker-compose, kubectl, helm, aws, gcloud, az, ansible, brew, apt, apt-get, dpkg:
  read_only: *about

bash, zsh, fish, curl, wget, sed, awk, find, tar, xargs, rsync, vim, nvim, ldd, ffmpeg, claude, codex, gemini, steerhook:
  read_only: *about

psql, mysql, sqlite, redis-cli, mongosh:
  read_only: *about

elixir, ghc, cabal, stack, ocaml, opam, scala, kotlinc, dart, flutter, julia, Rscript, nim, crystal, pod, ctest, meson:
  read_only: *about

hg, svn, jj, nix, asdf, fnm, volta, corepack, protoc, buf, clang-format, clang-tidy, gdb, lldb, pandoc, ollama, direnv:
  read_only: *about

vercel, netlify, wrangler, firebase, supabase, heroku, stripe, vault, packer, vagrant, pre-commit, pipenv, hatch, pdm:
  read_only: *about

node, npm, npx, pnpm, yarn, bun, ruby, perl, php, tsc, gcc, clang, docker, nginx, mvn, elixir, lua:
  read_only: { if: -v, only_options: [-v], max_operands: 0 }

python, pip, cargo, uv, psql, ssh, tmux:
  read_only: { if: -V, only_options: [-V], max_operands: 0 }

java, javac, ffmpeg, xcodebuild:
  options:
    -version: flag
  read_only: { if: -version, only_options: [-version], max_operands: 0 }

openssl, zig, hugo, kustomize, kind, minikube, fly, flyctl, doctl, adb, vault, packer, caddy:
  read_only: { if: version, only_options: [], max_operands: 1 }

claude:
  read_only: { if: [mcp|plugin --help], only_options: [--help], max_operands: 2 }
