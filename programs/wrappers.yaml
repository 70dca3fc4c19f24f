# Programs that run the command that follows them, and change little about it.

sudo:
  traits: [prefix, abbreviates]
  operands: [command]
  stdin: script
  options:
    -u, --user: value
    -g, --group: value
    -p, --prompt: value
    -C, --close-from: value
    -R, --chroot: value
    -T, --command-timeout: value
    -U, --other-user: value
    -r, --role: value
    -t, --type: value
    --host: value
    -D, --chdir: dir
    -l, --list: flag
    -e, --edit: flag
    -E: flag
    --preserve-env: joined
    -H, --set-home: flag
    -i, --login: flag
    -s, --shell: flag
    -n, --non-interactive: flag
    -S, --stdin: flag
    -b, --background: flag
    -A, --askpass: flag
  when:
    -l: { operands: [value...] }
    -e: { operands: [edit...] }

doas, run0, pkexec:
  traits: [prefix]
  operands: [command]
  stdin: script
  options:
    -u, --user: value
    -g, --group: value
    -a: value
    -C: value
    -D, --chdir: dir

env:
  aliases: [genv]
  traits: [prefix, abbreviates]
  operands: [command]
  options:
    -i, --ignore-environment, -: flag
    -u, --unset: value
    -P: value
    -a, --argv0: value
    -C, --chdir: dir
    -S, --split-string: script
    -0, --null: flag

time:
  aliases: [gtime]
  traits: [prefix]
  operands: [command]
  options:
    -f, --format: value
    -o, --output: write
    -a, --append: flag
    -p, --portability: flag
    -v, --verbose: flag
  when:
    -a: { options: { -o: append } }

timeout:
  aliases: [gtimeout]
  traits: [prefix, abbreviates]
  operands: [value, command]
  options:
    --preserve-status: flag
    --foreground: flag
    -k, --kill-after: value
    -s, --signal: value
    -v, --verbose: flag

nice:
  traits: [prefix, abbreviates]
  operands: [command]
  options:
    -n, --adjustment: value

ionice:
  traits: [prefix]
  operands: [command]
  options:
    -c, --class: value
    -n, --classdata: value
    -p, --pid: value

nohup, setsid, unbuffer, chronic, busybox, toybox, fakeroot, torsocks, cross-env, winpty:
  traits: [prefix]
  operands: [command]

"!, builtin, noglob, nocorrect":
  traits: [prefix, same_shell]
  operands: [command]

command:
  traits: [prefix, same_shell]
  operands: [command]
  when:
    -v, -V: { operands: [value...] }

exec:
  traits: [prefix]
  operands: [command]
  options:
    -a: value

stdbuf:
  aliases: [gstdbuf]
  traits: [prefix, abbreviates]
  operands: [command]
  options:
    -i, --input: value
    -o, --output: value
    -e, --error: value

caffeinate:
  traits: [prefix]
  operands: [command]
  options:
    -t: value
    -w: value

arch:
  traits: [prefix, single_dash]
  operands: [command]
  options:
    -arch: value
    -e: value
    -d: value

taskset, chrt, gosu, su-exec, faketime:
  traits: [prefix]
  operands: [value, command]

flock:
  traits: [prefix]
  operands: [value, command]
  options:
    -w, --timeout, --wait: value
    -E, --conflict-exit-code: value
    -c, --command: script

strace, ltrace:
  traits: [prefix]
  operands: [command]
  options:
    -e: value
    -p, --attach: value
    -s, --string-limit: value
    -P, --trace-path: value
    -u, --user: value
    -E, --env: value
    -a: value
    -I: value
    -S: value
    -o, --output: write
    -b: value
    -O: value
    -U: value
    -X: value
    --trace: value

proxychains, proxychains4:
  traits: [prefix]
  operands: [command]
  options:
    -f: value

sshpass:
  traits: [prefix]
  operands: [command]
  options:
    -f: value
    -p: value
    -P: value
    -d: value

xvfb-run:
  traits: [prefix]
  operands: [command]
  options:
    -n, --server-num: value
    -s, --server-args: value
    -f, --auth-file: value
    -e, --error-file: value
    -p, --xauth-protocol: value
    -w, --wait: value

xargs:
  aliases: [gxargs]
  traits: [prefix, feeds, abbreviates]
  operands: [command]
  options:
    -I: value
    -J: value
    -R: value
    -S: value
    -E: value
    -L: value
    -n, --max-args: value
    -P, --max-procs: value
    -s, --max-chars: value
    -d, --delimiter: value
    --process-slot-var: value
    -a, --arg-file: read
    -i, --replace: joined
    -l, --max-lines: joined
    -e, --eof: joined
    -0, --null: flag
    -r, --no-run-if-empty: flag
    -t, --verbose: flag
    -x, --exit: flag
    -p, --interactive: flag
    -o, --open-tty: flag

# Runners. `^` does not overlook these, since they are often the very form that a rule asks for.

watchexec:
  operands: [line]
  options:
    -w, --watch: value
    -e, --exts: value
    -i, --ignore: value
    -f, --filter: value
    -d, --debounce: value
    --shell: value
    -s, --signal: value

entr:
  operands: [command]
  when:
    -s: { operands: [script] }

valgrind, firejail, dbus-run-session:
  operands: [command]
  stdin: script

xcrun:
  traits: [single_dash]
  operands: [command]
  options:
    -sdk: value
    -toolchain: value
    -f, -find: flag
  when:
    -f: { operands: [value...] }

systemd-run:
  operands: [command]
  stdin: script
  options:
    --description: value
    --slice: value
    --service-type: value
    --uid: value
    --gid: value
    --nice: value
    --working-directory: dir
    --path-property: value
    --socket-property: value
    --on-active: value
    --on-boot: value
    --on-startup: value
    --on-unit-active: value
    --on-unit-inactive: value
    --on-calendar: value
    --timer-property: value
    -E, --setenv: value
    -H, --host: value
    -M, --machine: value

unshare:
  operands: [command]
  stdin: script
  options:
    -p, --pid: flag
    -u, --uts: flag
    -m, --mount: flag
    -n, --net: flag
    -i, --ipc: flag
    -U, --user: flag
    -f, --fork: flag
    -r, --map-root-user: flag
    -R, --root: value
    -w, --wd: dir
    -S, --setuid: value
    -G, --setgid: value
    --map-user: value
    --map-group: value
    --map-users: value
    --map-groups: value
    --propagation: value
    --setgroups: value
    --monotonic: value
    --boottime: value

chroot:
  traits: [remote]
  operands: [value, command]
  stdin: script
  options:
    --userspec: value
    --groups: value
    -u: value
    -g: value
    -G: value

nsenter:
  traits: [remote]
  operands: [command]
  stdin: script
  options:
    -t, --target: value
    -S, --setuid: value
    -G, --setgid: value
    -W, --wdns: joined

# It runs its command in the same folder, on the same files.
wsl:
  traits: [prefix]
  operands: [command]
  stdin: script
  options:
    -d, --distribution: value
    -u, --user: value
    --cd: dir
    --shell-type: value
    --unregister: value
    -t, --terminate: value
    -s, --set-default: value
    --export: [value, write]
    --import: [value, folder]
    --set-version: [value, value]
    --install: joined

direnv:
  verbs:
    exec: { operands: [value, command] }

aws-vault:
  verbs:
    exec:
      operands: [value, command]
      options:
        -d, --duration: value
        --region: value

op, doppler, infisical, dotenvx, railway:
  verbs:
    run:
      operands: [command]
      options:
        -e, --environment, --env: value
        -f, --env-file: value
        -p, --project: value
        -c, --config: value
        -s, --service: value
        --path: value
        --command: script

dotenv:
  traits: [package_tool]
  operands: [command]
  options:
    -e: value
    -f, --file: value
    -c: value
    -v: value
    -p: value

mise:
  options:
    -C, --cd: dir
  verbs:
    exec:
      aliases: [x]
      options:
        -c, --command: script
        --: exec

nix:
  verbs:
    develop, shell:
      options:
        -c, --command: exec
