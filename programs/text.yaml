# Programs that print, search or filter text.

echo, printf, print:
  traits: [echoes]
  operands: [text...]

say, notify-send, logger, claude, codex, gemini, llm, man, apropos, tldr:
  operands: [text...]

steerhook:
  options:
    --bash: text
    --prompt: text

# Searches.

grep, egrep, fgrep, zgrep, ugrep:
  traits: [filter, abbreviates]
  operands: [pattern, read...]
  prints: matches
  options:
    -E, --extended-regexp: flag
    -F, --fixed-strings: flag
    -G, --basic-regexp: flag
    -P, --perl-regexp: flag
    -e, --regexp: pattern
    -f, --file: patterns
    -i, -y, --ignore-case: flag
    --no-ignore-case: flag
    -w, --word-regexp: flag
    -x, --line-regexp: flag
    -z, --null-data: flag
    -s, --no-messages: flag
    -v, --invert-match: flag
    -m, --max-count: value
    -b, --byte-offset: flag
    -n, --line-number: flag
    --line-buffered: flag
    -H, --with-filename: flag
    -h, --no-filename: flag
    --label: value
    -o, --only-matching: flag
    -q, --quiet, --silent: flag
    --binary-files: value
    -a, --text: flag
    -d, --directories: value
    -D, --devices: value
    -r, --recursive: flag
    -R, --dereference-recursive: flag
    --include: value
    --exclude: value
    --exclude-from: value
    --exclude-dir: value
    -L, --files-without-match: flag
    -l, --files-with-matches: flag
    -c, --count: flag
    -T, --initial-tab: flag
    -Z, --null: flag
    -B, --before-context: value
    -A, --after-context: value
    -C, --context: value
    --group-separator: value
    --no-group-separator: flag
    --color, --colour: joined
    -U, --binary: flag
  when:
    -r, -R, -d recurse: { traits: [recursive, current_folder] }
    -c: { prints: summary }
    -l, -L: { prints: names }
    -q: { prints: nothing }

grep:
  aliases: [ggrep]

rg:
  traits: [filter, recursive, current_folder, skips_hidden, skips_ignored]
  operands: [pattern, read...]
  prints: matches
  options:
    -e, --regexp: pattern
    -f, --file: patterns
    -r, --replace: text
    -A, --after-context: value
    -B, --before-context: value
    -C, --context: value
    -m, --max-count: value
    -M, --max-columns: value
    -j, --threads: value
    -d, --max-depth, --maxdepth: value
    -E, --encoding: value
    -t, --type: value
    -T, --type-not: value
    -g, --glob: value
    --iglob: value
    --type-add: value
    --type-clear: value
    --max-filesize: value
    --color: value
    --colors: value
    --sort: value
    --sortr: value
    --pre: value
    --pre-glob: value
    --engine: value
    --ignore-file: value
    --context-separator: value
    --field-match-separator: value
    --field-context-separator: value
    --path-separator: value
    --hostname-bin: value
    -i, --ignore-case: flag
    -S, --smart-case: flag
    -s, --case-sensitive: flag
    -F, --fixed-strings: flag
    -w, --word-regexp: flag
    -x, --line-regexp: flag
    -v, --invert-match: flag
    -o, --only-matching: flag
    -n, --line-number: flag
    -l, --files-with-matches: flag
    -c, --count: flag
    -q, --quiet: flag
    -u, --unrestricted: flag
    -., --hidden: flag
    -L, --follow: flag
    -U, --multiline: flag
    -P, --pcre2: flag
    -z, --search-zip: flag
    -a, --text: flag
    -0, --null: flag
    --passthru, --passthrough: flag
  when:
    -u, --no-ignore, --no-ignore-vcs, --no-ignore-parent, --no-ignore-global, --no-ignore-exclude: { traits: [not skips_ignored] }
    --hidden: { traits: [not skips_hidden] }
    -c, --count-matches: { prints: summary }
    -l, --files-without-match: { prints: names }
    --files: { operands: [list...], prints: names }
    -q: { prints: nothing }

ag:
  traits: [filter, recursive, current_folder, skips_hidden, skips_ignored]
  operands: [pattern, read...]
  prints: matches
  options:
    -A, --after: value
    -B, --before: value
    -C, --context: joined
    -G, --file-search-regex: value
    -m, --max-count: value
    --ignore: value
    --ignore-dir: value
    --depth: value
    --pager: script
    -i, --ignore-case: flag
    -v, --invert-match: flag
    -Q, --literal: flag
    -u, --unrestricted: flag
    -U, --skip-vcs-ignores: flag
    -l, --files-with-matches: flag
    -L, --files-without-matches: flag
    -c, --count: flag
  when:
    -u, -U: { traits: [not skips_ignored] }
    -u, --hidden: { traits: [not skips_hidden] }
    -c: { prints: summary }
    -l, -L: { prints: names }

ack:
  traits: [filter, recursive, current_folder]
  operands: [pattern, read...]
  prints: matches
  options:
    -A, --after-context: value
    -B, --before-context: value
    -C, --context: value
    -m, --max-count: value
    --ignore-dir: value
    --match: pattern
    -i, --ignore-case: flag
    -v, --invert-match: flag
    -Q, --literal: flag
    -l, --files-with-matches: flag
    -c, --count: flag
  when:
    -c: { prints: summary }
    -l: { prints: names }

ast-grep:
  options:
    -l, --lang: value
    -p, --pattern: text
    -r, --rewrite: text

# Filters with a language of their own.

sed:
  aliases: [gsed]
  language: sed
  traits: [filter, computes, abbreviates]
  operands: [pattern, read...]
  prints: content
  options:
    -e, --expression: pattern
    -f, --file: patterns
    -i, --in-place, -I: suffix
    # BSD's -l is a flag.
    -l: joined
    --line-length: value
    -n, --quiet, --silent: flag
    -E, -r, --regexp-extended: flag
    -s, --separate: flag
    -u, --unbuffered: flag
    -z, --null-data: flag
    --posix: flag
    --sandbox: flag
    --debug: flag
    --follow-symlinks: flag
  when:
    -i: { operands: [pattern, edit...], prints: nothing }

sd:
  operands: [text, text, edit...]
  options:
    -p, --preview: flag
    -F, --fixed-strings: flag
    -n, --max-replacements: value
    -f, --flags: value
  when:
    -p: { traits: [dry_run], prints: content }

awk:
  aliases: [gawk, mawk, nawk]
  language: awk
  traits: [filter, computes]
  operands: [pattern, read...]
  prints: content
  options:
    -F, --field-separator: value
    -v, --assign: value
    -e, --source: pattern
    -f, --file: patterns
    -i, --include: value
    -l, --load: value
    -W: value
  when:
    -i inplace*: { operands: [pattern, edit...], prints: nothing }

jq, gojq, jaq:
  language: jq
  traits: [filter]
  operands: [pattern, read...]
  prints: content
  options:
    --indent: value
    -L: value
    --arg: [value, value]
    --argjson: [value, value]
    --slurpfile: [value, read]
    --rawfile: [value, read]
    -f, --from-file: patterns
    -r, --raw-output: flag
    -j, --join-output: flag
    -c, --compact-output: flag
    -n, --null-input: flag
    -e, --exit-status: flag
    -s, --slurp: flag
    -S, --sort-keys: flag
    -R, --raw-input: flag
    -a, --ascii-output: flag
    -C, --color-output: flag
    -M, --monochrome-output: flag
  when:
    --args, --jsonargs: { operands: [pattern, value...] }

yq, yq eval, yq eval-all:
  language: jq
  traits: [filter]
  operands: [pattern, read...]
  prints: content
  options:
    -o, --output-format: value
    -p, --input-format: value
    -I, --indent: value
    --from-file: patterns
    -i, --inplace, --in-place: flag
    -P, --prettyPrint: flag
    -M, --no-colors: flag
    -N, --no-doc: flag
    -e, --exit-status: flag
    -n, --null-input: flag
    -r, --unwrapScalar, --raw-output: flag
  when:
    -i: { operands: [pattern, edit...], prints: nothing }

yq:
  verbs:
    eval: { aliases: [e] }
    eval-all: { aliases: [ea] }

json:
  traits: [package_tool, filter]
  operands: [pattern...]
  prints: content
  options:
    -f: read
    -e: text
    -c: text
    -o: value
    -d: value
    -I, --in-place: flag
  when:
    -I:
      prints: nothing
      options:
        -f: edit

tr:
  traits: [filter, chooses_lines]
  operands: [text...]
  prints: content
  options:
    -c, -C, --complement: flag
    -d, --delete: flag
    -s, --squeeze-repeats: flag

# Programs that show what is in a file.

cat:
  aliases: [gcat]
  traits: [filter, copies]
  operands: [read...]
  prints: content
  options:
    -A, --show-all: flag
    -b, --number-nonblank: flag
    -E, --show-ends: flag
    -n, --number: flag
    -s, --squeeze-blank: flag
    -T, --show-tabs: flag
    -v, --show-nonprinting: flag

tac, rev, zcat, gzcat, bzcat, xzcat, zstdcat, less, more, zless, expand, unexpand, fmt, pr, comm, tsort, numfmt, col, hd, look:
  traits: [filter]
  operands: [read...]
  prints: content

head:
  aliases: [ghead]
  traits: [filter, chooses_lines, abbreviates]
  operands: [read...]
  prints: content
  options:
    -c, --bytes: value
    -n, --lines: value
    -q, --quiet, --silent: flag
    -v, --verbose: flag
    -z, --zero-terminated: flag

tail:
  aliases: [gtail]
  traits: [filter, chooses_lines, abbreviates]
  operands: [read...]
  prints: content
  options:
    -c, --bytes: value
    -f, --follow: flag
    -n, --lines: value
    --max-unchanged-stats: value
    --pid: value
    -q, --quiet, --silent: flag
    --retry: flag
    -s, --sleep-interval: value
    -v, --verbose: flag
    -z, --zero-terminated: flag
    -b: value

bat:
  aliases: [batcat]
  traits: [filter]
  operands: [read...]
  prints: content
  options:
    -l, --language: value
    -r, --line-range: value
    -H, --highlight-line: value
    --style: value
    --theme: value
    --paging: value
    --color: value
    --pager: script

cut:
  traits: [filter, abbreviates]
  operands: [read...]
  prints: content
  options:
    -b, --bytes: value
    -c, --characters: value
    -d, --delimiter: value
    -f, --fields: value
    -s, --only-delimited: flag
    --output-delimiter: value
    -z, --zero-terminated: flag

paste:
  traits: [filter, abbreviates]
  operands: [read...]
  prints: content
  options:
    -d, --delimiters: value
    -s, --serial: flag
    -z, --zero-terminated: flag

fold:
  traits: [filter, abbreviates]
  operands: [read...]
  prints: content
  options:
    -b, --bytes: flag
    -s, --spaces: flag
    -w, --width: value

nl:
  traits: [filter, abbreviates]
  operands: [read...]
  prints: content
  options:
    -b, --body-numbering: value
    -d, --section-delimiter: value
    -f, --footer-numbering: value
    -h, --header-numbering: value
    -i, --line-increment: value
    -l, --join-blank-lines: value
    -n, --number-format: value
    -p, --no-renumber: flag
    -s, --number-separator: value
    -v, --starting-line-number: value
    -w, --number-width: value

join:
  traits: [filter, abbreviates]
  operands: [read...]
  prints: content
  options:
    -a: value
    -e: value
    -i, --ignore-case: flag
    -j: value
    -o: value
    -t: value
    -v: value
    "-1": value
    "-2": value
    -z, --zero-terminated: flag

od:
  traits: [filter, abbreviates, encodes]
  operands: [read...]
  prints: content
  options:
    -A, --address-radix: value
    --endian: value
    -j, --skip-bytes: value
    -N, --read-bytes: value
    -S, --strings: joined
    -t, --format: value
    -v, --output-duplicates: flag
    -w: joined

column:
  traits: [filter, abbreviates]
  operands: [read...]
  prints: content
  options:
    -t, --table: flag
    -n, --table-name: value
    -O, --table-order: value
    -N, --table-columns: value
    -l, --table-columns-limit: value
    -E, --table-noextreme: value
    -d, --table-noheadings: flag
    -e, --table-header-repeat: flag
    -H, --table-hide: value
    -R, --table-right: value
    -T, --table-truncate: value
    -W, --table-wrap: value
    -L, --keep-empty-lines: flag
    -J, --json: flag
    -r, --tree: value
    -i, --tree-id: value
    -p, --tree-parent: value
    -c, --output-width: value
    -o, --output-separator: value
    -s, --separator: value
    -x, --fillrows: flag

strings:
  traits: [filter, abbreviates]
  operands: [read...]
  prints: content
  options:
    -n, --bytes: value
    -t, --radix: value
    -e, --encoding: value

rev, hd:
  traits: [encodes]

hexdump:
  traits: [filter, encodes]
  operands: [read...]
  prints: content
  options:
    -n, --length: value
    -s, --skip: value
    -e, --format: value
    -f, --format-file: read

xxd:
  traits: [filter, single_dash, encodes]
  operands: [read, write]
  prints: content
  options:
    -l, -len: value
    -s, -seek: value
    -c, -cols: value
    -g, -groupsize: value
    -o: value
    -n, -name: value

diff, colordiff:
  # Even without -r, it reads the files at the top of a folder.
  traits: [abbreviates, recursive]
  operands: [read...]
  prints: content
  options:
    -q, --brief: flag
    -s, --report-identical-files: flag
    -c, --context: flag
    -C: value
    -u, --unified: flag
    -U: value
    -e, --ed: flag
    -n, --rcs: flag
    -y, --side-by-side: flag
    -W, --width: value
    -p, --show-c-function: flag
    -F, --show-function-line: value
    --label, -L: value
    -t, --expand-tabs: flag
    -T, --initial-tab: flag
    --tabsize: value
    -l, --paginate: flag
    -r, --recursive: flag
    -N, --new-file: flag
    -x, --exclude: value
    -X, --exclude-from: value
    -S, --starting-file: value
    --from-file: read
    --to-file: read
    -i, --ignore-case: flag
    -E, --ignore-tab-expansion: flag
    -Z, --ignore-trailing-space: flag
    -b, --ignore-space-change: flag
    -w, --ignore-all-space: flag
    -B, --ignore-blank-lines: flag
    -I, --ignore-matching-lines: value
    -a, --text: flag
    -D, --ifdef: value
    --GTYPE-group-format: value
    --line-format: value
    --LTYPE-line-format: value
    -d, --minimal: flag
    --horizon-lines: value
    --palette: value
    --color: joined
  when:
    -r: { traits: [recursive] }
    -q: { prints: names }

sdiff:
  operands: [read...]
  prints: content
  options:
    -w, --width: value
    -I, --ignore-matching-lines: value
    -o, --output: write

base64, base32:
  traits: [filter, abbreviates, encodes]
  operands: [read...]
  prints: content
  options:
    -d, -D, --decode: flag
    -w, --wrap: value
    -b, --break: value
    -o, --output: write

sort:
  aliases: [gsort]
  traits: [filter, chooses_lines, abbreviates]
  operands: [read...]
  prints: content
  options:
    -b, --ignore-leading-blanks: flag
    -d, --dictionary-order: flag
    -f, --ignore-case: flag
    -g, --general-numeric-sort: flag
    -i, --ignore-nonprinting: flag
    -M, --month-sort: flag
    -h, --human-numeric-sort: flag
    -n, --numeric-sort: flag
    -R, --random-sort: flag
    --random-source: value
    -r, --reverse: flag
    --sort: value
    -V, --version-sort: flag
    --batch-size: value
    --compress-program: value
    --debug: flag
    --files0-from: value
    -k, --key: value
    -m, --merge: flag
    -o, --output: write
    -s, --stable: flag
    -S, --buffer-size: value
    -t, --field-separator: value
    -T, --temporary-directory: value
    --parallel: value
    -u, --unique: flag
    -z, --zero-terminated: flag
    -c, --check: flag
  when:
    -o: { prints: nothing }

shuf:
  traits: [filter, chooses_lines, abbreviates]
  operands: [read...]
  prints: content
  options:
    -e, --echo: flag
    -i, --input-range: value
    -n, --head-count: value
    -o, --output: write
    --random-source: value
    -r, --repeat: flag
    -z, --zero-terminated: flag

uniq:
  traits: [filter, chooses_lines, abbreviates]
  operands: [read, write]
  prints: content
  options:
    -c, --count: flag
    -d, --repeated: flag
    --all-repeated: joined
    -f, --skip-fields: value
    --group: joined
    -i, --ignore-case: flag
    -s, --skip-chars: value
    -u, --unique: flag
    -z, --zero-terminated: flag
    -w, --check-chars: value

iconv:
  traits: [filter, abbreviates]
  operands: [read...]
  prints: content
  options:
    -f, --from-code: value
    -t, --to-code: value
    -o, --output: write

openssl:
  traits: [single_dash, encodes]
  options:
    -in: read
    -key: read
    -inkey: read
    -out: write
    -keyout: write

# Programs that read a file and show none of it.

wc:
  traits: [filter, abbreviates]
  operands: [read...]
  prints: summary
  options:
    -c, --bytes: flag
    -m, --chars: flag
    -l, --lines: flag
    --files0-from: value
    -L, --max-line-length: flag
    -w, --words: flag

md5, md5sum, sha1sum, sha224sum, sha256sum, sha384sum, sha512sum, b2sum, cksum, sum:
  traits: [filter]
  operands: [read...]
  prints: summary

shasum:
  traits: [filter]
  operands: [read...]
  prints: summary
  options:
    -a, --algorithm: value

cmp:
  operands: [read, read]
  prints: summary
  options:
    -b, --print-bytes: flag
    -i, --ignore-initial: value
    -l, --verbose: flag
    -n, --bytes: value
    -s, --quiet, --silent: flag
  when:
    -b, -l: { prints: content }

rg:
  options:
    -N, --no-line-number: flag
    -H, --with-filename: flag
    -I, --no-filename: flag
    -p, --pretty: flag
