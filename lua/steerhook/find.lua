-- What `find`, `fd` or a listing would hand to a command.

local files = require("steerhook.files")

local M = {}

local FINDERS = { find = true, gfind = true, bfs = true, fd = true, fdfind = true }
local FILTERS = { grep = true, egrep = true, sort = true, uniq = true, head = true, tail = true, tee = true }
local NAMES = { ["-name"] = true, ["-iname"] = true, ["-path"] = true, ["-ipath"] = true, ["-wholename"] = true }
local NARROW = { ["-regex"] = true, ["-iregex"] = true, ["-empty"] = true, ["-xtype"] = true, ["-inum"] = true }

---@param search steerhook.Command
---@return string[] roots
---@return string[] names Globs for what is selected; none for everything.
local function read_find(search)
  local args, roots, names, at = search.args, {}, {}, 1
  while (args[at] or ""):find("^%-[HLPEXdsx-]$") do at = at + 1 end
  while args[at] and not args[at]:find("^[-(!]") do roots[#roots + 1], at = args[at], at + 1 end
  local negated = 0
  for n = at, #args do
    local word, after = args[n], args[n + 1] or ""
    local denied = args[n - 1] == "!" or args[n - 1] == "-not"
    if word == "(" and (denied or negated > 0) then negated = negated + 1 end
    if word == ")" and negated > 0 then negated = negated - 1 end
    -- A test that comes after the action does not hold it back.
    if word == "-delete" or word:find("^%-exec") then
      if args[n - 1] == "-o" or args[n - 1] == "-or" then names = {} end
      if word == "-delete" or #names == 0 then break end
    end
    if word == "-prune" and (after == "-o" or after == "-or") then names = {} end
    if not denied and negated == 0 then
      if NAMES[word] then names[#names + 1] = after:gsub("^[.*]/", "") end
      if NARROW[word] and after ~= ".*" or word == "-type" and after == "l" then names[#names + 1] = "some" end
    end
  end
  return roots, names
end

---@param search steerhook.Command
---@return string[] roots
---@return string[] names
local function read_fd(search)
  local roots = search:operands()
  local pattern = table.remove(roots, 1) or "."
  local narrow = pattern:find("%w") or search:has_flag("-e", "--extension")
  return roots, { pattern:find("%.git%f[%W]") and ".git" or narrow and "some" or nil }
end

---@param listing steerhook.Command
---@return string[] roots
---@return string[] names
local function read_listing(listing)
  local words = listing:operands()
  if listing.program == "git" then table.remove(words, 1) end
  return words, { listing:has_flag("--deleted") and "some" or nil }
end

---The search or listing that feeds a command, through `-exec` or through a pipe and `xargs`.
---@param command steerhook.Command
---@return steerhook.Command?
function M.feeding(command)
  local outer = command.wrapped_by
  while outer do
    if FINDERS[outer.program] then return outer end
    outer = outer.wrapped_by
  end
  local source = command.piped_from
  if source and (source.program == "ls" or source.program == "git" and source:subcommand() == "ls-files") then
    return source
  end
  while source and FILTERS[source.program] do source = source.piped_from end
  return source and FINDERS[source.program] and source or nil
end

---What is at stake if all that a search finds is changed.
---@param search steerhook.Command
---@return steerhook.Stake?
function M.stake(search)
  local read = not FINDERS[search.program] and read_listing or search.program:find("^fd") and read_fd or read_find
  local roots, names = read(search)
  for _, root in ipairs(roots[1] and roots or { "." }) do
    for _, name in ipairs(names[1] and names or { "*" }) do
      local stake = files.stake(search, root .. "/" .. (name == "*.*" and "*" or name))
      if stake then return stake end
    end
  end
end

return M
