# Names in a command line that decide how it is read, and whether it only reads. What one program does with its
# arguments is in programs/.

# Programs and verbs
# ------------------

# Git runs these whatever aliases there are.
git_verbs: [status, diff, log, add, commit, push, pull, fetch, show, branch, checkout, switch, restore, reset, stash,
  rev-parse, rebase, merge, remote, tag, worktree, grep, rm, mv, clean, clone, init, config, ls-files, cherry-pick, revert,
  apply, am, annotate, archive, backfill, bisect, blame, bugreport, bundle, cat-file, check-attr, check-ignore,
  check-mailmap, check-ref-format, checkout-index, cherry, column, commit-graph, commit-tree, count-objects, credential,
  credential-cache, credential-store, describe, diagnose, diff-files, diff-index, diff-tree, difftool, fast-export,
  fast-import, fetch-pack, filter-branch, fmt-merge-msg, for-each-ref, for-each-repo, format-patch, fsck, gc, hash-object,
  help, hook, index-pack, interpret-trailers, ls-remote, ls-tree, mailinfo, mailsplit, maintenance, merge-base, merge-file,
  merge-index, merge-tree, mergetool, mktag, mktree, multi-pack-index, name-rev, notes, pack-objects, pack-refs, patch-id,
  prune, prune-packed, range-diff, read-tree, receive-pack, reflog, refs, repack, replace, replay, rerere, rev-list,
  send-pack, shortlog, show-branch, show-index, show-ref, sparse-checkout, stage, stripspace, submodule, symbolic-ref,
  unpack-file, unpack-objects, update-index, update-ref, update-server-info, upload-archive, upload-pack, var,
  verify-commit, verify-pack, verify-tag, version, whatchanged, write-tree]
# With these, a runner that the table lacks is usually told to run something.
running_verbs: [run, exec, execute, x, shell, ssh]
# These may succeed though what they run fails, or before it ends.
detaching: [setsid, screen, systemd-run, entr, at, batch, "!", start-process, "cmd:start"]
# These set the scene. Nobody asks whether they passed.
preparations: [cd, pushd, echo, printf, export, set, unset, source, .]
# These only name or show things. That `cat pytest.ini` succeeded says nothing about pytest.
viewers: [cat, head, tail, ls, grep, rg, find, wc, echo, printf, which, type, man, stat]
# These verbs only take names, as in `pip install pytest` and `git add pytest.ini`.
naming_verbs: [install, i, add, uninstall, remove, diff, show]
# These leave no new work in a tree, though they do more than read.
leave_no_work: [cd, pushd, popd, set, export, unset, "true", ":", sleep, echo, printf, test, "[", "[[", gh, git]
# Windows has other programs of these names, which can write.
windows_namesakes: [expand, sort]
mysql_clients: [mysql, mariadb, mycli, mysqlsh, dolt, pscale]
# Their queries are no SQL.
redis_clients: [redis-cli, valkey-cli, keydb-cli]

# Options
# -------

# With any other, a copier or an archiver may leave some files out.
whole_copy_options: [-a, --archive, -r, -R, --recursive, -p, --preserve, -f, --force, -t, -T, -L, -v, --verbose, -q, -h, -P,
  --progress, -c, -z, -j, -J, "-9", "--", -Force]
# Their values are the body of a request, and no header.
body_options: [--data, --data-*, --json, --form, --post-data, --body-data]
# Their values are files that are uploaded.
upload_options: [-T, --upload-file, --post-file, --body-file, -InFile, -Path]

# Where programs are
# ------------------

# To a pattern, a program in the `bin` or `sbin` of one of these is the system's.
system_roots: ["", /usr, /usr/local, /opt/homebrew, /opt/local, /snap, /home/linuxbrew/.linuxbrew]
# So is one anywhere beneath one of these folders of a Windows drive,
windows_folders: [windows, program files, program files (x86), programdata]
# and one where installers put it for one user.
user_folders: ["*/appdata/local/programs/*", "*/appdata/roaming/npm/*", "*/scoop/shims/*"]
# Only in these is it trusted to be what its name says.
trusted_folders: [/bin, /sbin, /usr/bin, /usr/sbin, /usr/local/bin, /opt/homebrew/bin]

# Variables
# ---------

# The shell's own, and those that name a program, a setting or a place to load code from.
steering_variables: [PATH, CDPATH, FPATH, MANPATH, MODULE_PATH, IFS, ENV, HOME, SHELL, SHELLOPTS, GLOBIGNORE,
  POSIXLY_CORRECT, PS1, PS2, PS4, PROMPT*, HISTFILE, NULLCMD, READNULLCMD, ZDOTDIR, BASH*, ZSH*, TMPDIR, EDITOR, VISUAL,
  BROWSER, "*PAGER", LESS*, GIT_*, GH_*, SSH_*, LD_*, DYLD_*, XDG_*, AWS_*, DOCKER_*, KUBECONFIG, PYTHON*, PERL5*, RUBYOPT,
  RUBYLIB, NODE_*, NPM_*, CARGO_*, RUSTC*, GOFLAGS, RIPGREP_*, "*_OPTIONS", "*_OPTS", "*_PROXY",
  path, cdpath, fpath, manpath, module_path, aliases, galiases, saliases, commands, functions, options, npm_*, "*_proxy"]
# These only choose a language, a look or an account.
plain_variables: [LANG, LANGUAGE, LC_*, TZ, TERM, COLUMNS, LINES, NO_COLOR, FORCE_COLOR, CLICOLOR, CLICOLOR_FORCE, CI,
  NODE_ENV, GOOS, GOARCH, CGO_ENABLED, AWS_PROFILE, AWS_REGION, AWS_DEFAULT_REGION, GH_REPO, GIT_OPTIONAL_LOCKS,
  GIT_TERMINAL_PROMPT, HOMEBREW_NO_AUTO_UPDATE, MSYS_NO_PATHCONV, "*_LOG_LEVEL", RUST_LOG]
# These name a folder for a cache, which a sandbox often moves to `/tmp`.
cache_variables: [GOCACHE, GOLANGCI_LINT_CACHE, UV_CACHE_DIR, npm_config_cache]
# These name a folder, and so are looked up. No other is, as it may hold a secret.
folder_variables: [TMPDIR, USERNAME, ONEDRIVE, PUBLIC, XDG_CONFIG_HOME, XDG_CACHE_HOME, XDG_DATA_HOME, XDG_STATE_HOME]

# Devices
# -------

standard_outputs: [/dev/stdout, /dev/fd/1, /proc/self/fd/1]
# What is written to one of these is shown, wherever standard output leads.
terminals: [/dev/stderr, /dev/fd/2, /proc/self/fd/2, /dev/tty]

# What is safe to read
# --------------------

harmless_devices: [/dev/null, /dev/stdin, /dev/zero, /dev/random, /dev/urandom, /dev/fd/*]
# With these, in lower case, `git -c` only changes how the output looks.
git_looks: [color.*, core.quotepath=*, core.pager=cat, core.pager=]
# What `git init` and `git clone` write, and a user's name. None of these names a program.
plain_git_settings: [core.repositoryformatversion, core.filemode, core.bare, core.logallrefupdates, core.ignorecase,
  core.precomposeunicode, core.symlinks, core.autocrlf, remote.url, remote.pushurl, remote.fetch, remote.gh-resolved,
  branch.remote, branch.merge, branch.rebase, branch.vscode-merge-base, user.name, user.email, pull.rebase, pull.ff]
# These only say whether a server is up.
health_pages: ["", health, healthz, healthcheck, livez, readyz, ping, version]
# The fields of `docker inspect` that hold no setting.
container_fields: [.Id, .Name, .Image, .Created, .State*, .Restart*, .Repo*, .Size*, .Arch*, .Os, .Driver, .LogPath,
  .Network*, .IPAddress, .HostPort, .Mounts, .Mountpoint, .Source, .Destination, .Config.Image, .Config.Labels,
  .Config.ExposedPorts, .HostConfig.Restart*, .HostConfig.Memory*, .HostConfig.Network*, .HostConfig.PortBindings,
  .HostConfig.Binds]
sqlite_commands: [.schema, .tables, .indexes, .mode, .headers, .width]
sqlite_pragmas: [table_info, index_list, foreign_key_list, compile_options]
# Not so a query with a function that reaches files or code, or with what a column or a table of secrets is called.
risky_queries: ["*file(*", "*edit(*", "*extension*", "*fsdir*", "*pass*", "*token*", "*secret*", "*key*", "*cookie*",
  "*credential*", "*session*", "*auth*", "*setting*"]

# PowerShell, in lower case
# -------------------------

# With one of these, an expression on a single value is only true or false.
tests: [-eq, -ne, -gt, -ge, -lt, -le, -like, -notlike, -match, -notmatch, -contains, -in, -not, -and, -or]
# These types only hold data.
plain_types: [string, int, int32, int64, long, double, decimal, bool, char, byte, array, void, datetime, timespan, version,
  guid, regex, hashtable, ordered, pscustomobject]
# The methods of a text, which change nothing. Any other method may do anything.
harmless_methods: [indexof, tostring, trim, trimstart, trimend, tolower, toupper, substring, split, contains, startswith,
  endswith]
# These members of a path or a command stand for the same path.
same_text_members: [fullname, path, providerpath, source, definition, tostring, trim]
# These are read as commands, with the object as the first argument. The table of programs has each.
command_methods: [delete, deletefile, deletefolder, kill, terminate, moveto, copyto, save, downloadstring, downloadfile]
