# Linters and formatters that run none of the code that they check, and load no code from their settings.
# Those whose settings are a program, such as eslint's and prettier's, are left out.

# Its settings can load a plugin, or turn on fixing.
golangci-lint:
  traits: [configured]
  operands: [verb]
  read_only: [linters|version]
  verbs:
    run:
      read_only:
        only_options: [-v, -E, -D, -n, --enable, --disable, --enable-only, --timeout, --new, --new-from-rev, --build-tags,
          --max-issues-per-linter, --max-same-issues, --color, --no-config, --default]
      settings:
        files: [.golangci.yml, .golangci.yaml, .golangci.toml, .golangci.json]
        risky: [" fix:", "fix =", '"fix"', custom, formats]

gofmt:
  read_only: { only_options: [-l, -d, -s, -e] }

ruff:
  read_only: [version|rule|linter]
  verbs:
    check:
      traits: [configured]
      prints: content
      read_only:
        only_options: [-q, --quiet, --select, --extend-select, --ignore, --exclude, --output-format, --statistics,
          --target-version, --line-length, --no-cache, --no-fix, --diff]
      settings:
        files: [pyproject.toml, ruff.toml, .ruff.toml, .config/ruff/ruff.toml]
        risky: ["fix = true", "fix=true", "fix  ", fix-only, "extend =", "extend="]

black, isort, ruff format:
  when:
    --check, --check-only, --diff: { prints: content }
  read_only:
    if: [--check, --check-only, --diff]
    only_options: [-q, --quiet, --check, --check-only, --diff, -l, -t, --profile, --exclude, --extend-exclude, --no-cache]

rustfmt:
  read_only: { if: --check, only_options: [--check, --edition] }

shfmt:
  read_only: { only_options: [-d, -l, -s, -i, -ci, -ln] }

hadolint, yamllint, actionlint:
  operands: [read...]
  prints: content
  options:
    -f, --format: value
  read_only: { only_options: [-s, -f, --strict, --no-color, --no-warnings] }

# These only parse the file, and show a line that is wrong.
ruby:
  when:
    -c: { operands: [read], prints: content }
  read_only: { if: -c *, only_options: [-c, -w], max_operands: 1 }

node:
  options:
    -c, --check: flag
  when:
    -c: { operands: [read], prints: content }
  read_only: { if: -c *, only_options: [-c], max_operands: 1 }

php:
  options:
    -l, --syntax-check: flag
  when:
    -l: { operands: [read], prints: content }
  read_only:
    - { if: -l *, only_options: [-l], max_operands: 1 }
    - { if: [-m, --ini], only_options: [-m, --ini], max_operands: 0 }
