# Git. Its verbs that only read are in read-only/git.yaml.

git:
  traits: [options_before_verb, abbreviates]
  options:
    -C: dir
    -c: value
    --git-dir: value
    --work-tree: value
    --namespace: value
    --config-env: value
    --super-prefix: value
    --attr-source: value
    -P, --no-pager: flag
    -p, --paginate: flag
    --no-optional-locks: flag
    --literal-pathspecs: flag
    --no-replace-objects: flag
    --bare: flag
  verbs:
    add:
      aliases: [stage]
      options:
        -n, --dry-run: flag
        -v, --verbose: flag
        -i, --interactive: flag
        -p, --patch: flag
        -e, --edit: flag
        -f, --force: flag
        -u, --update: flag
        --renormalize: flag
        -N, --intent-to-add: flag
        -A, --all: flag
        --ignore-removal: flag
        --refresh: flag
        --ignore-errors: flag
        --ignore-missing: flag
        --sparse: flag
        --chmod: value
        --pathspec-from-file: value
        --pathspec-file-nul: flag
    commit:
      options:
        -q, --quiet: flag
        -v, --verbose: flag
        -F, --file: read
        --author: value
        --date: value
        -m, --message: text
        -c, --reedit-message: value
        -C, --reuse-message: value
        --fixup: value
        --squash: value
        --reset-author: flag
        --trailer: text
        -s, --signoff: flag
        -t, --template: value
        -e, --edit: flag
        --cleanup: value
        --status: flag
        -S, --gpg-sign: joined
        -a, --all: flag
        -i, --include: flag
        --interactive: flag
        -p, --patch: flag
        -o, --only: flag
        -n, --no-verify: flag
        --verify: flag
        --dry-run: flag
        --short: flag
        --branch: flag
        --ahead-behind: flag
        --porcelain: flag
        --long: flag
        -z, --null: flag
        --amend: flag
        --no-post-rewrite: flag
        --post-rewrite: flag
        -u, --untracked-files: joined
        --pathspec-from-file: value
        --pathspec-file-nul: flag
    tag:
      options:
        -l, --list: flag
        -n: joined
        -d, --delete: flag
        -v, --verify: flag
        -a, --annotate: flag
        -m, --message: text
        -F, --file: read
        --trailer: value
        -e, --edit: flag
        -s, --sign: flag
        --cleanup: value
        -u, --local-user: value
        -f, --force: flag
        --create-reflog: flag
        --column: joined
        --contains: value
        --no-contains: value
        --merged: value
        --no-merged: value
        --omit-empty: flag
        --sort: value
        --points-at: value
        --format: text
        --color: joined
        -i, --ignore-case: flag
    merge:
      options:
        -n: flag
        -e, --edit: flag
        --cleanup: value
        --ff: flag
        -s, --strategy: value
        -X, --strategy-option: value
        -m, --message: text
        -F, --file: read
        --into-name: value
        -v, --verbose: flag
        -q, --quiet: flag
        -S, --gpg-sign: joined
        --verify: flag
    cherry-pick, revert:
      options:
        -n, --no-commit: flag
        -e, --edit: flag
        -s, --signoff: flag
        -m, --mainline: value
        -X, --strategy-option: value
    remote remove: { aliases: [rm] }
    init, clone, gc:
      options:
        -q, --quiet: flag
    notes:
      options:
        -m, --message: text
        -F, --file: read
    stash:
      options:
        -m, --message: text
        --format: text
        -u, --include-untracked: flag
        -a, --all: flag
        -k, --keep-index: flag
        -p, --patch: flag
        -q, --quiet: flag
    log, show, shortlog, reflog, rev-list, whatchanged:
      traits: [not abbreviates]
      options:
        -n, --max-count: value
        --skip: value
        --since, --after: value
        --until, --before: value
        -L: value
        -S: text
        -G: text
        --grep: text
        --author: text
        --committer: text
        --output: write
        -p, --patch: flag
        -U, --unified: joined
    diff:
      traits: [not abbreviates]
      options:
        -S: text
        -G: text
        --output: write
        --cached, --staged: flag
        -p, --patch: flag
        -s, --no-patch: flag
        -w, --ignore-all-space: flag
        -b, --ignore-space-change: flag
        -W, --function-context: flag
        -M, --find-renames: joined
        -U, --unified: joined
    grep:
      operands: [pattern]
      prints: matches
      options:
        --cached: flag
        --no-index: flag
        --index: flag
        --untracked: flag
        --exclude-standard: flag
        --recurse-submodules: flag
        -v, --invert-match: flag
        -i, --ignore-case: flag
        -w, --word-regexp: flag
        -a, --text: flag
        -I: flag
        --textconv: flag
        -r, --recursive: flag
        --max-depth: value
        -E, --extended-regexp: flag
        -G, --basic-regexp: flag
        -F, --fixed-strings: flag
        -P, --perl-regexp: flag
        -n, --line-number: flag
        --column: flag
        -h: flag
        -H: flag
        --full-name: flag
        -l, --files-with-matches: flag
        --name-only: flag
        -L, --files-without-match: flag
        -z, --null: flag
        -o, --only-matching: flag
        -c, --count: flag
        --color: joined
        --break: flag
        --heading: flag
        -C, --context: value
        -B, --before-context: value
        -A, --after-context: value
        --threads: value
        -p, --show-function: flag
        -W, --function-context: flag
        -f: patterns
        -e: pattern
        --and: flag
        --or: flag
        --not: flag
        -q, --quiet: flag
        --all-match: flag
        -O, --open-files-in-pager: joined
        --ext-grep: flag
        -m, --max-count: value
      when:
        -c: { prints: summary }
        -l, -L, --name-only: { prints: names }
        -q: { prints: nothing }
    archive:
      options:
        -o, --output: write
        --format: value
        --prefix: value
        --remote: value
    status:
      options:
        -s, --short: flag
        -b, --branch: flag
        -v, --verbose: flag
        -u, --untracked-files: joined
    push:
      options:
        -v, --verbose: flag
        -q, --quiet: flag
        --repo: value
        --all: flag
        --branches: flag
        --mirror: flag
        -d, --delete: flag
        --tags: flag
        -n, --dry-run: flag
        --porcelain: flag
        -f, --force: flag
        --force-with-lease: joined
        --force-if-includes: flag
        --recurse-submodules: value
        --thin: flag
        --receive-pack: value
        --exec: value
        -u, --set-upstream: flag
        --progress: flag
        --prune: flag
        --no-verify: flag
        --verify: flag
        --follow-tags: flag
        --signed: joined
        --atomic: flag
        -o, --push-option: value
        -4, --ipv4: flag
        -6, --ipv6: flag
    fetch:
      options:
        -v, --verbose: flag
        -q, --quiet: flag
        -a, --append: flag
        --upload-pack: value
        -f, --force: flag
        -m, --multiple: flag
        -t, --tags: flag
        -n: flag
        -j, --jobs: value
        -p, --prune: flag
        -P, --prune-tags: flag
        -k, --keep: flag
        -u, --update-head-ok: flag
        --depth: value
        --shallow-since: value
        --shallow-exclude: value
        --deepen: value
        --refmap: value
        -o, --server-option: value
        -4, --ipv4: flag
        -6, --ipv6: flag
        --negotiation-tip: value
        --filter: value
    pull:
      options:
        -v, --verbose: flag
        -q, --quiet: flag
        -r, --rebase: joined
        -n: flag
        --cleanup: value
        --ff: flag
        --verify: flag
        -s, --strategy: value
        -X, --strategy-option: value
        -S, --gpg-sign: joined
        --all: flag
        -a, --append: flag
        --upload-pack: value
        -f, --force: flag
        -t, --tags: flag
        -p, --prune: flag
        -j, --jobs: joined
        -k, --keep: flag
        --depth: value
        --shallow-since: value
        --shallow-exclude: value
        --deepen: value
        --refmap: value
        -o, --server-option: value
        -4, --ipv4: flag
        -6, --ipv6: flag
        --negotiation-tip: value
    checkout:
      options:
        -b: value
        -B: value
        -l: flag
        --guess: flag
        --overlay: flag
        -q, --quiet: flag
        --recurse-submodules: joined
        --progress: flag
        -m, --merge: flag
        --conflict: value
        -d, --detach: flag
        -t, --track: joined
        -f, --force: flag
        --orphan: value
        --overwrite-ignore: flag
        --ignore-other-worktrees: flag
        -2, --ours: flag
        -3, --theirs: flag
        -p, --patch: flag
        --ignore-skip-worktree-bits: flag
        --pathspec-from-file: value
        --pathspec-file-nul: flag
    switch:
      options:
        -c, --create: value
        -C, --force-create: value
        --guess: flag
        --discard-changes: flag
        -q, --quiet: flag
        --recurse-submodules: joined
        --progress: flag
        -m, --merge: flag
        --conflict: value
        -d, --detach: flag
        -t, --track: joined
        -f, --force: flag
        --orphan: value
        --overwrite-ignore: flag
        --ignore-other-worktrees: flag
    restore:
      options:
        -s, --source: value
        -S, --staged: flag
        -W, --worktree: flag
        --ignore-unmerged: flag
        --overlay: flag
        -q, --quiet: flag
        --recurse-submodules: joined
        --progress: flag
        -m, --merge: flag
        --conflict: value
        -2, --ours: flag
        -3, --theirs: flag
        -p, --patch: flag
        --ignore-skip-worktree-bits: flag
        --pathspec-from-file: value
        --pathspec-file-nul: flag
    reset:
      options:
        -q, --quiet: flag
        --no-refresh: flag
        --refresh: flag
        --mixed: flag
        --soft: flag
        --hard: flag
        --merge: flag
        --keep: flag
        --recurse-submodules: joined
        -p, --patch: flag
        -N, --intent-to-add: flag
        --pathspec-from-file: value
        --pathspec-file-nul: flag
    clean:
      options:
        -q, --quiet: flag
        -n, --dry-run: flag
        -f, --force: flag
        -i, --interactive: flag
        -d: flag
        -e, --exclude: value
        -x: flag
        -X: flag
    branch:
      options:
        -v, --verbose: flag
        -q, --quiet: flag
        -t, --track: joined
        -u, --set-upstream-to: value
        --unset-upstream: flag
        --color: joined
        -r, --remotes: flag
        --contains: value
        --no-contains: value
        --abbrev: joined
        -a, --all: flag
        -d, --delete: flag
        -D: flag
        -m, --move: flag
        -M: flag
        --omit-empty: flag
        -c, --copy: flag
        -C: flag
        -l, --list: flag
        --show-current: flag
        --create-reflog: flag
        --edit-description: flag
        -f, --force: flag
        --merged: value
        --no-merged: value
        --column: joined
        --sort: value
        --points-at: value
        -i, --ignore-case: flag
        --recurse-submodules: flag
        --format: text
    worktree:
      options:
        -b: value
        -B: value
        --reason: value
        --expire: value
        -f, --force: flag
      verbs:
        add:
          operands: [create, value]
    init:
      operands: [create]
      options:
        -b, --initial-branch: value
        --template: value
        --separate-git-dir: value
        --object-format: value
        --ref-format: value
    clone:
      operands: [value, create]
      options:
        -b, --branch: value
        -o, --origin: value
        -u, --upload-pack: value
        -c, --config: value
        -j, --jobs: value
        --recurse-submodules, --recursive: joined
        --depth: value
        --filter: value
        --reference: value
        --template: value
        --separate-git-dir: value
        --shallow-since: value
        --shallow-exclude: value
        --ref-format: value
    checkout-index:
      options:
        -a, --all: flag
        -f, --force: flag
        --prefix: value
    read-tree:
      options:
        -n, --dry-run: flag
    update-ref:
      options:
        -m: text
    submodule:
      options:
        -f, --force: flag
    config:
      options:
        -f, --file: value
        -t, --type: value
        --default: value
        -l, --list: flag
        -e, --edit: flag
        -z, --null: flag
    rebase:
      options:
        --onto: value
        -q, --quiet: flag
        -v, --verbose: flag
        -n, --no-stat: flag
        -C: value
        --whitespace: value
        -f, --force-rebase: flag
        -m, --merge: flag
        -i, --interactive: flag
        --empty: value
        -S, --gpg-sign: joined
        -x, --exec: script
        -r, --rebase-merges: joined
        -s, --strategy: value
        -X, --strategy-option: value
    apply:
      options:
        --exclude: value
        --include: value
        -p: value
        --no-add: flag
        --add: flag
        --stat: flag
        --numstat: flag
        --summary: flag
        --check: flag
        --index: flag
        -N, --intent-to-add: flag
        --cached: flag
        --unsafe-paths: flag
        --apply: flag
        -3, --3way: flag
        --ours: flag
        --theirs: flag
        --union: flag
        --build-fake-ancestor: value
        -z: flag
        -C: value
        --whitespace: value
        --ignore-space-change: flag
        --ignore-whitespace: flag
        -R, --reverse: flag
        --unidiff-zero: flag
        --reject: flag
        --allow-overlap: flag
        -v, --verbose: flag
        -q, --quiet: flag
        --inaccurate-eof: flag
        --recount: flag
        --directory: value
        --allow-empty: flag
    filter-branch:
      options:
        -f, --force: flag
        --tree-filter: script
        --index-filter: script
        --env-filter: script
        --msg-filter: script
        --commit-filter: script
    subtree:
      options:
        -P, --prefix: value
        -m, --message: text
        -b, --branch: value
    submodule foreach, bisect run:
      operands: [line]
    rm:
      operands: [delete...]
      options:
        -n, --dry-run: flag
        -q, --quiet: flag
        --cached: flag
        -f, --force: flag
        -r: flag
        --ignore-unmatch: flag
        --sparse: flag
        --pathspec-from-file: value
        --pathspec-file-nul: flag
      when:
        -r: { traits: [recursive] }
        --cached, -n: { traits: [dry_run] }
    mv:
      traits: [recursive]
      operands: [move..., target]
      options:
        -v, --verbose: flag
        -n, --dry-run: flag
        -f, --force: flag
        -k: flag
        --sparse: flag
      when:
        -n: { traits: [dry_run] }
