-- Finds what a line asks of tools that take verbs: cloud, hosting and database CLIs.
--
-- A phrase describes a command, as in `compose down -v|--volumes`:
--   word       the next operand, in any letter case; `*` stands for any text
--   ...        any operands, but none past a harmless verb such as `describe`
--   -f, --f=0  an option, wherever it stands, and its value if one is given
--   a|b        either; a leading `!` makes it neither of these options
local cloud = {}

---@param list string Names joined by `|`.
---@param name string
---@return boolean
local function has(list, name)
  return ("|" .. list .. "|"):find("|" .. name .. "|", 1, true) ~= nil
end

local LAUNCHERS = "npm|pnpm|yarn|bun|node|ts-node|tsx|php|python|ruby|sail|symfony|spring|microk8s|minikube|k3s|k0s"
local IMAGES = "aws-cli|kubectl|helm|terraform|opentofu|rclone|flyway|liquibase"
local HARMLESS = "create|describe|get|show|list|ls|cat|cp|ssh|update|help|find|tail|read|call|invoke|start|new|put|set"
  .. "|execute|submit|restart|connect|open"
local REHEARSALS = "--help|-help|--dry-run|-dry-run|--dryrun|--preview-only|--what-if|--pretend"
  .. "|--generate-cli-skeleton"

---The tool's plain name: `wrangler` for `wrangler@latest`, `python` for `python3.12`.
---@param cmd steerhook.Command
---@return string
function cloud.name(cmd)
  local name = cmd.program:lower():gsub("@.*", ""):gsub(":%d.*", ""):gsub(":latest$", ""):gsub("%.exe$", "")
  return name:match("^(python)[%d.]*$") or name:match("^(php)[%d.]*$") or name
end

---The command that begins at one of this command's arguments.
---@param cmd steerhook.Command
---@param first? string
---@return steerhook.Command?
local function from(cmd, first)
  local words = {}
  for _, word in ipairs(cmd.args) do
    if word == first or #words > 0 and word ~= "--" then words[#words + 1] = shell.quote(word) end
  end
  local parsed, commands = pcall(shell.parse, table.concat(words, " "))
  return parsed and commands[1] or nil
end

---The tool that `pnpm wrangler`, `php artisan` or `docker run amazon/aws-cli` starts, else the command itself.
---@param cmd steerhook.Command
---@return steerhook.Command
function cloud.launched(cmd)
  local runner = cmd.wrapped_by
  if runner and runner.program == "docker" and runner:subcommand() == "run" then
    local image = from(runner, runner:operands()[2])
    if image and has(IMAGES, cloud.name(image)) and cloud.name(image) ~= cmd.program then return image end
  end
  for _ = 1, 3 do
    if not has(LAUNCHERS, cloud.name(cmd)) then break end
    local operands = cmd:operands()
    local skipped = ({ run = 1, workspace = 2 })[operands[1] or ""] or 0
    local tool = cmd:flag_value("-m") or operands[skipped + 1]
    if cmd.program == "minikube" and tool ~= "kubectl" then break end
    cmd = from(cmd, tool) or cmd
  end
  return cmd
end

---Whether an option is given, and not switched off as in `--force=false`.
---@param cmd steerhook.Command
---@param option string `--name` or `--name=value`.
---@return boolean
local function given(cmd, option)
  local name, value = option:match("^(.-)=(.*)")
  if name then return (cmd:flag_value(name) or ""):lower() == value end
  for _, word in ipairs(cmd.args) do
    if word == option .. "=false" or word == option .. "=none" then return false end
  end
  return cmd:has_flag(option)
end

---Whether the command only prints help or what it would do, or acts on an emulator.
---@param cmd steerhook.Command
---@return boolean
function cloud.rehearses(cmd)
  for _, word in ipairs(cmd.args) do
    local option = word:match("^[^=]*")
    if has(REHEARSALS, option) and given(cmd, option) then return true end
  end
  -- LocalStack's address.
  if cmd.program == "aws" and (cmd:flag_value("--endpoint-url") or ""):find("^http://localhost:4566/?$") then
    return true
  end
  -- Before a word, `-h` may name a host.
  local last = cmd.args[#cmd.args]
  return last == "-h" or cmd:subcommand() == "help" or cmd.program == "aws" and last == "help"
end

---Whether the command fits a phrase.
---@param cmd steerhook.Command
---@param phrase string
---@return boolean
function cloud.says(cmd, phrase)
  -- The word after an option that the parser does not know may be its value.
  local maybe_value = {}
  for n = 2, #cmd.args do
    if cmd.args[n - 1]:find("^%-%-?[^=-][^=]*$") then maybe_value[cmd.args[n]] = true end
  end
  local operands, at, open = cmd:operands(), 0, false
  for part in phrase:gmatch("%S+") do
    local found = false
    if part == "..." then
      open = true
    elseif part:find("^!?%-") then
      for option in part:gmatch("[^|!]+") do found = found or given(cmd, option) end
      if found == (part:sub(1, 1) == "!") then return false end
    else
      repeat
        at = at + 1
        local word = operands[at]
        if not word then return false end
        for choice in part:gsub("[-.]", "%%%0"):gsub("%*", ".*"):gmatch("[^|]+") do
          found = found or word:lower():find("^" .. choice .. "$") ~= nil
        end
        if not found and (has(HARMLESS, word) or not (open or maybe_value[word])) then return false end
      until found
      open = part == "*" and maybe_value[operands[at]] or false
    end
  end
  return true
end

---@type table<steerhook.Command, steerhook.Command>
local launched = {}

---The line's commands that run one of these tools in earnest: no help and no dry run.
---@param tools string Names joined by `|`.
---@return steerhook.Command[]
function cloud.find(tools)
  local found = {}
  for _, written in ipairs(call.commands) do
    local cmd = launched[written] or cloud.launched(written)
    launched[written] = cmd
    if has(tools, cloud.name(cmd)) and not cloud.rehearses(cmd) then found[#found + 1] = cmd end
  end
  return found
end

---Whether the line runs one of these tools in earnest, with any of these phrases.
---@param tools string Names joined by `|`.
---@param ... string
---@return boolean
function cloud.runs(tools, ...)
  for _, cmd in ipairs(cloud.find(tools)) do
    for _, phrase in ipairs({ ... }) do
      if cloud.says(cmd, phrase) then return true end
    end
  end
  return false
end

return cloud
