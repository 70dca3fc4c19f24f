# What a file is for, going by its name. These decide the field `file_kind`, on which the `tests` pack is built.
# `tests` in config.yaml adds to them and makes exceptions.

# Tests
# -----

# Names, as they are spelt.
tests: ["test_*.py", tests.py, "*_test.*", "*_spec.*", "*.test.*", "*.spec.*", "*.cy.*", "*Test.*", "*Tests.*", "*Spec.*",
  "*.feature", "*.bats"]
# With such an ending, it is only what a test reads.
test_data: ["*.snap", "*.json", "*.yml", "*.yaml", "*.toml", "*.md", "*.txt", "*.log"]
# Whole paths in lower case, of files that may hold tests.
near_tests: ["*test*", "*spec*", "*e2e*", "*.cy.*"]
# These languages keep tests in the source.
source_with_tests: ["*.rs", "*.zig"]

# Settings
# --------
# Names in lower case, without a leading dot.

# Of a linter or a type checker.
checker_settings: ["tsconfig*.json", "jsconfig*.json", biome.json, biome.jsonc, mypy.ini, ruff.toml, clippy.toml,
  pyrightconfig.json, flake8, pylintrc, "golangci.*", "rubocop.*", "rubocop_todo.*", "swiftlint.*", "detekt.*",
  "analysis_options.*", "phpstan*.neon", "phpstan*.neon.dist", clang-tidy, eslintignore, "eslintrc*", "eslint.*",
  oxlintignore, "oxlintrc*", "oxlint.*", stylelintignore, "stylelintrc*", "stylelint.*", markdownlintignore,
  "markdownlintrc*", "markdownlint.*"]
# Of a test runner, or of several tools with checkers among them.
shared_settings: [package.json, pyproject.toml, cargo.toml, setup.cfg, tox.ini, "next.config.*", "*.csproj",
  directory.build.props, "jest.config.*", "vitest.config.*", "vite.config.*", "playwright.config.*", pytest.ini]
# No tool reads its settings from a file with another extension, such as `.eslintrc.json.bak`.
settings_extensions: [json, jsonc, json5, js, cjs, mjs, ts, cts, mts, yml, yaml, toml, ini, cfg, neon, dist, csproj, props]
