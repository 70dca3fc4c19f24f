# Utilities and builtins that only read. An argument with a role such as `write` is never approved, so the options
# named here are those that do more in some other way.

"echo, true, false, :, pwd, sleep, seq, expr, basename, dirname, tr, yes, factor, cal, uuidgen, locale, getconf":
  read_only: true

tput, break, continue, exit, wait, popd, dirs, which, type, whereis, whatis, apropos:
  read_only: true

whoami, id, groups, logname, who, w, users, last, uname, sw_vers, lsb_release, nproc, uptime, free, tty:
  read_only: true

lscpu, lsblk, lsusb, lspci, lsmod, vm_stat, vmstat, iostat, pgrep, pidof, pstree, mdfind, host, nslookup:
  read_only: true

whoami, id, uname, nproc, which, seq, date, pwd, dirname, basename, hostname, pgrep, pidof:
  prints: summary

# A subscript such as `a[$(…)]` runs a command.
"test, [, [[, ((":
  read_only: true
  not_read_only: ["** *[*$(*|*[*`*"]

# `-v` and `%n` assign to a variable.
printf:
  read_only: true
  not_read_only: [-v, "*%n*|-v*"]

command:
  options:
    -p: flag
    -v: flag
    -V: flag
  when:
    -v: { prints: summary }
  read_only: true

read:
  options:
    -d: value
  read_only: { only_options: [-r, -d] }

set:
  options:
    -o: value
    +o: value
  read_only:
    - { if: [-e, -u, -x, -o *], only_options: [-e, -u, -x, -o], max_operands: 0 }
    - { if: [+e|+u|+x], only_options: [], max_operands: 1 }

export:
  read_only: { if: "*", only_options: [], check: variables }

printenv:
  read_only: { if: "*", only_options: [] }

hash, arch, hostnamectl, timedatectl:
  read_only: { only_options: [], max_operands: 0 }

history:
  read_only: { only_options: [], max_operands: 1 }

jobs, alias, umask:
  read_only: { only_options: [-l, -p, -S], max_operands: 0 }

ulimit:
  read_only: { only_options: [-a, -n, -s, -u, -c, -v, -H, -S], max_operands: 0 }

# Wrappers. The command that they run is judged by itself.

time, timeout, nice, stdbuf, builtin:
  read_only: true

env:
  read_only: { if: "*", only_options: [-i, -u] }

xargs:
  read_only:
    - { only_options: ["-0", -r, -t, -x, -n, -L, -P, -s, -d] }
    - { if: ["-I {}"], only_options: ["-0", -r, -t, -x, -n, -L, -P, -s, -d, -I] }

sh, bash, zsh, dash:
  when:
    -n: { operands: [read], prints: content }
  read_only:
    - { if: -c, only_options: [-c, -l, -e, -u], max_operands: 1 }
    - { if: -n, only_options: [-n], max_operands: 1 }

# Names and sizes.

cd, pushd:
  operands: [list]
  prints: nothing

ls, cd, pushd, stat, df, realpath, readlink, findmnt, getfacl, lsattr, du:
  read_only: true

eza, exa, lsd:
  operands: [list...]
  read_only: true

ls, eza, exa, lsd, tree:
  not_read_only: ["** *.ssh|*.ssh/|*.aws|*.aws/|*.gnupg|*.gnupg/"]

tree:
  read_only: true
  not_read_only: [-R, --fromfile]

find:
  read_only:
    only_options:
      - -H, -L, -P, -E, -x, -s, -o, -a, -or, -and, -not, -true, -false, -print, -print0, -printf, -ls, -prune, -quit
      - -depth, -maxdepth, -mindepth, -xdev, -mount, -daystart, -follow, -noleaf, -regextype, -exec
      - -name, -iname, -path, -ipath, -wholename, -iwholename, -lname, -ilname, -regex, -iregex, -type, -xtype, -empty
      - -mtime, -mmin, -atime, -amin, -ctime, -cmin, -Btime, -Bmin, -newer*, -anewer, -cnewer, -size, -links, -inum
      - -perm, -readable, -writable, -executable, -user, -group, -uid, -gid, -nouser, -nogroup, -samefile, -fstype

fd:
  read_only: true

# What is in files.

cat, head, tail, nl, tac, rev, cut, paste, fold, fmt, column, comm, join, col, od, hd, hexdump, strings:
  read_only: true

expand, unexpand, pr, numfmt, tsort, zcat, gzcat, bzcat, xzcat, zstdcat, base64, base32, iconv, shuf, cmp, wc:
  read_only: true

md5, md5sum, sha1sum, sha224sum, sha256sum, sha384sum, sha512sum, shasum, b2sum, cksum, sum:
  read_only: true

sort:
  read_only: true
  not_read_only: [-T, --compress-program, --files0-from]

uniq:
  read_only: true

# It takes whatever follows its input for the output.
xxd:
  read_only:
    - { only_options: [-p, -ps, -u, -b, -i, -a, -e, -l, -s, -c, -g], max_operands: 1, check: options_first }

diff, colordiff:
  read_only: true
  not_read_only: [--paginate]

less, more:
  read_only: { only_options: [-N, -S, -R, -F, -X, -i], unless: ["** +*"] }

bat:
  read_only: true
  not_read_only: [cache, --paging=always, --generate-config-file, --diagnostic]

grep, egrep, fgrep, zgrep:
  read_only: true
  not_read_only: [--filter, --pager, --save-config, --view]

rg:
  read_only: true
  not_read_only: [--pre, --hostname-bin, --search-zip]

ag:
  read_only: true
  not_read_only: [--pager]

# It is judged as the `grep` that does the same.
findstr:
  read_only: true

ack:
  read_only: { only_options: [-i, -l, -w, -c, -n, -v, -Q, -A, -B, -C] }

sed:
  read_only: { only_options: [-e, -n, -E, -s, -u, -z, --posix, --sandbox], check: sed }

awk:
  read_only: { only_options: [-F, -v], check: awk }

jq:
  read_only: { unless: [-f, -L, --run-tests], check: jq }

yq:
  read_only: { only_options: [-r, -P, -C, -M, -N, -e, -n, -y, -j, -c, -o, -p, -I], check: jq }

xmllint:
  operands: [read...]
  prints: content
  options:
    --xpath: text
  read_only: { only_options: [--noout, --format, --xpath], unless: ["** *://*"] }

file, readelf, size, otool, nm, objdump, tokei, scc, cloc, zipinfo:
  operands: [read...]
  prints: summary

objdump, readelf, otool:
  prints: content

readelf, size, otool, tokei, zipinfo:
  read_only: true

file:
  read_only: true
  not_read_only: [-C, --compile, -f, --files-from]

nm, objdump:
  read_only: true
  not_read_only: [--plugin]

cloc, scc:
  read_only: { only_options: [--by-file, --json, --quiet, --exclude-dir, --include-lang] }

# Without a query it would read one from its input.
sqlite:
  traits: [creates_missing]
  operands: [read, query...]
  prints: content
  options:
    -readonly: flag
    -header: flag
    -column: flag
    -json: flag
    -csv: flag
  read_only: { if: ["* *"], only_options: [-readonly, -header, -column, -json, -csv], check: sqlite }

shellcheck:
  operands: [read...]
  prints: content
  read_only: true

ffprobe, mediainfo, pdfinfo:
  traits: [single_dash]
  read_only: { unless: [-o, -report, -LogFile, "** *://*"] }

# It prints only the certificate, even from a file that holds a key too.
openssl:
  read_only:
    if: x509
    only_options: [-in, -noout, -text, -dates, -enddate, -subject, -issuer, -serial, -fingerprint, -sha256]

# An archive named `host:file` is read over a remote shell.
tar:
  read_only: { if: -t, only_options: [-t, -v, -z, -j, -J, -f], unless: ["-f *:*"] }

unzip:
  read_only: { if: [-l, -t, -v, -Z], only_options: [-l, -t, -v, -Z, -q], check: options_first }

gzip, gunzip, bzip2, xz, zstd:
  read_only: { if: [-l, -t, -c], only_options: [-l, -t, -d, -c, -v] }

7z:
  read_only: { if: l|t, only_options: [], unless: ["** @*"] }

# Without `-` it writes a file beside the document.
pdftotext:
  traits: [single_dash]
  options:
    -f: value
    -l: value
  read_only: { if: "*.pdf -", only_options: [-layout, -raw, -q, -f, -l], max_operands: 2 }

identify:
  read_only: { if: "*.png|*.jpg|*.jpeg|*.gif|*.webp", only_options: [], max_operands: 1, unless: ["** *:*|@*"] }

sdiff:
  operands: [read...]
  prints: content
  read_only: { only_options: [-s, -i, -b, -W] }

dust:
  options:
    -d, --depth: value
    -n: value
  read_only: { only_options: [-d, -n, -r] }

bc:
  read_only: { only_options: [-l, -q], max_operands: 0 }

man:
  read_only: { only_options: [-k, -f, -w], unless: ["** */*"] }

# Their error messages would show the lines of that file.
wc, du:
  not_read_only: [--files0-from]
