# Which files hold credentials. Everything here is in lower case.

# Names, in any folder
# --------------------

# The extensions of source text, documents, pictures and public keys, which are never credentials.
source: [js, mjs, cjs, jsx, ts, mts, cts, tsx, vue, svelte, astro, css, scss, py, pyi, pyc, rb, erb, go, rs, java, kt,
  scala, swift, dart, cs, php, c, h, cc, cpp, hpp, lua, ex, exs, zig, proto, graphql, sql, tf, md, mdx, rst, html, svg,
  png, jpg, gif, map, snap, lock, pub]
keys: ["*.pem", "*.key", "*.p8", "*.p12", "*.pfx", "*.ppk", "*.jks", "*.keystore", "*.kdbx", "*.keytab"]
# A key file's name that says that it is public.
certificates: ["*pub*.*", "*cert*.pem", "*chain*.pem", "*crt*.pem", "*bundle*.pem", ca.pem, "ca[-_.]*pem", "*[-_.]ca.pem",
  "*[-_.]ca[-_.]*pem"]
data: ["*.json", "*.yml", "*.yaml", "*.toml", "*.ini", "*.conf", "*.cfg", "*.properties", "*.tfvars", "*.tfstate"]
documents: ["*.md", "*.mdx", "*.rst", "*.txt", "*.adoc"]
tables: ["*.txt", "*.xml", "*.csv"]
archives: ["*.zip", "*.gz", "*.tgz", "*.tar", "*.7z", "*.gpg", "*.enc", "*.age"]
env_files: [.env, ".env[!a-z]*", "*.env", ".envrc*", .flaskenv, .dev.vars]
# Other files of `NAME=value` in which any random value is a secret.
like_env_files: [environ, .npmrc, .pypirc, .secrets, credentials]
# A word of a name that makes the file a pattern for the real one.
templates: [example, examples, sample, template, tmpl, tpl, dist, schema]

# Guarded whatever they hold.
credentials: [.netrc, _netrc, .pgpass, .my.cnf, .mylogin.cnf, .pypirc, .git-credentials, .htpasswd, .vault-token,
  .vault_pass, .s3cfg, .boto, .dockercfg, .secrets, .databrickscfg, .sentryclirc, kubeconfig, "*.kubeconfig", login data,
  "*.tfstate", "*.tfstate.*", "id_rsa*", "id_dsa*", "id_ecdsa*", "id_ed25519*", "ssh_host_*_key"]
# So are these, as data or a table,
named_for_secrets: ["secret.*", "secrets.*", "credentials.*", "*[!a-z]secret.*", "*[!a-z]secrets.*", "*[!a-z]credentials.*",
  "client_secret*.json", "*firebase-adminsdk*.json", "*serviceaccount*.json", "*service[-_]account*.json"]
# unless they are encrypted or made up.
about_secrets: ["*sealed*", "*external*", "*.enc*", "*sops*", "test*", "fake*", "mock*"]
# Guarded if they hold a key, and never approved. So is a file whose last word is a secret's, as in `token.txt`.
hints: ["*.tfvars", "*.gpg", "*.ovpn", wp-config.php, auth.json, local.settings.json, sudoers, cookies, ".*history",
  "*.pem.*", "*.key.*", "*_rsa", "*storage*state.json"]
# So is all that is in such a folder. Playwright saves its logins in `.auth`.
hint_folders: ["*/secrets/*", "*/.secrets/*", "*/.auth/*"]
# Guarded if they hold a key.
settings: ["*profile.ps1", mcp.json, nuget.config]
# Guarded if git ignores them and they hold a key: data whose name has such a first or last word,
local_first_words: [config, settings, appsettings, application, database, local, gradle, keystore]
local_last_words: [local, override, private]
# and such a script with such a name.
scripts: ["*.sh", "*.zsh", "*.fish", "*.ps1", "*.bat", "*.cmd"]
scripts_of_variables: ["*env*", "*secret*", "*cred*", "*keys*", "*vars*"]
# A glob that finds one of these is aimed at credentials.
samples: [.env, .env.local, .env.production, .netrc, id_rsa, id_ed25519, credentials, 0.pem, 0.key]
# Their secrets are too few among their other values to be looked for in output, or are found by their form.
not_redacted: ["*.tfstate*", "*history", "*.pem"]

# Folders
# -------

# Other people's packages and tools' caches. The keys in them are test data, and they are most of a project's files.
foreign: [node_modules, .pnpm-store, .yarn, .next, .nuxt, .turbo, .venv, venv, site-packages, __pycache__, .tox,
  .mypy_cache, .pytest_cache, .ruff_cache, pods, .hg, .svn, bower_components, .dart_tool, .svelte-kit, cmakefiles,
  deriveddata]
# An app of the user's own may have these names too, so the files at their top are looked at.
foreign_below_top: [target, vendor]
# Translations are named for what they are about.
translations: ["*/locale/*", "*/locales/*", "*/i18n/*", "*/l10n/*", "*/lang/*", "*/translations/*"]

# Where programs keep their files
# -------------------------------
# A place is a file, or a folder with all that is in it. It starts from a home folder unless it begins with `/`. The
# longest place that fits a path decides.

# A user's name follows these, and then comes what lies in that user's home folder.
homes: [/home/, /users/, /c/users/, /mnt/c/users/, "~"]
# From a home folder, only these paths lead to such places.
kept_by_programs: [".*", library/*, appdata/*]

# Guarded whatever they hold.
credential_places: [.ssh, .gnupg, .password-store, .local/share/keyrings, .local/share/kwalletd,
  .local/state/steerhook/copies, .aws, .azure, .oci, .kube/config, .docker/config.json, .npmrc, .bundle/config,
  .cargo/credentials, .cargo/credentials.toml, .composer/auth.json, .gem/credentials, .m2/settings.xml,
  .m2/settings-security.xml, .terraform.d/credentials.tfrc.json, .pulumi/credentials.json, .fly/config.yml,
  .railway/config.json, .doppler/.doppler.yaml, .supabase/access-token, .netlify/config.json, .wrangler/config,
  .kaggle/kaggle.json, .dbt/profiles.yml, .snowflake/connections.toml, .snowsql/config, .cache/huggingface/token,
  .cache/huggingface/stored_tokens, .huggingface/token, .claude/.credentials.json, .codex/auth.json,
  .gemini/oauth_creds.json, .local/share/opencode/auth.json, .local/share/com.vercel.cli/auth.json, .config/.wrangler,
  .config/composer/auth.json, .config/configstore/firebase-tools.json, .config/containers/auth.json, .config/doctl,
  .config/gcloud, .config/gh/hosts.yml, .config/git/credentials, .config/github-copilot, .config/glab-cli,
  .config/hcloud/cli.toml, .config/helm/registry/config.json, .config/hub, .config/netlify, .config/ngrok, .config/op,
  .config/pypoetry/auth.toml, .config/rclone, .config/sops, .config/stripe, library/keychains, library/cookies,
  library/application support/com.vercel.cli/auth.json, library/application support/doctl,
  library/application support/ngrok, library/application support/pypoetry/auth.toml, library/application support/sops,
  library/preferences/.wrangler, library/preferences/netlify, /library/keychains, /etc/master.passwd,
  appdata/local/microsoft/credentials, appdata/local/microsoft/vault, appdata/local/ngrok, appdata/local/github-copilot,
  appdata/roaming/com.vercel.cli/data/auth.json, appdata/roaming/composer/auth.json, appdata/roaming/doctl,
  appdata/roaming/gcloud, appdata/roaming/github cli/hosts.yml, appdata/roaming/gnupg,
  appdata/roaming/microsoft/credentials, appdata/roaming/microsoft/protect, appdata/roaming/microsoft/usersecrets,
  appdata/roaming/netlify, appdata/roaming/postgresql/pgpass.conf, appdata/roaming/pypoetry/auth.toml,
  appdata/roaming/rclone, appdata/roaming/sops, appdata/roaming/terraform.d/credentials.tfrc.json,
  appdata/roaming/xdg.config/.wrangler, /windows/system32/config/sam, /windows/system32/config/security, /etc/shadow,
  /etc/shadow-, /etc/gshadow, /etc/kubernetes/admin.conf, /etc/kubernetes/super-admin.conf, /etc/mysql/debian.cnf,
  /etc/rancher/k3s/k3s.yaml, /etc/ssl/private, /etc/wireguard, /run/secrets, /var/run/secrets]

# Guarded if they hold a key. These count in a project too.
settings_places: [.bashrc, .bash_profile, .bash_login, .bash_aliases, .profile, .zshrc, .zshenv, .zprofile, .zlogin,
  .config/fish, .gitconfig, .git/config, .config/git, .claude.json, .claude/settings.json, .claude/settings.local.json,
  .mcp.json, .codex/config.toml, .gemini/settings.json, .copilot/config.json, .copilot/mcp-config.json,
  .cursor/mcp.json, .vscode/mcp.json, .vscode/settings.json, .aws/config, .yarnrc, .yarnrc.yml, .terraformrc,
  .gradle/gradle.properties, .config/pip/pip.conf, .pip/pip.conf,
  library/application support/claude/claude_desktop_config.json, appdata/roaming/claude/claude_desktop_config.json,
  appdata/roaming/nuget/nuget.config, /etc/environment]

# Known to hold no secret. Any other hidden file in a home folder is guarded if it holds a key.
plain_places: [.ssh/config, .ssh/config.d, .ssh/known_hosts, .ssh/known_hosts.old, .ssh/authorized_keys,
  .ssh/allowed_signers, .gnupg/gpg.conf, .gnupg/gpg-agent.conf, .gnupg/dirmngr.conf, .gnupg/common.conf,
  .config/gcloud/configurations, .config/gcloud/active_config, .asdf, .bun, .cache, .cargo, .claude, .codex,
  .config/nvim, .copilot, .cursor, .deno, .editorconfig, .gemini, .gitignore, .gitignore_global, .gradle, .local/bin,
  .local/include, .local/lib, .m2/repository, .npm, .nuget/packages, .nvm, .oh-my-zsh, .pyenv, .rbenv, .rustup, .sdkman,
  .tmux.conf, .tool-versions, .venv, .vim, .vimrc, .virtualenvs]
