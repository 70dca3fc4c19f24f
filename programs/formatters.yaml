# Formatters and linters that fix files in place.

prettier:
  operands: [read...]
  prints: content
  in_folders: { ignore_file: .prettierignore }
  options:
    -w, --write: flag
    -c, --check: flag
    -l, --list-different: flag
    --config: value
    --ignore-path: value
    --parser: value
  when:
    -c, -l: { prints: names }
    -w: { operands: [edit...], prints: names }

black:
  operands: [edit...]
  in_folders: { names: ["*.py", "*.pyi"] }
  options:
    -l, --line-length: value
    -t, --target-version: value
    --config: value
    --exclude: value
  when:
    --check, --diff: { traits: [dry_run] }
