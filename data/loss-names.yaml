# What a name says about how hard a file is to bring back. Names are in lower case, but for the last part.
# `losses` in config.yaml adds to these and makes exceptions.

# Names of folders
# ----------------

# Only a build or an install makes these.
tool_folders: [node_modules, bower_components, __pycache__, _build, .build, htmlcov, venv, .venv, .tox, .nox, .eggs, .next,
  .nuxt, .output, .svelte-kit, .astro, .angular, .docusaurus, .expo, .turbo, .vite, .gradle, .terraform, .dart_tool,
  .stack-work, .nyc_output, .hypothesis, .ipynb_checkpoints, deriveddata, cmakefiles, zig-out, dist-newstyle, _site,
  test-results, playwright-report, storybook-static, site-packages, "cmake-build-*", "*.cache", "*_cache", "*-cache",
  "*.egg-info", "*.dist-info", "*.dsym"]
# Usual names for build output, which people also give to folders of their own.
output_folders: [build, dist, out, target, obj, coverage, pods, cache, caches, tmp, .tmp]
# With nothing known of where they lie, these may be anything.
unsure_output_folders: [tmp, out, target]
# Where git ignores one of these, a package manager fills it.
dependency_folders: [vendor, deps, .bundle, .yarn, .pnpm-store, .direnv, .pixi, carthage]
data_folders: [data, datasets, uploads, media, backup, backups, notes, drafts, thoughts, plans, documents, scans, photos,
  private, secrets, pgdata]
# Rails and Laravel keep uploads in `storage`, and Laravel these beside them.
storage_caches: [framework, logs, debugbar, clockwork]
# In the home folder.
document_folders: [documents, desktop, pictures, photos, movies, videos, music, notes, dropbox, onedrive]
# Beneath a dot folder of the home, these hold what programs and agents make for themselves.
not_settings: [bin, log, logs, state, plans, projects, todos, tasks, teams, sessions, worktrees, .trash]
# Outside the project, all that lies in one of these can be fetched or built again.
caches: [.cache, caches, _cacache, _npx, node_modules, __pycache__, deriveddata]
# On another machine, where nothing can be looked at, so can all that lies in one of these.
remote_caches: [cache, caches, tmp, temp]

# Names of files
# --------------

leftovers: [.ds_store, thumbs.db, desktop.ini, .coverage, lcov.info, coverage-final.json, .eslintcache, nohup.out,
  cmakecache.txt, "*~", "*.log", "*.tmp", "*.temp", "*.bak", "*.orig", "*.rej", "*.swp", "*.swo", "*.pid", "*.sock",
  "*.pyc", "*.pyo", "*.o", "*.obj", "*.a", "*.so", "*.dylib", "*.class", "*.gcda", "*.gcno", "*.profraw", "*.prof", "*.out",
  "*.aux", "*.map", "*.tsbuildinfo", "*.lock"]
# Leftovers that a project may also keep as source.
committed_leftovers: ["*.lock", "*.map"]
keys: [id_rsa, id_dsa, id_ecdsa, id_ed25519, .envrc, .dev.vars, .npmrc, .netrc, .pypirc, "*.pem", "*.key", "*.p12", "*.pfx",
  "*.jks", "*.keystore", "*.kdbx", "*.env"]
templates: ["*.example", "*.sample", "*.template", "*.dist", "*.defaults"]
data: ["*.sqlite", "*.sqlite3", "*.db", "*.duckdb", "*.tfstate", "*.dump", "*.docx", "*.xlsx", "*.pptx", "*.psd", "*.ipynb",
  "*.ckpt", "*.safetensors"]
# Those of `data` that a program changes in place.
databases: ["*.sqlite", "*.sqlite3", "*.db", "*.duckdb"]
documents: ["*.md", "*.txt", "*.org", "*.rst", "*.tex", "*.rtf", "*.pdf", "*.doc", "*.odt", "*.pages", "*.xls", "*.ods",
  "*.numbers", "*.csv", "*.ppt", "*.odp", "*.jpg", "*.jpeg", "*.png", "*.heic", "*.raw", "*.mov", "*.mp4", "*.mp3", "*.wav"]
# The entries of `.git` that git cannot do without.
history: [head, index, config, packed-refs, objects, refs, reftable, logs, modules, lfs]

# Whole paths
# -----------

# All programs' caches at once are more than anyone meant to clear.
all_caches: [.cache, "*/.cache", "*/library/caches", /var/cache]
# Disks, partitions and volumes.
disks: [/dev/disk*, /dev/rdisk*, /dev/sd*, /dev/hd*, /dev/vd*, /dev/xvd*, /dev/nvme*, /dev/mmcblk*, /dev/mapper/*, /dev/md*,
  /dev/dm-*, /dev/loop*, /dev/mem*, /dev/kmem*]

# Whole paths, with a closing slash
# ---------------------------------

# Where package managers keep what they can fetch again.
downloads: ["*/var/lib/apt/lists/*", "*/pip/cache/*", "*/.nuget/packages/*", "*/.m2/repository/*", "*/.ivy2/cache/*",
  "*/.cargo/registry/*", "*/.cargo/git/*", "*/go/pkg/mod/*", "*/.pnpm-store/*", "*/pnpm/store/*", "*/.yarn/berry/cache/*",
  "*/.bun/install/cache/*", "*/.bundle/cache/*", "*/.composer/cache/*"]
# From the root or a drive.
system: [bin/*, boot/*, etc/*, lib/*, lib64/*, proc/*, sbin/*, sys/*, usr/*, var/lib/*, var/log/*, var/db/*, private/etc/*,
  private/var/db/*, private/var/log/*, system/*, library/*, windows/*, programdata/*, program files/*, program files (x86)/*]
# Where people put their own things among the system's.
not_system: [usr/local/*, usr/src/*, proc/self/fd/*, system/volumes/data/*, library/caches/*]

# As they are spelt on the disk
# -----------------------------

temporary: [/tmp, /var/tmp, /var/folders, /private/tmp, /private/var/tmp, /private/var/folders, /dev/shm, "C:/Temp",
  "C:/Windows/Temp"]
# In the home folder, these hold settings as its dot folders do.
settings_folders: [AppData/Roaming, Library/Preferences, Library/Keychains]
# Beside one of these, a folder such as `dist` is build output.
build_files: [package.json, Cargo.toml, Makefile, CMakeLists.txt, pyproject.toml, pom.xml, build.gradle, go.mod]
