-- Finds mekara's scripts and standards, in the project's `.mekara` and then in the user's.
-- A rule that uses it needs `reads: [~/.mekara]`.
local mekara = {}

---The first of these files in the nearest `.mekara` that has one. A file that cannot be read is absent.
---@param ... string Paths within `.mekara`.
---@return string? text
---@return integer? level 1 for the project, 2 for the user.
local function nearest(...)
  for level, root in ipairs({ call.project, path.home() }) do
    for _, file in ipairs({ ... }) do
      local readable, text = pcall(fs.read, root .. "/.mekara/" .. file)
      if readable and text then return text, level end
    end
  end
end

---@class steerhook.mekara.Script
---@field name string With `/` between its parts.
---@field text string
---@field compiled boolean

---The script that a command or a skill names, if there is one.
---@param typed any
---@return steerhook.mekara.Script?
function mekara.script(typed)
  if type(typed) ~= "string" or not typed:find("^[%w_:/-]+$") then return nil end
  local name = typed:gsub(":", "/"):gsub("^/+", "")
  local underscored = name:gsub("%-", "_")
  local text, level = nearest("scripts/nl/" .. name .. ".md", "scripts/nl/" .. underscored .. ".md")
  if not text then return nil end
  local _, compiled_at = nearest("scripts/compiled/" .. name .. ".py", "scripts/compiled/" .. underscored .. ".py")
  return { name = name, text = text, compiled = compiled_at ~= nil and compiled_at <= level }
end

---Tells Claude to start a compiled script.
---@param script steerhook.mekara.Script
---@param arguments string
---@return string
function mekara.start(script, arguments)
  return "`/" .. script.name .. "` is a compiled mekara script, so do not run it as a skill or follow its steps "
    .. "yourself. Call the `mcp__mekara__start` tool now, with exactly this input:\n\n"
    .. '{"name": ' .. json.encode(script.name) .. ', "arguments": ' .. json.encode(arguments) .. "}"
end

---The script's text with the first `$ARGUMENTS` filled in, and then each standard that the script names.
---@param script steerhook.mekara.Script
---@param arguments string
---@return string
function mekara.expand(script, arguments)
  local parts, seen = { (script.text:gsub("%$ARGUMENTS", function() return arguments end, 1)) }, {}
  for word in script.text:gmatch("@standard:([%w_-]+)") do
    local standard = not seen[word] and nearest("standards/" .. word .. ".md")
    if standard then parts[#parts + 1] = "## @standard:" .. word .. "\n\n" .. standard end
    seen[word] = true
  end
  return table.concat(parts, "\n\n")
end

return mekara
