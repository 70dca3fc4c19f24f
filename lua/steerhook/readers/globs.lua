-- What a glob may stand for. Within the project the disk says; elsewhere only its text does.
local credentials = require("steerhook.credentials")
local globs = {}

local MAX_NAMES = 3000
local names_seen = 0

---The names in a folder; none where the rule may not look.
---@param folder string
---@return string[]
local function list(folder)
  local allowed, names = pcall(fs.list, folder)
  return allowed and names or {}
end

---@param glob string Absolute.
---@return string[]? matches nil if there are too many names to try.
local function expand(glob)
  local found = { "" }
  for part in glob:gmatch("[^/]+") do
    local deeper = {}
    for _, folder in ipairs(found) do
      local wild = part:find("[*?[]")
      for _, name in ipairs(wild and list(folder .. "/") or { part }) do
        names_seen = names_seen + (wild and 1 or 0)
        if names_seen > MAX_NAMES then return nil end
        if not wild or (part:find("^%.") or not name:find("^%.")) and path.matches(name, part) then
          deeper[#deeper + 1] = folder .. "/" .. name
        end
      end
    end
    found = deeper
  end
  return found
end

---Whether reading a glob's matches could show credentials.
---@param word string
---@param folder string
---@param deep boolean? Folders are searched.
---@return boolean
function globs.exposes(word, folder, deep)
  local glob = path.resolve(word, folder)
  if #word > 200 or word:find("[*?[].*%.%./") or credentials.is_glob(glob) then return true end
  local fixed = path.real(glob:match("^([^*?[]*)/") .. "/")
  if credentials.is_suspect(fixed .. "/" .. glob:match("[^/]*$"):gsub("%*", "")) then return true end
  if not path.is_within(fixed, path.real(call.project)) then
    local bounded = not deep and glob:find("%.%w+$") and not glob:find("[*?[].*/")
    if not bounded and credentials.lies_beneath(fixed) then return true end
  end
  local matches = expand(glob)
  for _, match in ipairs(matches or {}) do
    local real = path.real(match)
    if credentials.is_suspect(match) or real ~= match and credentials.is_suspect(real) then return true end
    if deep and real ~= match and credentials.lies_beneath(real) then return true end
  end
  return not matches
end

---Whether a glob of this command could turn into an option, or uses syntax that is not followed here.
---@param command steerhook.Command
---@param folder string
---@return boolean
function globs.may_be_option(command, folder)
  for _, word in ipairs(command.args) do
    if command:is_glob(word) then
      if word:find("(", 1, true) or word:find("^%-[%w-]*[*?[]") then return true end
      for _, name in ipairs(word:find("^[*?[]") and list(folder) or {}) do
        if name:find("^%-") then return true end
      end
    end
  end
  return false
end

---The credential files that lie directly in a folder of the project.
---@param folder string
---@return string[]
function globs.credentials_in(folder)
  local found = {}
  for n, name in ipairs(list(folder)) do
    if n > MAX_NAMES then break end
    if credentials.is_file(folder .. "/" .. name) then found[#found + 1] = name end
  end
  return found
end

return globs
