# Programs that list, create, copy, move and delete files.

ls:
  aliases: [gls]
  traits: [current_folder]
  operands: [list...]
  prints: names
  options:
    -a, --all: flag
    -A, --almost-all: flag
    -d, --directory: flag
    -R, --recursive: flag
    -r, --reverse: flag
    -h, --human-readable: flag
    -F, --classify: flag
    -i, --inode: flag
    -L, --dereference: flag
    -n, --numeric-uid-gid: flag
    -s, --size: flag
    -I, --ignore: value
    --hide: value
    --sort: value
    --time: value
    --time-style: value
    --format: value
    --width: value
    --block-size: value
  when:
    -R: { traits: [recursive] }

tree:
  traits: [recursive, current_folder, skips_hidden]
  operands: [list...]
  prints: names
  options:
    -L: value
    -I: value
    -P: value
    -H: value
    -T: value
    --filelimit: value
    --charset: value
    --sort: value
    -o: write
  when:
    -a: { traits: [not skips_hidden] }

stat:
  operands: [list...]
  prints: summary
  options:
    -c, --format: text
    --printf: text

du:
  traits: [recursive, current_folder, abbreviates]
  operands: [list...]
  prints: summary
  options:
    -0, --null: flag
    -a, --all: flag
    -B, --block-size: value
    -b, --bytes: flag
    -c, --total: flag
    -D, --dereference-args: flag
    -d, --max-depth: value
    --files0-from: value
    -h, --human-readable: flag
    -L, --dereference: flag
    -l, --count-links: flag
    -P, --no-dereference: flag
    -S, --separate-dirs: flag
    -s, --summarize: flag
    -t, --threshold: value
    --time: value
    --time-style: value
    -X, --exclude-from: value
    --exclude: value
    -x, --one-file-system: flag

git add:
  operands: [list...]

df, realpath, readlink, getfacl, lsattr, findmnt:
  operands: [list...]
  prints: summary

find:
  aliases: [gfind, bfs]
  traits: [single_dash, prefix, feeds, recursive, current_folder]
  operands: [list...]
  prints: names
  options:
    -name: value
    -iname: value
    -path: value
    -ipath: value
    -wholename: value
    -iwholename: value
    -lname: value
    -ilname: value
    -regex: value
    -iregex: value
    -regextype: value
    -type: value
    -xtype: value
    -maxdepth: value
    -mindepth: value
    -mtime: value
    -mmin: value
    -atime: value
    -amin: value
    -ctime: value
    -cmin: value
    -Btime: value
    -Bmin: value
    -used: value
    -newer: value
    -newermt: value
    -newerat: value
    -newerct: value
    -newerBt: value
    -anewer: value
    -cnewer: value
    -size: value
    -perm: value
    -flags: value
    -user: value
    -group: value
    -uid: value
    -gid: value
    -links: value
    -inum: value
    -samefile: value
    -fstype: value
    -files0-from: read
    -printf: text
    -fprint: write
    -fprint0: write
    -fprintf: [write, text]
    -fls: write
    -exec: exec
    -execdir: exec
    -ok: exec
    -okdir: exec

fd:
  aliases: [fdfind]
  traits: [prefix, feeds, recursive, current_folder, skips_hidden, skips_ignored]
  operands: [pattern, list...]
  prints: names
  options:
    -e, --extension: value
    -t, --type: value
    -d, --max-depth: value
    --min-depth: value
    --exact-depth: value
    -E, --exclude: value
    -S, --size: value
    -j, --threads: value
    -c, --color: value
    -o, --owner: value
    --max-results: value
    --changed-within: value
    --changed-before: value
    --search-path: list
    -C, --base-directory: dir
    -H, --hidden: flag
    -I, --no-ignore: flag
    -u, --unrestricted: flag
    -g, --glob: flag
    -F, --fixed-strings: flag
    -p, --full-path: flag
    -a, --absolute-path: flag
    -i, --ignore-case: flag
    -s, --case-sensitive: flag
    -0, --print0: flag
    -x, --exec: exec
    -X, --exec-batch: exec
  when:
    -H, -u: { traits: [not skips_hidden] }
    -I, -u, --no-ignore-vcs: { traits: [not skips_ignored] }

tee, sponge:
  traits: [copies, abbreviates]
  operands: [write...]
  options:
    -a, --append: flag
    -i, --ignore-interrupts: flag
  when:
    -a: { operands: [append...] }

rm:
  aliases: [grm]
  traits: [abbreviates]
  operands: [delete...]
  options:
    -f, --force: flag
    --interactive: joined
    --one-file-system: flag
    --no-preserve-root: flag
    --preserve-root: joined
    -r, -R, --recursive: flag
    -d, --dir: flag
    -v, --verbose: flag
  when:
    -r: { traits: [recursive] }

rmdir:
  traits: [abbreviates]
  operands: [delete...]
  options:
    --ignore-fail-on-non-empty: flag
    -p, --parents: flag
    -v, --verbose: flag

unlink:
  operands: [delete]

trash, trash-put, rimraf, del-cli:
  traits: [recursive]
  operands: [delete...]

shred:
  aliases: [gshred]
  traits: [abbreviates]
  operands: [write...]
  options:
    -f, --force: flag
    -n, --iterations: value
    --random-source: value
    -s, --size: value
    -u, --remove: flag
    -v, --verbose: flag
    -x, --exact: flag
    -z, --zero: flag
  when:
    -u: { operands: [delete...] }

dos2unix, unix2dos:
  operands: [edit...]

touch:
  traits: [abbreviates]
  operands: [create...]
  options:
    -c, --no-create: flag
    -d, --date: value
    -h, --no-dereference: flag
    -r, --reference: value
    -t: value
    --time: value
    -A: value

mkdir:
  traits: [abbreviates, makes_folders]
  operands: [create...]
  options:
    -m, --mode: value
    -p, --parents: flag
    -v, --verbose: flag
    --context: joined

truncate:
  traits: [abbreviates]
  operands: [write...]
  options:
    -c, --no-create: flag
    -o, --io-blocks: flag
    -r, --reference: value
    -s, --size: value

cp:
  aliases: [gcp]
  traits: [abbreviates]
  operands: [read..., target]
  options:
    -a, --archive: flag
    --attributes-only: flag
    --backup: joined
    --copy-contents: flag
    -f, --force: flag
    -i, --interactive: flag
    -l, --link: flag
    -L, --dereference: flag
    -n, --no-clobber: flag
    -P, --no-dereference: flag
    --preserve: joined
    --no-preserve: value
    --parents: flag
    -R, -r, --recursive: flag
    --reflink: joined
    --remove-destination: flag
    --sparse: value
    --strip-trailing-slashes: flag
    -s, --symbolic-link: flag
    -S, --suffix: value
    -t, --target-directory: target
    -T, --no-target-directory: flag
    -u, --update: flag
    -v, --verbose: flag
    -x, --one-file-system: flag
    --context: joined
  when:
    -r, -a: { traits: [recursive] }
    -s, -l: { traits: [links] }
    -n, --update=none*: { traits: [keeps_existing] }

ditto:
  traits: [recursive]
  operands: [read..., target]

install:
  traits: [abbreviates]
  operands: [read..., target]
  options:
    -C, --compare: flag
    -d, --directory: flag
    -g, --group: value
    -m, --mode: value
    -o, --owner: value
    -p, --preserve-timestamps: flag
    -s, --strip: flag
    --strip-program: value
    -S, --suffix: value
    -t, --target-directory: target
    -T, --no-target-directory: flag
    -v, --verbose: flag
  when:
    -d: { operands: [create...], traits: [makes_folders] }

mv:
  aliases: [gmv]
  traits: [abbreviates, recursive]
  operands: [move..., target]
  options:
    --backup: joined
    -f, --force: flag
    -i, --interactive: flag
    -n, --no-clobber: flag
    --strip-trailing-slashes: flag
    -S, --suffix: value
    -t, --target-directory: target
    -T, --no-target-directory: flag
    -u, --update: flag
    -v, --verbose: flag
    -Z, --context: flag
  when:
    -n, --update=none*: { traits: [keeps_existing] }

ln:
  aliases: [gln]
  traits: [abbreviates, keeps_existing, links]
  operands: [value..., target]
  options:
    --backup: joined
    -d, -F, --directory: flag
    -f, --force: flag
    -i, --interactive: flag
    -L, --logical: flag
    -n, --no-dereference: flag
    -P, --physical: flag
    -r, --relative: flag
    -s, --symbolic: flag
    -S, --suffix: value
    -t, --target-directory: target
    -T, --no-target-directory: flag
    -v, --verbose: flag
  when:
    -f: { traits: [not keeps_existing] }

chmod, chown, chgrp:
  traits: [abbreviates]
  options:
    -R, --recursive: flag
    -v, --verbose: flag
    -c, --changes: flag
    -f, --silent, --quiet: flag
    --reference: value
    --from: value
  when:
    -R: { traits: [recursive] }

rsync:
  traits: [host_paths]
  operands: [read..., target]
  options:
    -a, --archive: flag
    -r, --recursive: flag
    -n, --dry-run: flag
    -v, --verbose: flag
    -z, --compress: flag
    -u, --update: flag
    -R, --relative: flag
    -b, --backup: flag
    -e, --rsh: value
    -f, --filter: value
    -B, --block-size: value
    -T, --temp-dir: value
    -M, --remote-option: value
    --rsync-path: value
    --exclude: value
    --include: value
    --exclude-from: value
    --include-from: value
    --files-from: value
    --chmod: value
    --chown: value
    --usermap: value
    --groupmap: value
    --backup-dir: value
    --suffix: value
    --partial-dir: value
    --link-dest: value
    --copy-dest: value
    --compare-dest: value
    --max-size: value
    --min-size: value
    --max-delete: value
    --bwlimit: value
    --timeout: value
    --contimeout: value
    --port: value
    --address: value
    --password-file: value
    --out-format: value
    --info: value
    --debug: value
    --modify-window: value
    --compress-level: value
    --iconv: value
    --log-file: append
  when:
    -r, -a: { traits: [recursive] }
    --ignore-existing: { traits: [keeps_existing] }
    -n, --list-only: { traits: [dry_run] }

scp:
  traits: [host_paths]
  operands: [read..., target]
  options:
    -P: value
    -i: value
    -o: value
    -F: value
    -J: value
    -l: value
    -c: value
    -S: value
    -D: value
    -X: value
  when:
    -r: { traits: [recursive] }

dd:
  prints: content
  options:
    if=: read
    of=: write

ed, ex, vi, vim, nvim, nano, sudoedit:
  operands: [edit...]
  options:
    -c: value
    --cmd: value
    -u: value

# Processes.

pgrep:
  operands: [text...]

pgrep, pkill:
  traits: [abbreviates]
  options:
    -f, --full: flag
    -x, --exact: flag
    -n, --newest: flag
    -o, --oldest: flag
    -i, --ignore-case: flag
    -P, --parent: value
    -g, --pgroup: value
    -G, --group: value
    -s, --session: value
    -t, --terminal: value
    -u, --euid: value
    -U, --uid: value
    -F, --pidfile: value
    --signal: value

killall:
  options:
    -s, --signal: value
    -u, --user: value
    -r, --regexp: flag
