-- What is at stake when a command changes a path and all that lies beneath it.

local M = {}

local TEMPORARY = { "/tmp", "/var/tmp", "/private/tmp", "/private/var/tmp", "/var/folders", "/private/var/folders",
  "/dev/shm" }
local REBUILT = { node_modules = true, __pycache__ = true, dist = true, build = true, target = true }

---The path that a word names, with `*` for each part that is computed; nil if it could be anywhere.
---@param command steerhook.Command
---@param word string
---@return string?
local function locate(command, word)
  local cwd, plain = command.cwd, word ---@type string?, string?
  if not cwd and not command.remote then cwd = require("steerhook.words").folder() end
  if word:find("[$`]") and command:is_computed() then plain = require("steerhook.words").expand(word, cwd) end
  if not plain or plain:find("^~") or not (cwd or plain:find("^/") or plain:find("^%a:/")) then return nil end
  if command.remote then return path.resolve(plain, "/") end
  -- A link is followed unless it is the last part of the word.
  local folder, name = plain:match("^(.-)([^/]*)$")
  return path.resolve(name == "" and "." or name, path.real(folder == "" and "." or folder, cwd or "/"))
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
  local target = locate(command, (word:gsub("!%b()", "*")))
  if not target then return not REBUILT[word:match("^%.?/?(.-)/?$")] and "unknown" or nil end
  while target:find("/%*+$") do target = path.dirname(target) end
  local home, project = path.real(path.home() or "/"), path.real(call.project)
  if covers(target, home) then return "everything", target end
  if covers(target, project) then return "project", target end
  if (target .. "/"):find("/%.git/") or covers(target, project .. "/.git") then
    return not (target:find("%.lock$") or target:find("%.sample$")) and "history" or nil, target
  end
  -- Where Claude Code was started in the home folder or above it, there is no project to speak of.
  if not command.remote and path.is_within(target, project) and not path.is_within(home, project) then
    return nil, target
  end
  -- The project may itself lie in a temporary folder, and its neighbours are not scratch files.
  local climbs = word:find("^%.%.") and path.is_within(command.cwd or project, project) or word:find("/%.%.%f[/\0]")
  if not climbs and not path.is_within(target, home) then
    for _, folder in ipairs(TEMPORARY) do
      if target ~= folder and path.is_within(target, folder) then return nil, target end
    end
  end
  return "outside", target
end

return M
