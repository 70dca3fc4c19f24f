-- Utilities and builtins that only read, unless some option or operand is given.
local options = require("steerhook.readers.options")
local among, has, only = options.among, options.has, options.only

---@type table<string, steerhook.Reader>
local tools = {}

-- For each: the short and the long options that write or run something, and the letters that take a value.
local DENIED = {
  sort = { "oT", "output compress-program temporary-directory files0-from", "kt" },
  base64 = { "o", "output" },
  base32 = { "o", "output" },
  iconv = { "o", "output", "ft" },
  file = { "Cf", "compile files-from" },
  tree = { "oR", "fromfile", "IP" },
  bat = { "", "pager= paging= generate-config-file= diagnostic=" },
  objdump = { "", "plugin" },
  nm = { "", "plugin" },
  shellcheck = { "" },
  eza = { "" },
  ss = { "KDF", "kill diag filter=" },
  netstat = { "z" },
  lsof = { "D", "", "iscpu" },
  mdfind = { "" },
  dig = { "fk" },
  host = { "" },
  nslookup = { "" },
  last = { "" },
  journalctl = { "", "vacuum-size vacuum-time vacuum-files rotate flush sync relinquish-var smart-relinquish-var \z
    setup-keys update-catalog cursor-file" },
  dmesg = { "cCDEnF", "clear read-clear console-off console-on console-level file", "lf" },
}

for program, denied in pairs(DENIED) do
  tools[program] = function(args)
    if program == "bat" and args[1] == "cache" or has(args, denied[1], denied[2], denied[3]) then return false end
    return program == "tree" and options.split(args, "-I -P") or true
  end
end

---A reader that takes these options, and at most so many operands. With more, it would write or change something.
---@param most integer
---@param switches string
---@param valued? string
---@return steerhook.Reader
local function limited(most, switches, valued)
  return function(args)
    local operands = only(args, switches, valued or "")
    -- Some versions take an option after the input as the name of the output.
    if not operands or #operands > most or operands[1] and operands[#operands] ~= args[#args] then return false end
    return not table.concat(operands):find("[*?[]") and operands
  end
end

tools.uniq = limited(1, "-c -d -D -u -i -z --count --repeated --unique --ignore-case", "-f -s -w")
tools.hostname = limited(0, "-f -s -d -i -I -A --fqdn --short")
tools.arch = limited(0, "")
tools.mount = limited(0, "-l", "-t")
tools.ifconfig = limited(1, "-a")
tools.hash = limited(0, "")
tools.history = limited(1, "")
tools.jobs = limited(0, "-l -p")
tools.alias = limited(0, "-p")
tools.umask = limited(0, "-S")
tools.ulimit = limited(0, "-a -n -s -u -c -v -H -S")
tools.hostnamectl = limited(0, "")
tools.timedatectl = limited(0, "")
tools["nvidia-smi"] = limited(0, "-L -q", "--query-gpu --format")
tools["xcode-select"] = limited(0, "-p -v --print-path --version")
tools["pkg-config"] = limited(9, "--modversion --exists --cflags --libs --list-all")
tools.rustc = limited(0, "-v -V --version --verbose")
tools.top = limited(0, "-b", "-n -l -o -p")

function tools.xxd(args, command)
  -- It has no bundles: `-ps` is one switch.
  return not (" " .. table.concat(args, " ")):find(" %-%a%a")
    and limited(1, "-p -u -b -i -a -e", "-l -s -c -g")(args, command)
end

function tools.du(args)
  return not has(args, "X", "files0-from exclude-from") and {}
end

function tools.less(args)
  return not (" " .. table.concat(args, " ")):find(" %+") and only(args, "-N -S -R -F -X -i", "")
end
tools.more = tools.less

function tools.date(args)
  local operands = only(args, "-u -R -j --utc --iso-8601 --rfc-3339 --rfc-email", "-d --date -r -v")
  if #args == 1 and args[1]:find("^%-u?I%l*$") then return {} end
  return operands and #operands <= 1 and (operands[1] or "+"):find("^%+") and {}
end

function tools.ps(args)
  -- BSD's `e` and macOS's `-E` add each process's environment.
  for n, word in ipairs(args) do
    local is_value = (args[n - 1] or ""):find("^%-%a*[oOpuUCG]$") or among("--sort o", args[n - 1])
    if word:find("^%-%a*E") or word:find("env") or word:find("^%a*e%a*$") and not is_value then return false end
  end
  return {}
end

function tools.command(args)
  return among("-v -V", args[1]) and {}
end

function tools.read(args)
  local names = only(args, "-r", "-d")
  for _, name in ipairs(names or {}) do
    if not name:find("^[%l_][%l%d_]*$") then return false end
  end
  return names and {}
end

function tools.set(args)
  for _, word in ipairs(args) do
    if not (word:find("^[-+][euxo]+$") or among("pipefail errexit nounset", word)) then return false end
  end
  return #args > 0 and {}
end

function tools.export(args)
  for _, word in ipairs(args) do
    local name, value = word:match("^([%u_]+)=(.*)$")
    if not (name and require("steerhook.readers.prefixes").is_setting(name, value)) then return false end
  end
  return #args > 0 and {}
end

function tools.printenv(args)
  for _, name in ipairs(args) do
    if not name:find("^[%w_]+$") or require("steerhook.credentials").is_variable(name) then return false end
  end
  return #args > 0 and {}
end

-- The commands of the script are commands of the line too.
function tools.sh(args, command)
  if args[1] == "-n" then return #args == 2 and not args[2]:find("^[-+]") end
  return #args == 2 and among("-c -lc -ec", args[1]) and not args[2]:find("^[-+]") and not command.dynamic
    and not command:is_glob() and args[2] ~= "{}" and {}
end
tools.bash, tools.zsh, tools.dash = tools.sh, tools.sh, tools.sh

function tools.man(args)
  return only(args, "-k -f -w", "") and not table.concat(args):find("/") and {}
end

function tools.tar(args)
  local rest = table.move(args, 1, #args, 1, {})
  rest[1] = (rest[1] or ""):gsub("^%a", "-%0")
  if args[1] and args[1]:find("^%a*f%a") then rest[1] = rest[1]:gsub("f", "") .. "f" end
  local lists = false
  for _, option in ipairs(select(2, options.split(rest, "-f --file"))) do
    lists = lists or among("-t --list", option.name)
  end
  -- An archive named `host:file` is read over a remote shell.
  return lists and only(rest, "-t -v -z -j -J --list --verbose --gzip", "-f --file")
    and not table.concat(args):find(":") and {}
end

function tools.unzip(args)
  return among("-l -t -v -Z -Z1", args[1]) and only({ table.unpack(args, 2) }, "", "") and {}
end

function tools.cloc(args)
  return only(args, "--by-file --json --quiet", "--exclude-dir --include-lang")
end

function tools.xmllint(args)
  for _, word in ipairs(args) do
    if word:find("^%-.") and not among("--noout --format --xpath", word) or word:find("://") then return false end
  end
  return true
end

function tools.openssl(args)
  local shown = "-in -noout -text -dates -enddate -subject -issuer -serial -fingerprint -sha256"
  for _, word in ipairs(args) do
    if word:find("^%-") and not among(shown, word) then return false end
  end
  -- It prints only the certificate, even from a file that holds a key too.
  return args[1] == "x509" and {}
end

function tools.zipinfo()
  return {}
end

function tools.gzip(args)
  return among("-l -t -dc -cd -c", args[1]) and only(args, "-l -t -d -c -v", "")
end
tools.gunzip = tools.gzip

function tools.ping(args)
  return has(args, "c") and only(args, "-4 -6 -n -q", "-c -W -w -t") and {}
end

function tools.ip(args)
  local n = 1
  while among("-4 -6 -br -brief -s -j -json -c -o -d", args[n]) do n = n + 1 end
  return among("a addr address l link r route n neigh rule", args[n])
    and (not args[n + 1] or among("show list get", args[n + 1])) and {}
end

function tools.sysctl(args)
  return only(args, "-a -n", "") and not table.concat(args):find("=") and {}
end

function tools.getent(args)
  return among("passwd group hosts ahosts services", args[1]) and {}
end

function tools.crontab(args)
  return #args == 1 and args[1] == "-l" and {}
end

function tools.systemctl(args)
  local verbs = options.verbs(args, "--user --no-pager --failed --all -a -l -q --quiet", "-t --type --state")
  return not has(args, "HM", "host machine") and (among("status is-active is-enabled is-failed list-units \z
    list-unit-files list-timers list-sockets list-dependencies", verbs[1])
    or #args == 1 and args[1] == "--failed") and {}
end

function tools.steerhook(args)
  -- `eval` and `test` run a rule's Lua, which can read files and variables.
  return among("list packs check", args[1])
end

return tools
