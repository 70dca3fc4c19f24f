-- What a computed path stands for, where the command line itself makes that plain.

local M = {}

---@param text string
---@return string
local function known_substitutions(text)
  return (text:gsub("`(%a[^`]*)`", "$(%1)"):gsub("%$%(pwd%)", "${PWD}"):gsub("%${TMPDIR:%-/tmp}", "${TMPDIR}")
    :gsub('%$%(mktemp%f[%s)][%s%w_./${}"-]*%)', "/tmp/mktemp")
    :gsub("%$%(git rev%-parse %-%-show%-toplevel%)", "${CLAUDE_PROJECT_DIR}"))
end

---What the line assigns to a variable: nil if nothing, false if that is not plain.
---@param name string
---@return string|false|nil
local function assigned(name)
  local lasts = false
  for _, other in ipairs(call.assigned) do lasts = lasts or other == name end
  local _, count = input.command:gsub("%f[%w_]" .. name .. "%+?=", "")
  if count == 0 and not lasts then return nil end
  if count > 1 or not lasts then return false end
  local line = known_substitutions(input.command)
  if count == 1 then
    local open, value, close = line:match("%f[%w_]" .. name .. "=([\"']?)([%w_./${}-]+)([\"']?)%f[%s;&|)\0]")
    return value and open == close and value or false
  end
  local only = line:match("%f[%w]for%s+" .. name .. "%s+in%s+([%w_./*-]+)%s*[;\n]")
  if only then return only end
  -- In a loop over plain names, any of them stands for the rest.
  local names = " " .. (line:match("%f[%w]for%s+" .. name .. "%s+in%s+([%w_ ./-]+)[;\n]") or "/") .. " "
  if not names:gsub(" /tmp/%w[%w_.-]*", ""):find("%S") then return names:match("%S+") end
  return not (names:find(" /") or names:find("%.%.") or names:find(" %./* ") or names:find("%.git"))
    and names:match("%S+")
end

---A word with what is known filled in, and `*` for the rest; nil if it could begin anywhere.
---@param word string
---@param cwd? string
---@return string?
function M.expand(word, cwd)
  local given = { PWD = cwd, TMPDIR = "/tmp", CLAUDE_PROJECT_DIR = call.project, HOME = path.home() }
  local function value_of(name)
    local value = assigned(name)
    return value == nil and given[name] or value
  end
  word = known_substitutions(word)
  -- Twice, as one variable is often made of another.
  for _ = 1, 2 do
    word = word:gsub("%$([%a_][%w_]*)", "${%1}"):gsub("%${([%w_]+):?%??}", value_of)
  end
  if word:find("^[$`]") then return nil end
  return (word:gsub("%$%b()", "*"):gsub("%$%b{}", "*"):gsub("%b``", "*"):gsub("%$[%w_$@]+", "*"))
end

---Where the line's only `cd` leads.
---@return string?
function M.folder()
  local moves = shell.find({ "cd", "pushd" })
  local word = #moves == 1 and moves[1]:subcommand()
  local folder = word and M.expand(word, call.cwd)
  return folder and not folder:find("[*?~]") and path.resolve(folder) or nil
end

return M
