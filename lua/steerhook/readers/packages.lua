-- The subcommands of package managers that only query.
local options = require("steerhook.readers.options")
local among, has = options.among, options.has

---@type table<string, steerhook.Reader>
local packages = {}

---@class steerhook.Manager
---@field [1] string Its queries, in the form of `options.is_query`.
---@field deny? string Long options that make a query write, run something or use another server.
---@field letters? string The same, for short options.
---@field switches? string Options that may come before the subcommand.
---@field valued? string The same, with a value.

local PIP = {
  "list show freeze check inspect help index/versions cache/dir cache/info cache/list",
  deny = "log log-file local-log python= index-url extra-index-url requirement",
  letters = "ir",
}

---@type table<string, steerhook.Manager>
local MANAGERS = {
  npm = {
    "ls list ll la view info show v outdated explain why search root prefix whoami ping fund query audit pkg/get \z
      dist-tag/ls owner/ls cache/ls run/ run-script/",
    deny = "registry= logs-dir cache userconfig browser which",
    switches = "-g --global", valued = "-w --workspace --prefix",
  },
  pnpm = {
    "ls list ll why outdated view info root bin audit licenses/list licenses/ls store/path store/status",
    deny = "fix registry= ignore= ignore-unfixable=",
    switches = "-r -g -w --recursive", valued = "--filter -F -C --dir",
  },
  yarn = {
    "list info why outdated audit licenses/list workspaces/list workspaces/info npm/info cache/dir",
    deny = "registry use-yarnrc",
  },
  bun = { "outdated pm/ls pm/bin" },
  pip = PIP,
  pip3 = PIP,
  uv = {
    "pip/list pip/show pip/freeze pip/check pip/tree python/list python/find python/dir tool/list tool/dir cache/dir \z
      self/version version/ help",
    deny = "python= index= index-url= cache-dir=", letters = "p",
  },
  poetry = { "show check env/info env/list version/" },
  pipx = { "list" },
  conda = { "list info search env/list", deny = "unsafe-channels all", letters = "a" },
  cargo = {
    "tree metadata search info version pkgid locate-project verify-project read-manifest",
    deny = "config= index=", letters = "Z",
  },
  rustup = { "show which check toolchain/list target/list component/list override/list default/" },
  gem = { "list search info contents which dependency outdated specification", deny = "config-file" },
  bundle = { "list show info outdated version", deny = "install outdated" },
  composer = { "show info outdated why why-not depends licenses validate search" },
  dotnet = { "sln/list nuget/list/source tool/list" },
  brew = {
    "list ls info abv search outdated deps uses leaves desc config doctor missing options cat log formulae casks \z
      commands tap-info tap/ services/ services/list services/info help",
    deny = "github= eval-all=",
  },
  apt = { "list show search policy depends rdepends showsrc", deny = "option config-file", letters = "oc" },
  ["apt-cache"] = {
    "show showpkg search policy depends rdepends madison pkgnames stats",
    deny = "option config-file pkg-cache src-cache", letters = "ocps",
  },
  apk = { "info list search policy", deny = "update-cache", letters = "U" },
  pyenv = { "versions version which prefix root" },
  rbenv = { "versions version which prefix root" },
  nvm = { "ls list current which ls-remote" },
}

for program, manager in pairs(MANAGERS) do
  packages[program] = function(args)
    if has(args, manager.letters or "", manager.deny) then return false end
    local verbs = options.verbs(args, manager.switches or "", manager.valued or "")
    if among("npm pnpm yarn", program) then
      if verbs[1] == "audit" and table.concat(args, " "):find(" fix") then return false end
      if verbs[1] == "config" and verbs[2] == "get" then
        return #args == 3 and among("registry prefix cache store-dir", args[3]) and {}
      end
    end
    local own = program == "brew" and among("--prefix --cellar --repository --cache", args[1])
      or program == "dotnet" and #args == 1 and among("--info --list-sdks --list-runtimes", args[1])
    return (own or options.is_query(manager[1], verbs, args)) and {}
  end
end

function packages.python(args, command)
  local rest = table.move(args, 3, #args, 1, {})
  if args[1] ~= "-m" then return false end
  if args[2] == "json.tool" then
    local files = options.only(rest, "--sort-keys --compact --no-ensure-ascii", "--indent")
    return files and #files <= 1 and not (files[1] or ""):find("[*?[]") and files
  end
  return args[2] == "pip" and (#rest == 1 and rest[1] == "--version" or packages.pip(rest, command))
end
packages.python3 = packages.python

function packages.go(args)
  for _, word in ipairs(args) do
    local flag = word:match("^%-+([^=]*)")
    if flag and not among("m json f deps all versions u e test short src c", flag) then return false end
    if args[1] == "env" and flag and flag ~= "json" then return false end
  end
  return options.is_query("version env list doc help mod/graph mod/why mod/verify", args) and {}
end

function packages.dpkg(args)
  return options.only(args, "-l -L -s -S -W --list --listfiles --status --search --show --get-selections \z
    --print-architecture", "-f --showformat") and among("-l -L -s -S -W", args[1]) and {}
    or #args == 1 and among("--list --get-selections --print-architecture", args[1])
end
packages["dpkg-query"] = packages.dpkg

function packages.rpm(args)
  return (args[1] or ""):find("^%-q") and not table.concat(args):find("%%")
    and options.only(args, "-q -a -i -l -f -R -c -d --last --requires --provides --changelog", "") and {}
end

function packages.pacman(args)
  return ((args[1] or ""):find("^%-Q[ilsoeqdtmnu]*$") or among("-Ss -Si", args[1]))
    and options.only({ table.unpack(args, 2) }, "", "") and {}
end

return packages
