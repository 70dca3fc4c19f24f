-- Which paths, globs and variable names hold credentials. Paths are absolute, and judged by name alone.
local credentials = {}

-- Files and folders beneath a home folder.
local STORES = " .ssh .aws .gnupg .azure .oci .kube/config .docker/config.json .password-store .config/gcloud \z
  .config/gh/hosts.yml .config/glab-cli .config/hub .config/op .config/doctl .config/rclone .config/sops \z
  .config/github-copilot .config/containers/auth.json .config/composer/auth.json .composer/auth.json \z
  .local/share/keyrings .cargo/credentials.toml .gem/credentials .terraform.d/credentials.tfrc.json .m2/settings.xml \z
  .claude/.credentials.json .codex/auth.json .cache/huggingface/token .fly/config.yml library/keychains \z
  .config/git/credentials .config/stripe .config/netlify .config/ngrok .config/.wrangler .wrangler/config \z
  .kaggle/kaggle.json .dbt/profiles.yml "
local SYSTEM = " /etc/shadow /etc/shadow- /etc/gshadow /etc/master.passwd /etc/krb5.keytab /etc/ssl/private \z
  /etc/ssh/ssh_host_rsa_key /etc/kubernetes/admin.conf /run/secrets /var/run/secrets /proc/self/environ \z
  /etc/rancher/k3s/k3s.yaml /etc/mysql/debian.cnf "
-- The hidden files and folders of a home folder that are known to hold no credentials, apart from the stores above.
local PLAIN = " .cache .cargo .rustup .npm .nvm .bun .deno .pyenv .rbenv .asdf .sdkman .venv .virtualenvs .claude \z
  .oh-my-zsh .vim .vimrc .tmux.conf .editorconfig .gitconfig .gitignore .gitignore_global .tool-versions .local/bin \z
  .local/lib .local/include .m2/repository .gradle/caches .nuget/packages .config/git .config/nvim "
local NAMES = " .netrc _netrc .pgpass .my.cnf .mylogin.cnf .pypirc .git-credentials .htpasswd .vault-token \z
  .vault_pass .s3cfg .boto .dockercfg .secrets kubeconfig .envrc .flaskenv .dev.vars .databrickscfg .sentryclirc "
local KEYS = " pem key p8 p12 pfx ppk jks keystore kdbx keytab tfstate kubeconfig "
local DATA = " json yml yaml toml ini txt conf cfg xml properties csv tfvars "
local SOURCE = " js mjs cjs ts jsx tsx py rb go rs java kt c h php md rst html "
local TEMPLATES = " example examples sample template tmpl tpl dist default defaults schema "
local SECRET_WORDS = " token secret secrets password passwd passphrase pass pw pat apikey credential credentials creds "
local SERVERS = " database db postgres postgresql pg mysql redis mongo mongodb amqp broker smtp webhook "
local ABOUT_SECRETS = " file path dir name id url uri endpoint type count length limit ttl expiry arn region sock rate "

---@param list string Words, with a space at each end.
---@param word string?
---@return boolean
local function among(list, word)
  return word ~= nil and list:find(" " .. word .. " ", 1, true) ~= nil
end

---Whether it is a pattern for a file of credentials, such as `.env.example`.
---@param file string
---@return boolean
function credentials.is_template(file)
  local name = file:lower():match("[^/]*$")
  -- `example.com.key` and `default.tfstate` are the real thing.
  if among(KEYS, name:match("%.(%w+)$")) then return false end
  for part in name:gmatch("%a+") do
    if among(TEMPLATES, part) then return true end
  end
  return false
end

---@param name string A base name in lower case.
---@return boolean
local function is_public(name)
  return credentials.is_template(name) or name:find("%.pub$") ~= nil or among(SOURCE, name:match("%.(%w+)$"))
end

---Whether it almost surely holds credentials. For guards, which must raise few false alarms.
---@param file string
---@return boolean
function credentials.is_file(file)
  local full = file:lower():gsub("/$", "")
  local name = full:match("[^/]*$")
  local stem, extension = name:match("^(.*)%.(%w+)$")
  if is_public(name) and not full:find("/%.config/gcloud/") then return false end
  if name:find("^%.env%f[%A]") or name:find("%.env$") or among(NAMES, name) or name:find("%.tfstate%.") then
    return true
  end
  if among(KEYS, extension) then
    local certificate = name:find("cert") or name:find("chain") or name:find("^ca%f[%A]") or name:find("crt")
    return not (name:find("pub") or certificate and not name:find("key"))
  end
  if name:find("^id_[rd]sa") or name:find("^id_ecdsa") or name:find("^id_ed25519") then return true end
  if among(DATA, extension) and not full:find("/locales?/") and not full:find("/%.github/") then
    if stem:find("sealed.?secret") or stem:find("external.?secret") then return false end
    if extension == "json" and stem:find("firebase%-adminsdk") then return true end
    if stem:find("%f[%a]secrets?$") or stem:find("%f[%a]credentials$") or stem:find("^secrets%.") then return true end
    if extension == "json" and (stem:find("^client_secret") or stem:find("service.?account")) then return true end
  end
  if among(SYSTEM, full) or full:find("^/proc/.*/environ$") or full:find("^/etc/ssh/.*_key$") then return true end
  if full:find("^/etc/ssl/private/") or full:find("/run/secrets/") then return true end
  if not (full:find("/.", 1, true) or full:find("/keychains", 1, true)) then return false end
  if name == ".npmrc" then return path.dirname(file) == path.home() end
  if full:find("/%.ssh/config$") or full:find("/%.aws/config$") then return false end
  if name:find("^known_hosts") or name == "authorized_keys" then return false end
  -- A store begins with a dot or with `library`, and has up to three parts.
  local folder = full .. "/"
  for found in folder:gmatch("/()[.l]") do
    local at = found --[[@as integer]]
    local stop = at ---@type integer?
    for _ = 1, 3 do
      stop = stop and folder:find("/", stop + 1, true)
      if stop and among(STORES, folder:sub(at, stop - 1)) then return true end
    end
  end
  return false
end

---Whether it lies among the user's own settings, where any tool may keep a token and a shell may export one.
---@param file string
---@return boolean
local function is_personal(file)
  local home = file:find("/.", 1, true) and path.home()
  if not home then return false end
  if not path.is_within(file, home) then home = path.real(home) end
  local first, second = file:match("^/(%.[^/]+)(/?[^/]*)", #home + 1)
  if not first or not path.is_within(file, home) or among(PLAIN, first) or among(PLAIN, first .. second) then
    return false
  end
  local project = path.real(call.project)
  return path.is_within(path.real(home), project) or not path.is_within(path.real(file), project)
end

---Whether it might hold credentials. For approval, which must miss none.
---@param file string
---@return boolean
function credentials.is_suspect(file)
  if credentials.is_file(file) then return true end
  local full = file:lower()
  local name = full:match("[^/]*$")
  if name == "wp-config.php" then return true end
  if is_public(name) then return false end
  if is_personal(file) or full:find("^/etc/wireguard") then return true end
  local stem, extension = name:match("^(.+)%.(%w+)$")
  if not extension or among(DATA, extension) or among(" bak old orig backup ", extension) then
    local last = (stem or name):match("(%a+)%A*$")
    if among(SECRET_WORDS, last) and full ~= "/etc/passwd" then return true end
    if among(" tokens passwords key keys env ", last) and (extension or name ~= last) then return true end
  end
  return among(KEYS, extension) and not name:find("pub") or among(" tfvars gpg ovpn ", extension)
    or among(" .npmrc .yarnrc.yml .claude.json .terraformrc auth.json local.settings.json sudoers cookies ", name)
    or (name:find("^%..*history$") or name:find("%.pem%.") or name:find("%.key%.") or name:find("_rsa$")
      or full:find("/%.?secrets/") or full:find("/%.ssh/") or full:find("/%.aws/") or full:find("/%.kube%f[/\0]")
      or full:find("^/proc/.*mem$") or full:find("^/proc/kcore") or full:find("^/inet%d?/")) ~= nil
    or full:find("^/dev/") ~= nil and not among(" null zero stdin random urandom ", name)
end

---Whether it is a home folder, or lies above one.
---@param folder string
---@return boolean
function credentials.spans_home(folder)
  local home = path.home()
  return among(" / /root /home /Users ", folder) or among(" /home /Users ", folder:match("^(/%a+)/[^/]+$"))
    or home ~= nil and (path.is_within(home, folder) or path.is_within(path.real(home), folder))
end

---Whether a search of this folder and all beneath it would reach a well-known store of credentials.
---@param folder string
---@return boolean
function credentials.lies_beneath(folder)
  local lower = folder:lower()
  for at in lower:gmatch("/()[.l]") do
    if STORES:find(" " .. lower:sub(at --[[@as integer]]) .. "/", 1, true) then return true end
  end
  return credentials.spans_home(folder) or folder:find("^/proc") ~= nil or folder == "/private/etc"
    or SYSTEM:find(" " .. folder .. "/", 1, true) ~= nil
end

---Whether a glob is aimed at credentials, as `.en*` and `~/.a*/*` are, and `*` and `*.json` are not.
---@param glob string
---@return boolean
function credentials.is_glob(glob)
  local name = glob:match("[^/]*$")
  if credentials.is_file((glob:gsub("%*", ""))) and name:find("[^*]") then return true end
  if credentials.is_file((glob:gsub("[*?]", "x"))) then return true end
  local samples = name:find("^%.") and ".env .env.local .env.production .npmrc" .. NAMES
    or name:find("%a") and "id_rsa id_ed25519 credentials server.pem server.key" or ""
  for sample in samples:gmatch("%S+") do
    if path.matches(sample, name) then return true end
  end
  -- Unless it names a hidden folder, a glob reaches only the stores that lie outside one.
  local top = glob:match("^/[^/]*")
  if not top then return false end
  local outside = top:find("[*?[]") or SYSTEM:find(" " .. top .. "/", 1, true) or glob:find("keychains")
  if not (outside or glob:find("/%.") or glob:find("[*?[].*/")) then return false end
  for store in (STORES .. SYSTEM):gmatch("%S+") do
    local full = store:find("^/") and store or path.join(path.home() or "/root", store)
    local reached = path.matches(full, glob) or path.matches(full .. "/x", glob:match("^.*/") .. "*")
    if reached and (glob:find("/%.") or not store:find("^%.")) then return true end
  end
  return false
end

---Whether a variable's name says that it holds a credential.
---@param variable string
---@return boolean
function credentials.is_variable(variable)
  local name = variable:lower()
  local last = name:match("(%a+)%A*$")
  for part in (name:match("^(.*)_ur[li]%f[%A]") or ""):gmatch("%a+") do
    if among(SERVERS, part) and not name:find("public") then return true end
  end
  if among(ABOUT_SECRETS, last) or name:find("public") or name:find("^max_") then return false end
  for part in name:gmatch("%a+") do
    if among(SECRET_WORDS, part) and (#part > 4 or part ~= name or variable == "PAT") then return true end
  end
  if name:find("password$") or name:find("token$") or name:find("secret$") or name:find("_pwd$") then return true end
  if name == "sshpass" or name:find("_webhook$") then return true end
  if among(" cache sort primary foreign partition issue ", name:match("(%a+)_key$")) then return false end
  return name:find("_key$") ~= nil or name:find("_key_base$") ~= nil or name:find("connection_string$") ~= nil
    or name ~= variable and among(" key auth dsn jwt cookie ", last)
end

return credentials
