# The verbs of git, Mercurial and Subversion that only query.

git:
  traits: [configured]
  options:
    -c: setting
  read_only:
    - { if: --version, only_options: [--version], max_operands: 0 }
    - version
    - { if: help, only_options: [-a, --all] }
  not_read_only:
    - --git-dir, --work-tree, --namespace, --config-env, --super-prefix, --attr-source, --exec-path, --bare
    - --output, --ext-diff, --filters, --textconv, --help
  verbs:
    status, ls-files, check-ignore, check-attr, describe, diff, diff-files, diff-index, verify-commit, verify-tag, blame, annotate:
      read_only: true
    log, show, shortlog, whatchanged, rev-list, rev-parse, merge-base, name-rev, cherry, range-diff, diff-tree:
      traits: [history_only]
      read_only: true
    cat-file, ls-tree, show-ref, show-branch, for-each-ref, count-objects, check-ref-format, verify-pack:
      traits: [history_only]
      read_only: true
    rev-parse, merge-base, describe, ls-tree:
      prints: summary
    log, rev-list:
      options:
        --filter: joined
      when:
        --format=%H|%h, --pretty=%H|%h|format:%H|format:%h: { prints: summary }
    rev-list:
      when:
        "*": { prints: summary }
        --pretty, --format, --oneline, --header: { prints: content }
    log:
      when:
        -p, -L, -U: { prints: content }
    ls-files:
      prints: names
    diff:
      when:
        --name-only: { prints: names }
    grep:
      read_only: true
      not_read_only: [--open-files-in-pager]
    branch:
      traits: [history_only]
      when:
        --show-current: { prints: summary }
      read_only:
        - { only_options: &listing [-l, -a, -r, -v, -i, --show-current, --sort, --format, --color, --no-color, --column,
            --no-column, --abbrev, --no-abbrev, --contains, --no-contains, --merged, --no-merged, --points-at],
            max_operands: 0 }
        - { if: [--list, --contains, --no-contains, --merged, --no-merged, --points-at], only_options: *listing }
    tag:
      traits: [history_only]
      read_only:
        - { only_options: &tags [-l, -n, -i, --sort, --format, --color, --column, --no-column, --contains,
            --no-contains, --merged, --no-merged, --points-at], max_operands: 0 }
        - { if: [--list, --contains, --no-contains, --merged, --no-merged, --points-at], only_options: *tags }
    config:
      traits: [history_only]
      options:
        --global: flag
        --local: flag
        --system: flag
        --worktree: flag
        --get: flag
        --get-all: flag
        --get-regexp: flag
        --show-origin: flag
        --show-scope: flag
        --bool: flag
      read_only:
        - if: [--list, --get, --get-all, --get-regexp, get|list]
          only_options: &reading [--list, --get, --get-all, --get-regexp, --global, --local, --system, --worktree,
            --show-origin, --show-scope, --name-only, --bool, --int, --all, -z, --type, --default]
        - { if: "*.*", only_options: *reading, max_operands: 1 }
      not_read_only: ["** *token*|*pass*|*secret*|*header*|*apikey*|*api-key*"]
    remote:
      traits: [history_only]
      options:
        -v, --verbose: flag
      read_only:
        - { only_options: [-v], max_operands: 0 }
        - { if: [show|get-url], only_options: [-v, -n, --push, --all], unless: ["** *:*"] }
    ls-remote:
      read_only:
        - only_options: &refs [-h, -t, -q, --heads, --branches, --tags, --refs, --symref, --get-url, --exit-code]
          unless: ["*:*|*/*"]
        - { if: ["https://github.com/*"], only_options: *refs }
      options:
        --heads: flag
        --tags: flag
    symbolic-ref:
      traits: [history_only]
      prints: summary
      read_only: { only_options: [-q, --quiet, --short], max_operands: 1 }
    reflog:
      traits: [history_only]
      read_only: true
      not_read_only: ["** expire|delete|drop|write"]
    fsck:
      read_only: { unless: [--lost-found] }
    hash-object:
      read_only: { only_options: [--stdin, -t] }
    apply:
      read_only:
        if: [--check, --stat, --numstat, --summary]
        only_options: [--check, --stat, --numstat, --summary, -R, -v, --cached, -p]
    clean:
      read_only: { if: -n, only_options: [-n, -d, -x, -X, -f, -e] }
    stash:
      read_only: [list|show]
    worktree, sparse-checkout:
      read_only: [list]
    submodule:
      read_only: [status|summary, { only_options: [], max_operands: 0 }]
    notes:
      read_only: [list|show, { only_options: [], max_operands: 0 }]
    bisect:
      read_only: [log]
    lfs:
      read_only: [ls-files|status|version]
    var:
      read_only: { if: GIT_*_IDENT|GIT_EDITOR|GIT_PAGER|GIT_DEFAULT_BRANCH, only_options: [] }
    bundle:
      read_only: [verify|list-heads]

# Their diffs are left out, since nothing here knows which credentials they track.
hg, svn:
  traits: [configured]
  read_only:
    if: status|st|log|info|summary|branches|heads|identify|id|root|files|list|ls
    only_options: [-l, -r, -q, -v, --limit, --stat]
    unless: ["** *://*"]
