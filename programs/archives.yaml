# Archives, downloads, remote copies and patches.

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
    -c --remove-files: { operands: [delete...] }
    --delete: { options: { -f: edit } }

unzip:
  operands: [read]
  options:
    -d: folder
    -P: value
    -x: value
  when:
    -l, -t, -v, -Z, -p: { traits: [dry_run] }

zip:
  operands: [edit, read...]
  options:
    -x, --exclude: value
    -i, --include: value
    -P, --password: value
    -r, --recurse-paths: flag
    -m, --move: flag
    -d, --delete: flag
  when:
    -r: { traits: [recursive] }
    -m: { operands: [edit, delete...] }
    -d: { operands: [edit, value...] }

7z:
  aliases: [7za, 7zz]
  verbs:
    a, u: { traits: [recursive], operands: [edit, read...] }
    x, e:
      operands: [read]
      options:
        -o: folder

split:
  operands: [read, create]
  options:
    -l, --lines: value
    -b, --bytes: value
    -n, --number: value
    -a, --suffix-length: value

unrar x, unrar e:
  operands: [read, folder]

gzip, gunzip, bzip2, bunzip2, xz, unxz, zstd, unzstd:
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
    -T, --threads: value
    -o: write
  when:
    -k, -o: { operands: [read...] }
    -r: { traits: [recursive] }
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

apply_patch, applypatch:
  operands: [patch]
  stdin: patch

git ls-files:
  operands: [list...]
  prints: names
  options:
    -c, --cached: flag
    -d, --deleted: flag
    -m, --modified: flag
    -o, --others: flag
    -i, --ignored: flag
    -s, --stage: flag
    -x, --exclude: value

git apply, git am:
  operands: [patch...]
  stdin: patch
  options:
    -p: value
    -R, --reverse: flag
    --directory: value
    --exclude: value
    --include: value
    --whitespace: value
  when:
    --check, --stat, --numstat, --summary, --cached, --abort, --continue, --skip, --quit, --show-current-patch:
      traits: [dry_run]
    --apply: { traits: [not dry_run] }

docker cp, podman cp, docker compose cp, kubectl cp:
  traits: [host_paths, recursive]
  operands: [read, target]

aws s3:
  verbs:
    cp, sync, mv:
      traits: [not remote]
      operands: [read, target]
      options:
        --acl: value
        --content-type: value
        --cache-control: value
        --storage-class: value
      when:
        --recursive: { traits: [recursive] }
        --dryrun: { traits: [dry_run] }
    sync: { traits: [recursive] }

gh release download, gh run download:
  options:
    -D, --dir: folder
    -O, --output: write
    -p, --pattern: value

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
    -a, --append-output: append
    --spider: flag
  when:
    --spider: { traits: [dry_run] }
