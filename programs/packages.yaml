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
    -S, --save: flag
    -P, --save-prod: flag
    -O, --save-optional: flag
    -E, --save-exact: flag
    -a, --all: flag
    -l, --long: flag
    -q, --quiet: flag
    -v, --version: flag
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
  short_for: { test: run test, start: run start, stop: run stop, restart: run restart }
  verbs:
    exec: { aliases: [x] }
    install: { aliases: [i, in, add] }
    ci: { aliases: [clean-install] }
    uninstall: { aliases: [un, remove, rm, r, unlink] }
    update: { aliases: [u, up, upgrade] }
    run: { aliases: [run-script] }
    test: { aliases: [t, tst] }
    ls: { aliases: [list] }
    view: { aliases: [info, show, v] }
    init: { aliases: [create] }
    link: { aliases: [ln] }
    rebuild: { aliases: [rb] }
    dedupe: { aliases: [ddp] }
    explain: { aliases: [why] }
    config: { aliases: [c] }
    dist-tag: { aliases: [dist-tags] }

pnpm:
  traits: [launcher]
  options:
    -r, --recursive: flag
    -g, --global: flag
    -w, --workspace-root: flag
    -s, --silent: flag
    -D, --save-dev, --dev: flag
    -P, --save-prod, --prod: flag
    -O, --save-optional: flag
    -E, --save-exact: flag
    -L, --latest: flag
    -v, --version: flag
    -F, --filter: value
    --registry: value
    --reporter: value
    --package: value
    --depth: value
    -C, --dir: dir
  short_for: { "*": run *, test: run test, recursive: "" }
  verbs:
    install: { aliases: [i] }
    remove: { aliases: [rm, uninstall, un] }
    update: { aliases: [up, upgrade] }
    run: { aliases: [run-script] }
    test: { aliases: [t] }
    list: { aliases: [ls] }
    link: { aliases: [ln] }
    rebuild: { aliases: [rb] }
    add, audit, bin, config, create, dedupe, deploy, env, fetch, help, import, info, init, licenses, ll, login:
    outdated, pack, patch, prune, publish, root, setup, store, unlink, unpublish, version, view, why:

yarn:
  traits: [launcher]
  options:
    -s, --silent: flag
    -D, --dev: flag
    -E, --exact: flag
    -v, --version: flag
    --registry: value
    --cwd: dir
  # What follows `workspace NAME` is an ordinary command of yarn, for that package.
  short_for: { "*": run *, "workspace *, workspaces foreach, workspaces run": "" }
  verbs:
    add, audit, bin, cache, config, create, dedupe, global, help, info, init, install, licenses, link, list, login:
    npm, outdated, pack, publish, remove, set, unlink, up, upgrade, version, why, workspace:
    workspaces:
      options:
        --from: value
        --include: value
        --exclude: value
        -j, --jobs: value

bun:
  language: javascript
  traits: [launcher]
  options:
    -b, --bun: flag
    --silent: flag
    --registry: value
    -F, --filter: value
    -e, --eval: source
    -p, --print: source
    -v, --version: flag
    --cwd: dir
  short_for: { "*": run * }
  verbs:
    install: { aliases: [i] }
    add: { aliases: [a] }
    exec: { operands: [script] }
    remove: { aliases: [rm] }
    install, add, remove:
      options:
        -d, -D, --dev: flag
        -E, --exact: flag
        -g, --global: flag
        -f, --force: flag
    test:
      options:
        -u, --update-snapshots: flag
        -t, --test-name-pattern: value
    exec: { operands: [line] }
    audit, build, create, info, init, link, outdated, patch, pm, publish, repl, unlink, update, upgrade, why:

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
        -I, --ignore-installed: flag
    list:
      options:
        -o, --outdated: flag
        -e, --editable: flag
        -l, --local: flag
    uninstall:
      options:
        -y, --yes: flag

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
    -i, --index-url: value
    -f, --find-links: value
    -U, --upgrade: flag
    -P, --upgrade-package: value
    -V, --version: flag
    --directory: dir
  verbs:
    add, pip install:
      options:
        -r, --requirements, --requirement: value
        -c, --constraints, --constraint: value
    pip install, tool install:
      options:
        -e, --editable: flag
    export, pip compile:
      options:
        -o, --output-file: write
    build:
      options:
        -o, --out-dir: value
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

poetry add, poetry remove, poetry install:
  options:
    -G, --group: value
    -D, --dev: flag
    -E, --extras: value
    -e, --editable: flag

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

bundle:
  verbs:
    exec: { aliases: [e] }
    install: { aliases: [i] }

composer:
  short_for: { "*": run-script * }
  verbs:
    install: { aliases: [i] }
    update: { aliases: [u, upgrade] }
    require: { aliases: [r] }
    remove: { aliases: [rm, uninstall] }
    run-script: { aliases: [run] }
    dump-autoload: { aliases: [dumpautoload] }
    audit, config, create-project, global, init, outdated, search, show, validate:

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
    --example: value
    --profile: value
    --workspace, --all: flag
    -j, --jobs: value
    -C: dir
  verbs:
    build: { aliases: [b] }
    check: { aliases: [c] }
    test: { aliases: [t] }
    run: { aliases: [r] }
    doc: { aliases: [d] }
    remove: { aliases: [rm] }
    build, check, test, run, doc, clippy, clean:
      options:
        -r, --release: flag
    add, remove, update, install, publish, clean:
      options:
        -n, --dry-run: flag
    install:
      options:
        -f, --force: flag
    tree:
      options:
        -e, --edges: value
        -i, --invert: joined
        -d, --duplicates: flag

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
    -skip: value
    -bench: value
    -parallel: value
    -p: value
    -mod: value
    -ldflags: value
    -gcflags: value
    -coverpkg: value
    -covermode: value
    -coverprofile: write
    -o: write

make:
  aliases: [gmake]
  traits: [abbreviates, goals]
  options:
    -f, --file, --makefile: value
    -C, --directory: dir
    -I, --include-dir: value
    -j, --jobs: joined
    -n, --dry-run, --just-print, --recon: flag
    -B, --always-make: flag
    -k, --keep-going: flag
    -s, --silent, --quiet: flag
    -i, --ignore-errors: flag
    -e, --environment-overrides: flag
    -E, --eval: value
    -p, --print-data-base: flag
    -q, --question: flag
    -t, --touch: flag
    -w, --print-directory: flag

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
