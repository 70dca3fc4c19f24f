# Package managers and build tools.

npx, pnpx, bunx, npm exec, bun x:
  operands: [command]
  options:
    -p, --package: value
    -c, --call: script
    -y, --yes: flag
    -w, --workspace: value

npm:
  traits: [abbreviates]
  options:
    -g, --global: flag
    -f, --force: flag
    -s, --silent: flag
    -y, --yes: flag
    -D, --save-dev: flag
    -w, --workspace: value
    --workspaces, -ws: flag
    --registry: value
    --tag: value
    --access: value
    --loglevel: value
    --userconfig: value
    --cache: value
    --omit: value
    --include: value
    --otp: value
    --depth: value
    -m, --message: text
    -C, --prefix: dir
  verbs:
    exec: { aliases: [x] }
    install: { aliases: [i, add] }
    uninstall: { aliases: [un, remove, rm, r] }
    update: { aliases: [up, upgrade] }
    run: { aliases: [run-script] }
    test: { aliases: [t] }
    ls: { aliases: [list] }
    view: { aliases: [info, show, v] }

pnpm:
  traits: [launcher]
  options:
    -r, --recursive: flag
    -g, --global: flag
    -w, --workspace-root: flag
    -s, --silent: flag
    -D, --save-dev: flag
    -F, --filter: value
    --registry: value
    --reporter: value
    --package: value
    --depth: value
    -C, --dir: dir
  verbs:
    install: { aliases: [i] }
    remove: { aliases: [rm, uninstall, un] }
    update: { aliases: [up, upgrade] }
    run: { aliases: [run-script] }
    test: { aliases: [t] }
    list: { aliases: [ls] }

yarn:
  traits: [launcher]
  options:
    -s, --silent: flag
    -D, --dev: flag
    --registry: value
    --cwd: dir

bun:
  traits: [launcher]
  options:
    -b, --bun: flag
    --silent: flag
    --registry: value
    -F, --filter: value
    -e, --eval: source
    -p, --print: source
    --cwd: dir
  verbs:
    install: { aliases: [i] }

yarn run, bun run:
  traits: [launcher]

pnpm exec, pnpm dlx, yarn dlx, yarn exec:
  operands: [command]
  options:
    -p, --package: value
    -c, --shell-mode: flag
  when:
    -c: { operands: [script] }

rimraf, del-cli, shx, cross-env, tsx, ts-node, prettier, eslint, biome, stylelint, oxlint, dprint, tsc, vitest, jest, playwright, prisma, drizzle-kit, knex, sequelize, sequelize-cli, typeorm, mikro-orm, supabase, wrangler, vercel, netlify, firebase, cdk, cdktf, sst, serverless, sls, amplify, convex, eas, kill-port, fkill:
  traits: [package_tool]

corepack:
  operands: [command]
  verbs:
    enable, disable, install, prepare, use, up, pack, cache:

shx:
  operands: [command]

pip:
  traits: [versioned, abbreviates]
  operands: [verb]
  options:
    -q, --quiet: flag
    -v, --verbose: flag
    -V, --version: flag
    --isolated: flag
    --no-cache-dir: flag
    --no-input: flag
    --disable-pip-version-check: flag
    --require-virtualenv: flag
    --no-color: flag
    --python: value
    --log: append
    --proxy: value
    --retries: value
    --timeout: value
    --trusted-host: value
    --cert: value
    --cache-dir: value
    -i, --index-url: value
    --extra-index-url: value
    -r, --requirement: value
  verbs:
    install:
      options:
        -U, --upgrade: flag
        -e, --editable: value
        -c, --constraint: value
        -t, --target: value
        -f, --find-links: value
    uninstall:
      options:
        -y, --yes: flag

pytest:
  options:
    -x, --exitfirst: flag
    -v, --verbose: flag
    -q, --quiet: flag
    -k: value
    -m: value
    -p: value
    -n, --numprocesses: value
    --lf, --last-failed: flag

json.tool:
  operands: [read, write]
  prints: content
  options:
    --indent: value

uv:
  options:
    -q, --quiet: flag
    -v, --verbose: flag
    -n, --no-cache: flag
    --offline: flag
    --project: value
    --config-file: value
    --cache-dir: value
    --color: value
    -p, --python: value
    -w, --with: value
    --with-editable: value
    --with-requirements: value
    --from: value
    --index: value
    --index-url: value
    --directory: dir
  verbs:
    run:
      operands: [command]
      options:
        --extra: value
        --group: value
        --only-group: value
        --no-group: value
        --package: value
        --env-file: value

uvx, uv tool run, pipx run:
  operands: [command]
  options:
    --from: value
    -w, --with: value
    --spec: value
    -p, --python: value
    --index: value
    --index-url: value

poetry, pipenv, pdm, hatch, rye, volta, devbox:
  options:
    -C, --directory: dir
  verbs:
    run:
      operands: [command]
      options:
        --node: value

pixi:
  verbs:
    run:
      operands: [command]
      options:
        -e, --environment: value
        --manifest-path: value

bundle, rbenv, pyenv, asdf, stack, cabal, opam, composer:
  verbs:
    exec: { operands: [command] }

conda, mamba, micromamba:
  options:
    -n, --name: value
    -p, --prefix: value
    -c, --channel: value
    -y, --yes: flag
  verbs:
    run:
      operands: [command]
      options:
        --cwd: dir

rustup:
  verbs:
    run: { operands: [value, command] }

cargo:
  options:
    "+": flag
    -q, --quiet: flag
    -v, --verbose: flag
    -V, --version: flag
    --locked: flag
    --offline: flag
    --frozen: flag
    -Z: value
    --config: value
    --color: value
    -p, --package: value
    --manifest-path: value
    -F, --features: value
    --target: value
    --bin: value
    --test: value
    -j, --jobs: value
    -C: dir
  verbs:
    build: { aliases: [b] }
    check: { aliases: [c] }
    test: { aliases: [t] }
    run: { aliases: [r] }

go:
  traits: [single_dash]
  operands: [verb]
  options:
    -C: dir
    -run: value
    -tags: value
    -f: value
    -count: value
    -timeout: value
    -o: write

make:
  aliases: [gmake]
  traits: [abbreviates]
  options:
    -f, --file, --makefile: value
    -C, --directory: dir
    -I, --include-dir: value
    -j, --jobs: joined
    -n, --dry-run, --just-print, --recon: flag
    -B, --always-make: flag
    -k, --keep-going: flag
    -s, --silent, --quiet: flag

ninja:
  options:
    -f: value
    -j: value
    -C: dir

apt, apt-get, apt-cache:
  operands: [verb]
  options:
    -y, --yes, --assume-yes: flag
    -q, --quiet: flag
    -o, --option: value
    -c, --config-file: value
    -t, --target-release: value

brew, gem, dotnet, dnf, yum, apk, nvm:
  operands: [verb]
