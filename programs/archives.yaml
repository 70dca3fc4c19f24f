# Archives, downloads and patches.

tar:
  aliases: [gtar, bsdtar]
  traits: [bare_bundle, abbreviates]
  options:
    -c, --create: flag
    -x, --extract, --get: flag
    -t, --list: flag
    -r, --append: flag
    -u, --update: flag
    -v, --verbose: flag
    -z, --gzip: flag
    -j, --bzip2: flag
    -J, --xz: flag
    -O, --to-stdout: flag
    -k, --keep-old-files: flag
    -f, --file: read
    -T, --files-from: read
    -X, --exclude-from: value
    --exclude: value
    -I, --use-compress-program: value
    --strip-components: value
    --transform: value
    --owner: value
    --group: value
    -b, --blocking-factor: value
    -C, --directory: value
  when:
    -c: { traits: [recursive], operands: [read...], options: { -f: write } }
    -r, -u: { traits: [recursive], operands: [read...], options: { -f: append } }
    -x: { options: { -C: folder } }

unzip:
  operands: [read]
  options:
    -d: folder
    -P: value
  when:
    -l, -t, -v, -Z, -p: { traits: [dry_run] }

gzip, gunzip, bzip2, bunzip2, xz, unxz:
  operands: [edit...]
  options:
    -c, --stdout, --to-stdout: flag
    -d, --decompress: flag
    -k, --keep: flag
    -l, --list: flag
    -t, --test: flag
    -f, --force: flag
    -r, --recursive: flag
    -v, --verbose: flag
    -S, --suffix: value
  when:
    -c: { traits: [dry_run], prints: content }
    -l, -t: { traits: [dry_run], prints: summary }

patch:
  traits: [abbreviates]
  operands: [edit, patch]
  stdin: patch
  options:
    -p, --strip: value
    -F, --fuzz: value
    -R, --reverse: flag
    -r, --reject-file: value
    -d, --directory: dir
    -i, --input: patch
    -o, --output: write
    --dry-run, -C, --check: flag
  when:
    --dry-run: { traits: [dry_run] }

curl:
  operands: [url...]
  options:
    -X, --request: value
    -H, --header: value
    -d, --data: value
    --data-raw: value
    --data-binary: value
    --data-urlencode: value
    --json: value
    -F, --form: value
    -u, --user: value
    -A, --user-agent: value
    -e, --referer: value
    -b, --cookie: value
    -m, --max-time: value
    --connect-timeout: value
    --retry: value
    --retry-delay: value
    --max-redirs: value
    --resolve: value
    --cacert: value
    -E, --cert: value
    --key: value
    -r, --range: value
    -C, --continue-at: value
    -x, --proxy: value
    --unix-socket: value
    --url: url
    -w, --write-out: text
    -T, --upload-file: read
    -K, --config: read
    -o, --output: write
    -c, --cookie-jar: write
    -D, --dump-header: write
    --output-dir: value
    -O, --remote-name: flag
    -s, --silent: flag
    -S, --show-error: flag
    -L, --location: flag
    -f, --fail: flag
    -k, --insecure: flag
    -I, --head: flag
    -i, --include: flag
    -G, --get: flag
    -v, --verbose: flag

wget:
  traits: [abbreviates]
  operands: [url...]
  options:
    -q, --quiet: flag
    -P, --directory-prefix: folder
    --header: value
    -U, --user-agent: value
    -t, --tries: value
    -T, --timeout: value
    --method: value
    --post-data: value
    -i, --input-file: read
    --post-file: read
    -O, --output-document: write
    -o, --output-file: write
