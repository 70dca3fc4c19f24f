-- Programs that search files and folders.
local options = require("steerhook.readers.options")
local among, has = options.among, options.has

---@type table<string, steerhook.Reader>
local search = {}

local GREP_VALUED = "-A -B -C -m -d -D -e -f --regexp --file --include --exclude --exclude-dir --max-count"
local RG_VALUED = "-A -B -C -m -M -j -d -E -t -T -g -r -e -f --regexp --file --glob --iglob --type --type-not \z
  --replace --max-count --max-depth --color --sort"
local FIND_SWITCHES = "-H -L -P -E -x -o -a -or -and -not -print -print0 -ls -prune -quit -empty -depth -xdev -mount \z
  -readable -writable -executable -true -false -nouser -nogroup -daystart -follow -noleaf"
local FIND_VALUED = "-name -iname -path -ipath -wholename -iwholename -lname -ilname -regex -iregex -regextype -type \z
  -xtype -maxdepth -mindepth -mtime -mmin -atime -amin -ctime -cmin -newer -newermt -anewer -cnewer -size -perm -user \z
  -group -uid -gid -links -inum -samefile -fstype -printf"

---Whether a search for these patterns may show a line of this file of credentials.
---@param patterns string[]
---@param file string
---@return boolean
local function may_match(patterns, file)
  local readable, text = pcall(fs.read, file)
  if not readable or not text then return true end
  text = text:lower()
  for choice in table.concat(patterns, "|"):lower():gmatch("[^|\n]+") do
    -- Every match holds the longest plain word of its alternative.
    local longest = ""
    for word in choice:gsub("\\%a", " "):gsub("%b[]", " "):gsub("%b{}", "?"):gsub(".[?*]", " "):gmatch("[%w_]+") do
      if #word > #longest then longest = word end
    end
    if #longest < 2 or text:find(longest, 1, true) or choice:find("%)[?*]") then return true end
    if choice:find("key") or choice:find("secret") or choice:find("token") or choice:find("pass") then return true end
  end
  return table.concat(patterns) == ""
end

---Whether a search reaches a file of credentials directly in one of these folders, and may show a line of it.
---@param roots string[]
---@param command steerhook.Command
---@param patterns string[] None if any line may be shown.
---@param globs string[] What the search is limited to, if anything.
---@return boolean
local function hunts(roots, command, patterns, globs)
  for _, root in ipairs(roots[1] and roots or { "." }) do
    local folder = path.resolve(root, command.cwd)
    for _, name in ipairs(require("steerhook.readers.globs").credentials_in(folder)) do
      local reached = not globs[1]
      for _, glob in ipairs(globs) do reached = reached or path.matches(name, glob) end
      if reached and may_match(patterns, folder .. "/" .. name) then return true end
    end
  end
  return false
end

---The words of a search that name or select files.
---@param args string[]
---@param command steerhook.Command
---@param valued string
---@param hidden boolean It searches hidden files beneath folders.
---@return string[]?
local function searched(args, command, valued, hidden)
  local files, given = options.split(args, valued)
  local patterns, globs, narrowed = {}, {}, false
  if not has(args, "ef", "regexp file files=", "tTgr") then patterns[1] = table.remove(files, 1) end
  local roots = table.move(files, 1, #files, 1, {})
  for _, option in ipairs(given) do
    if among("-e --regexp", option.name) then
      patterns[#patterns + 1] = option.value
    elseif option.value and not option.name:find("^%-%-exclude") and not option.value:find("^!")
      and not among("-t -T -r --type --replace", option.name) then
      files[#files + 1] = option.value
      if among("--include -g --glob", option.name) then globs[#globs + 1] = option.value end
    end
    narrowed = narrowed or among("-t --type -l -L -c -q --files", option.name)
  end
  if command:has_flag("-v", "--invert-match", "--passthru") then patterns = {} end
  if hidden and not narrowed and hunts(roots, command, patterns, globs) then return nil end
  return files
end

function search.grep(args, command)
  local deep = has(args, "rRd", "recursive dereference-recursive directories", "ef")
  if has(args, "", "filter= pager= save-config= view=") then return false end
  return searched(args, command, GREP_VALUED, deep), deep
end
search.egrep, search.fgrep, search.zgrep = search.grep, search.grep, search.grep

function search.rg(args, command)
  if has(args, "z", "pre= hostname-bin= search-zip=", "eftTgr") then return false end
  return searched(args, command, RG_VALUED, has(args, "u.", "hidden unrestricted", "eftTgr")), true
end

function search.ag(args, command)
  if has(args, "", "pager") then return false end
  return searched(args, command, "-A -B -C -G -m --ignore", has(args, "u", "hidden unrestricted")), true
end

function search.ack(args, command)
  return options.only(args, "-i -l -w -c -n -v -Q", "-A -B -C") and searched(args, command, "-A -B -C", true), true
end

function search.diff(args, command)
  if has(args, "l", "paginate", "xXILF") then return false end
  local files = options.split(args, "-x --exclude -I")
  -- `diff` compares the files in two folders even without `-r`.
  if not command:has_flag("-q", "--brief") and hunts(files, command, {}, {}) then return false end
  for _, word in ipairs(args) do
    if word:find("^%-%-.*=") and not word:find("^%-%-exclude=") then files[#files + 1] = word end
  end
  return files, true
end

---Whether a listing of this folder stays clear of credential stores and of whole home folders.
---@param root string
---@param command steerhook.Command
---@param shallow boolean?
---@return boolean
local function may_list(root, command, shallow)
  if not root:find("^[/~]") and not root:find("%.[^/]") and command.cwd == call.project
    and call.project ~= path.home() then
    return true
  end
  local credentials, real = require("steerhook.credentials"), path.real(root, command.cwd)
  return not credentials.is_file(real) and (shallow or not credentials.spans_home(real))
end

function search.find(args, command)
  local n, roots, shallow, begun = 1, {}, false, false
  while args[n] do
    local word = args[n]
    if word == "-exec" then
      -- What it runs is a command of the line too.
      repeat n = n + 1 until not args[n] or args[n] == ";" or args[n] == "+" and args[n - 1] == "{}"
    elseif among(FIND_VALUED, word) then
      n, begun = n + 1, true
      shallow = shallow or word == "-maxdepth" and args[n] == "1"
    elseif word:find("^%-") then
      if not among(FIND_SWITCHES, word) then return false end
    elseif not begun and not among("( ) ! ,", word) then
      roots[#roots + 1] = word
    end
    n = n + 1
  end
  for _, root in ipairs(roots[1] and roots or { "." }) do
    if not may_list(root, command, shallow) then return false end
  end
  return {}
end

function search.fd(args, command)
  if has(args, "xX", "exec exec-batch", "etdES") then
    local seen = false
    for _, other in ipairs(call.commands) do seen = seen or other.wrapped_by == command end
    if not seen then return false end
  end
  if has(args, "C", "base-directory search-path", "etdES") then return false end
  local roots = options.split(args, "-e -t -d -E -S --extension --type --max-depth --exclude")
  roots[1] = "."
  for _, root in ipairs(roots) do
    if not may_list(root, command) then return false end
  end
  return {}
end
search.fdfind = search.fd

return search
