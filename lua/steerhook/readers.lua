-- Decides whether a command line only reads. Whatever is unknown or in doubt does not.
-- This module runs on every shell call, so each family of programs is loaded only when one of them appears.
local readers = {}

-- No argument makes these write, run something or print what is in a file.
local INERT = " echo true false : test [ [[ (( pwd sleep seq expr basename dirname tr which type whereis whoami id \z
  groups uname nproc uptime free tty locale getconf cal who w users logname sw_vers lscpu lsblk lsusb lspci lsmod \z
  vm_stat vmstat iostat pgrep pidof pstree break continue exit wait popd dirs factor whatis apropos lsb_release \z
  yes tput "
-- These show names and sizes.
local LISTING = " ls stat df realpath readlink cd pushd findmnt getfacl lsattr "
-- These print what is in the files that they are given, and do no more.
local PRINTING = " cat head tail wc nl tac rev cut paste fold fmt column comm join cmp od hexdump strings expand \z
  unexpand pr zcat bzcat xzcat md5 md5sum sha1sum sha224sum sha256sum sha384sum sha512sum shasum b2sum cksum sum \z
  numfmt tsort readelf size otool tokei "
local FAMILIES = {
  git = " git ",
  search = " grep egrep fgrep zgrep rg ag ack find fd fdfind diff ",
  scripts = " sed gsed awk gawk mawk nawk jq yq ",
  gh = " gh glab ",
  containers = " docker podman docker-compose kubectl helm ",
  cloud = " aws gcloud gsutil az terraform tofu pulumi ",
  packages = " npm pnpm yarn bun pip pip3 python python3 uv poetry pipx conda cargo rustup go gem bundle composer \z
    dotnet brew apt apt-cache dpkg dpkg-query rpm pacman apk pyenv rbenv nvm ",
}
local SYSTEM_FOLDERS = " /bin/ /sbin/ /usr/bin/ /usr/sbin/ /usr/local/bin/ /opt/homebrew/bin/ "

---Says whether these arguments only read: `true` if any of them may name a file that is printed, or else a list of
---those that may. The second result is true if folders are searched.
---@alias steerhook.Reader fun(args: string[], command: steerhook.Command): steerhook.Files, boolean?
---@alias steerhook.Files boolean|string[]|nil

---@param list string Words, with a space at each end.
---@param word string?
---@return boolean
local function among(list, word)
  return word ~= nil and word ~= "" and not word:find(" ") and list:find(" " .. word .. " ", 1, true) ~= nil
end

---@param name string
---@return any
local function load_part(name)
  return require("steerhook.readers." .. name)
end

---Whether reading what a word names could show credentials. `--file=NAME` and `-fNAME` name files too.
---@param word string
---@param folder string
---@param deep boolean?
---@return boolean
local function exposes(word, folder, deep)
  local name = word
  if word:find("^%-") then name = word:match("=(.+)") or word:match("^%-%a-([./~].*)") or word:match("^%-f(.+)") end
  if not name or name:find("^%d*$") then return false end
  if name:find("[*?[]") and load_part("globs").exposes(name, folder, deep) then return true end
  local credentials = require("steerhook.credentials")
  local given, real = path.resolve(name, folder), path.real(name, folder)
  return credentials.is_suspect(given) or real ~= given and credentials.is_suspect(real)
    or deep == true and credentials.lies_beneath(real)
end

---@param entries string[]? Each a program, or a program and its first words.
---@param program string
---@param args string[]
---@return boolean
local function is_listed(entries, program, args)
  for _, entry in ipairs(entries or {}) do
    if (program .. " " .. table.concat(args, " ") .. " "):find(entry .. " ", 1, true) == 1 then return true end
  end
  return false
end

---@param command steerhook.Command
---@param args string[] With no computed word left.
---@param folder string
---@param added string[]?
---@return boolean
local function only_reads(command, args, folder, added)
  local program = command.program
  local files, deep
  if among(PRINTING, program) or is_listed(added, program, args) then
    files = true
  else
    local family = "tools"
    for name, programs in pairs(FAMILIES) do
      if among(programs, program) then family = name end
    end
    local reader = load_part(family)[program]
    if reader then files, deep = reader(args, command) end
    if not files and #args == 1 then files = load_part("versions")(program, args[1]) end
  end
  if not files or deep and exposes(".", folder, true) then return false end
  for _, word in ipairs(files == true and args or files --[[@as string[] ]]) do
    if exposes(word, folder, deep) then return false end
  end
  return true
end

---@param command steerhook.Command
---@param options steerhook.ReaderOptions
---@return boolean
local function is_reader(command, options)
  local program, args = command.program, command.args
  if command.path ~= program and not among(SYSTEM_FOLDERS, command.path:match("^.*/")) then return false end
  if command.remote or #args > 200 or is_listed(options.remove, program, args) then return false end
  if (command.wrapped_by or next(command.env)) and not load_part("prefixes").are_plain(command) then return false end
  local folder = command.cwd or load_part("words").likely_folder()
  if not folder then return false end
  for _, redirect in ipairs(command.redirects) do
    local sources = redirect.harmless and { redirect.target }
      or redirect.op == "<" and load_part("words").values(redirect.target)
    for _, source in ipairs(redirect.op == "<" and sources or {}) do
      if exposes(source, folder) then return false end
    end
    if not sources then return false end
  end
  if among(INERT, program) then return true end
  if among(LISTING, program) then
    local words = folder .. "/" .. table.concat(args, "/") .. "/"
    return not (words:find("/%.ssh/") or words:find("/%.aws/") or words:find("/%.gnupg/"))
  end
  if program == "printf" then
    -- `-v` and `%n` assign to a variable.
    return not ((args[1] or ""):find("^[-$`][^-]") or (args[args[1] == "--" and 2 or 1] or ""):find("%%n"))
  end
  if command:is_glob() and load_part("globs").may_be_option(command, folder) then return false end
  for _, variant in ipairs(command.dynamic and load_part("words").variants(command) or { args }) do
    if not variant or not only_reads(command, variant --[[@as string[] ]], folder, options.add) then return false end
  end
  return true
end

---@class steerhook.ReaderOptions
---@field add? string[] More that only read, whatever follows: a program, or a program and its first words.
---@field remove? string[] Never approved, in the same form.

---Approves the commands of the call that only read. The call is approved once rules have covered all of them.
---@param options? steerhook.ReaderOptions
---@return steerhook.Answer?
function readers.approve(options)
  local text, commands = input.command, call.commands
  if type(text) ~= "string" or #text > 10000 or #commands > 100 or not call.parsed then return nil end
  if text:find("[$`][^?]") and load_part("words").has_risky_expansion(text) then return nil end
  local covered = {}
  for _, command in ipairs(commands) do
    if is_reader(command, options or {}) then covered[#covered + 1] = command end
  end
  if #covered == 0 then return nil end
  return approve(covered, { assignments = #call.assigned > 0 and load_part("prefixes").assigns_plainly(text) })
end

return readers
