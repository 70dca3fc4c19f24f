# Queries about this machine and its network.

date:
  options:
    -d, --date: value
    -r, --reference: value
    -v: value
    -I, --iso-8601: joined
    -u, --utc: flag
    -R, --rfc-email: flag
    -j: flag
  read_only:
    - { only_options: [-u, -R, -j, -I, -d, -r, -v, --rfc-3339], max_operands: 0 }
    - { if: "+*", only_options: [-u, -R, -j, -d, -r, -v], max_operands: 1 }

hostname:
  read_only: { only_options: [-f, -s, -d, -i, -I, -A, --fqdn, --short], max_operands: 0 }

# BSD's `e` and macOS's `-E` add the environment of each process.
ps:
  options:
    -o, --format: value
    -O: value
    -p, --pid: value
    -u, --user: value
    -U: value
    -C: value
    -G: value
    --ppid: value
    --sort: value
  read_only: true
  not_read_only: [-E, "** *e*", "-o *env*", "-O *env*"]

top:
  options:
    -n: value
    -l: value
    -o: value
    -p: value
  read_only: { only_options: [-b, -n, -l, -o, -p], max_operands: 0 }

lsof:
  options:
    -i: joined
    -s: joined
    -c: value
    -p: value
    -u: value
  when:
    -t: { prints: summary }
  read_only: true
  not_read_only: [-D]

ss:
  read_only: true
  not_read_only: [-K, --kill, -D, --diag, -F, --filter]

netstat:
  read_only: true
  not_read_only: [-z]

arp:
  read_only: { only_options: [-a, -n, -e], max_operands: 1 }

ifconfig:
  read_only: { only_options: [-a], max_operands: 1 }

ip:
  traits: [single_dash]
  options:
    "-4": flag
    "-6": flag
    -br, -brief: flag
    -j, -json: flag
    -s: flag
    -c: flag
    -o: flag
    -d: flag
  read_only:
    - { if: [a|addr|address|l|link|r|route|n|neigh|rule], max_operands: 1 }
    - a|addr|address|l|link|r|route|n|neigh|rule show|list|get

dig:
  read_only: true
  not_read_only: [-f, -k]

ping:
  read_only: { only_options: [-n, -q, -c, -W, -w, -t], if: [-c, -n] }

nc:
  read_only: { if: -z, only_options: [-z, -v, -n, -w, -G] }

curl:
  read_only:
    check: probe
    only_options: [-s, -S, -f, -k, -i, -I, -v, -w, -o, -m, --connect-timeout]
    unless: ["-w @*|*%output*"]

pg_isready, tasklist:
  read_only: true

redis-cli:
  when:
    ping|info|dbsize: { operands: [value...] }
  read_only: { if: ping|info|dbsize, only_options: [-h, -p, -n] }

gpgconf:
  read_only: { if: --list-dirs, only_options: [--list-dirs] }

getent:
  read_only: [passwd|group|hosts|ahosts|services]

mount:
  options:
    -t: value
  read_only: { only_options: [-l, -t], max_operands: 0 }

diskutil:
  read_only: [list|info]

sysctl:
  read_only: { only_options: [-a, -n], unless: ["** *=*"] }

dmesg:
  read_only: true
  not_read_only: [-c, -C, -D, -E, -n, -F, --clear, --read-clear, --console-off, --console-on, --console-level, --file]

journalctl:
  read_only: true
  not_read_only:
    - --vacuum-size, --vacuum-time, --vacuum-files, --rotate, --flush, --sync
    - --relinquish-var, --smart-relinquish-var, --setup-keys, --update-catalog

systemctl:
  read_only:
    - status|is-active|is-enabled|is-failed|list-units|list-unit-files|list-timers|list-sockets|list-dependencies
    - { if: --failed, max_operands: 0 }
  not_read_only: [--host, --machine]

launchctl:
  read_only: { if: list, max_operands: 1 }

crontab:
  read_only: { if: -l, only_options: [-l], max_operands: 0 }

# A format may run a command, as in `#(…)`.
tmux:
  read_only:
    if: [ls|list-sessions|list-windows|list-panes|has-session]
    unless: [-F, -f, -c, "** *;"]

screen:
  options:
    -ls, -list: flag
  read_only: { if: -ls, only_options: [-ls], max_operands: 0 }

nvidia-smi:
  read_only: { only_options: [-L, -q, --query-gpu, --query-compute-apps, --format], max_operands: 0 }

xcode-select:
  read_only: { only_options: [-p, -v, --print-path, --version], max_operands: 0 }

pkg-config:
  read_only: { only_options: [--modversion, --exists, --cflags, --libs, --list-all] }

# `eval` and `test` run a rule's Lua, which can read files and variables.
steerhook:
  read_only: [list|packs|check|show]

system_profiler:
  read_only: { if: SPHardwareDataType|SPSoftwareDataType|SPDisplaysDataType, only_options: [], max_operands: 1 }

# These list public keys.
ssh-add:
  read_only: { if: [-l, -L], only_options: [-l, -L], max_operands: 0 }

pm2, supervisorctl:
  read_only: { if: list|ls|status, only_options: [] }

locate:
  prints: names
  read_only: { only_options: [-i, -c, -b, -r, -l, -n] }
