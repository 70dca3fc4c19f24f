# The verbs of package managers and toolchains that only query.

# A file in the folder can name the program itself, a plugin or a hook for these.
pnpm, yarn, bun, cargo, bundle, composer, poetry, uv, dotnet, mvn, gradle, mise:
  traits: [configured]

npm:
  when:
    root: { prints: folder }
  read_only:
    - ls|ll|la|view|outdated|explain|why|search|root|prefix|whoami|ping|fund|query|audit
    - pkg get, dist-tag|owner|cache ls
    - { if: run, max_operands: 1 }
  not_read_only: [--logs-dir, --cache, --userconfig, --browser, --which]

pnpm:
  read_only: [list|ll|why|outdated|view|info|root|bin|audit, licenses list|ls, store path|status]
  not_read_only: [--fix, --ignore, --ignore-unfixable]

yarn:
  read_only: [list|info|why|outdated|audit, licenses|workspaces list, workspaces|npm info, cache dir]
  not_read_only: [--use-yarnrc]

npm, pnpm, yarn:
  read_only: [config get registry|prefix|cache|store-dir]
  not_read_only: [audit ** fix, --registry]

bun:
  read_only: [outdated, pm ls|bin]

pip:
  read_only: [list|show|freeze|check|inspect|search|help, index versions, cache dir|info|list]
  not_read_only: [--log-file, --local-log, --python, --index-url, --extra-index-url, --requirement]

# It looks for a module in the current folder first. A module after `-m` is judged as a command.
python:
  traits: [configured]
  read_only:
    - { if: -c, only_options: [-c, -u], check: python }
    - -m pip|json.tool

json.tool:
  read_only: true

uv:
  read_only:
    - pip list|show|freeze|check|tree, python list|find|dir, tool list|dir, cache dir, self version, help
    - { if: version, only_options: [--short], max_operands: 1 }
  not_read_only: [--python, --index, --index-url, --cache-dir]

poetry:
  read_only: [show|check, env info|list, { if: version, max_operands: 1 }]

pipx:
  read_only: [list]

conda:
  read_only: [list|info|search, env list]
  not_read_only: [--unsafe-channels, -a, --all]

# Without `--locked`, resolving the dependencies writes the lock file.
cargo:
  read_only:
    - search|version|pkgid|locate-project|verify-project|read-manifest
    - { if: [fmt --check|--version], only_options: [--check, --version, --all, -p], max_operands: 1 }
    - metadata --no-deps, tree|metadata --locked|--frozen
    - { if: --list, max_operands: 0 }
  not_read_only: [--config, --index, -Z, --manifest-path *..*|/*]

rustup:
  read_only: [show|which|check, toolchain|target|component|override list, { if: default, max_operands: 1 }]

rustc:
  options:
    --print: value
  read_only: { only_options: [-v, -V, --version, --verbose, --print], max_operands: 0, unless: ["--print *=*"] }

go:
  verbs:
    list, vet: { traits: [configured] }
  when:
    env GOPATH|GOMODCACHE|GOROOT, list -m -f=*.Dir*: { prints: folder }
  read_only:
    - if: [version|list|doc|help|vet, mod graph|why|verify]
      only_options: [-m, -json, -f, -deps, -all, -versions, -u, -e, -test, -short, -src, -c, -tags]
    - { if: env, only_options: [-json] }

gem:
  when:
    contents|which: { prints: names }
  read_only: [list|search|info|contents|which|dependency|outdated|specification, env|environment home|gemdir|gempath|path|version]
  not_read_only: [--config-file]

bundle:
  when:
    show *, info --path: { prints: folder }
  read_only: [list|show|info|outdated|version|platform]
  not_read_only: [--install, --outdated]

composer:
  read_only: [show|info|outdated|why|why-not|depends|licenses|validate|search]

dotnet:
  read_only:
    - sln|tool|workload list, nuget list source
    - { if: [--info, --list-sdks, --list-runtimes], max_operands: 0 }

mise:
  read_only: [ls|list|current|which|where|version|outdated, tasks ls|info|deps, { if: tasks, max_operands: 1 }]

brew:
  when:
    --prefix, --cellar: { prints: folder }
  options:
    --prefix: flag
    --cellar: flag
    --repository: flag
  read_only:
    - list|ls|info|abv|search|outdated|deps|uses|leaves|desc|config|doctor|missing|options|cat|log|formulae|casks
    - commands|tap-info|help, services list|info
    - { if: tap|services, only_options: [], max_operands: 1 }
    - { if: [--prefix, --cellar, --repository], only_options: [--prefix, --cellar, --repository], max_operands: 1,
        check: options_first }
  not_read_only: [--github, --eval-all]

apt, apt-cache:
  read_only: [list|show|showpkg|showsrc|search|policy|depends|rdepends|madison|pkgnames|stats]
  not_read_only: [--option, --config-file, -p, -s, --pkg-cache, --src-cache]

dpkg, dpkg-query:
  read_only:
    only_options: [-l, -L, -s, -S, -W, -f, --list, --listfiles, --status, --search, --show, --showformat,
      --get-selections, --print-architecture]

rpm:
  read_only:
    if: -q
    only_options: [-q, -a, -i, -l, -f, -R, -c, -d, --last, --requires, --provides, --changelog]
    unless: ["** *%*"]

pacman:
  read_only:
    - { if: -Q, only_options: [-Q, -i, -l, -s, -o, -e, -q, -d, -t, -m, -n, -u] }
    - { if: [-Ss, -Si], only_options: [-S, -s, -i] }

apk:
  read_only: [info|list|search|policy]
  not_read_only: [-U, --update-cache]

pyenv, rbenv:
  read_only: [versions|version|which|prefix|root]

nvm, fnm:
  read_only: [ls|list|current|which|ls-remote]

asdf:
  traits: [configured]
  read_only: [current|where|which|version, plugin list, { if: list, only_options: [] }]

sdk, volta, ghcup:
  read_only: { if: current|list|version|which, only_options: [] }

dnf, yum, zypper:
  read_only: { if: list|info|search|repolist|provides, only_options: [-q, --installed, --available] }

snap, flatpak, winget, choco, scoop, port:
  read_only: { if: list|info|search|installed, only_options: [--all, --app, --id] }

ollama:
  read_only: { if: list|ls|ps|show, only_options: [] }
