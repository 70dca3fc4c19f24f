-- What is at stake when a command changes a path and all that lies beneath it.

local M = {}

local TEMPORARY = { "/tmp", "/var/tmp", "/private/tmp", "/private/var/tmp", "/var/folders", "/private/var/folders",
  "/dev/shm" }
local REBUILT = { node_modules = true, __pycache__ = true, dist = true, build = true, target = true }

---The value of a variable, if the line makes it plain.
---@param name string
---@param cwd? string
---@return string?
local function value_of(name, cwd)
  local value = input.command:match("%f[%w_]" .. name .. "=[\"']?([^\n;&|]*)")
  if not value then return ({ PWD = cwd, TMPDIR = "/tmp", CLAUDE_PROJECT_DIR = call.project })[name] end
  for _, assigned in ipairs(call.assigned) do
    if assigned == name and select(2, input.command:gsub("%f[%w_]" .. name .. "%+?=", "")) == 1 then
      return value:match("^%$%(mktemp") and "/tmp/mktemp" or value:match("^([%w_./-]+)[\"']?%s*$")
    end
  end
end

---The path that a word names, with `*` for each part that is computed; nil if it could be anywhere.
---@param command steerhook.Command
---@param word string
---@return string?
function M.locate(command, word)
  if word:find("[$`]") and command:is_computed() then
    word = word:gsub("^%$%(pwd%)", "$PWD"):gsub("^%${TMPDIR:%-/tmp}", "$TMPDIR"):gsub("%${([%w_]+):?%??}", "$%1\0")
    word = word:gsub("%$([%a_][%w_]*)\0?", function(name) return value_of(name, command.cwd) end)
    if word:find("^[$`]") then return nil end
    word = word:gsub("%$%b()", "*"):gsub("%$%b{}", "*"):gsub("%b``", "*"):gsub("%$[%w_$@]+\0?", "*")
  end
  if word:find("^~") or not (command.cwd or word:find("^/") or word:find("^%a:/")) then return nil end
  if command.remote then return path.resolve(word, "/") end
  -- A link is followed unless it is the last part of the word.
  local folder, name = word:match("^(.-)([^/]*)$")
  return path.resolve(name == "" and "." or name, path.real(folder == "" and "." or folder, command.cwd or "/"))
end

---Whether a path, which may be a glob, names this place or a folder above it.
---@param target string
---@param place string
---@return boolean
local function covers(target, place)
  local names = place:gmatch("[^/]+")
  for part in target:gmatch("[^/]+") do
    local name = names()
    local pattern = part:gsub("%b[]", "?"):gsub("%*+", "*"):gsub("%p", function(mark)
      return mark == "*" and ".*" or mark == "?" and "." or "%" .. mark
    end)
    if not name or part ~= name and not name:find("^" .. pattern .. "$") then return false end
    if name == ".git" and not part:find("^%.") then return false end
  end
  return true
end

---@alias steerhook.Stake
---| "everything" # The root, the home folder, or a folder above that.
---| "project" # The whole project.
---| "history" # A `.git` folder, or part of one.
---| "outside" # Something that is neither in the project nor in a temporary folder.
---| "unknown" # The path is computed, or its folder is not known.

---What lies at a word; nil for a path inside the project or inside a temporary folder.
---@param command steerhook.Command
---@param word string
---@return steerhook.Stake? stake
---@return string? target The path, without a closing `/*`.
function M.stake(command, word)
  if word == "" then return nil end
  local target = M.locate(command, word)
  if not target then return not REBUILT[word:match("^%.?/?(.-)/?$")] and "unknown" or nil end
  while target:find("/%*+$") do target = path.dirname(target) end
  local home, project = path.real(path.home() or "/"), path.real(call.project)
  if covers(target, home) then return "everything", target end
  if covers(target, project) then return "project", target end
  if (target .. "/"):find("/%.git/") or covers(target, project .. "/.git") then
    return not target:find("%.lock$") and "history" or nil, target
  end
  -- Where Claude Code was started in the home folder or above it, there is no project to speak of.
  if not command.remote and path.is_within(target, project) and not path.is_within(home, project) then
    return nil, target
  end
  if not path.is_within(target, home) and not (word .. "/"):find("%f[^/\0]%.%./") then
    for _, folder in ipairs(TEMPORARY) do
      if target ~= folder and path.is_within(target, folder) then return nil, target end
    end
  end
  return "outside", target
end

return M
