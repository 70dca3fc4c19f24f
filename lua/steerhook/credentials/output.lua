-- Follows a command's output, to tell showing a credential from handing it to a program.
local output = {}

-- These print what they are given, in some form.
local FILTERS = " cat tee head tail less more sort uniq grep egrep rg sed awk cut tr jq yq base64 xxd od rev fold \z
  column nl strings xargs echo curl nc "
local SECRET_WORDS = "key token secret pass cred auth api aws azure github gh_ openai anthropic stripe database db_ url"

---Whether a filter prints at most the names of `NAME=value` lines.
---@param filter steerhook.Command
---@return boolean
local function drops_values(filter)
  local program, words = filter.program, table.concat(filter.args, " "):lower()
  if program == "cut" then return words:find("%-d ?=") ~= nil and filter:flag_value("-f") == "1" end
  if program == "awk" then return words:find("%-f ?=") ~= nil and words:find("print %$1%s*}") ~= nil end
  if program == "sed" then return words:find("s/=%.[*+]") ~= nil end
  if program ~= "grep" and program ~= "rg" then return program == "wc" end
  local pattern = filter:has_flag("-o") and filter:operands()[1] or ""
  return filter:has_flag("-q", "-c", "-l", "--quiet", "--count", "--files-with-matches")
    or pattern:find("^%^%[[%w_-]+%][*+]=?$") ~= nil or pattern:find("^%^%[%^#?=#?%][*+]=?$") ~= nil
end

---@param filter steerhook.Command
---@return boolean
local function drops_secrets(filter)
  if drops_values(filter) then return true end
  local program, words = filter.program, table.concat(filter.args, " "):lower()
  if not (program:find("grep$") or program == "rg") or filter:has_flag("-v") then return false end
  for word in SECRET_WORDS:gmatch("%S+") do
    if words:find(word, 1, true) then return false end
  end
  return (filter:operands()[1] or ""):find("%a%a") ~= nil or filter:has_flag("-e")
end

---@param command steerhook.Command
---@return steerhook.Command?
local function piped_to(command)
  for _, next_one in ipairs(call.commands) do
    if next_one.piped_from == command then return next_one end
  end
end

---@param command steerhook.Command
---@return boolean
local function is_captured(command)
  for inside in input.command:sub(1, 20000):gmatch("%$(%b())") do
    if inside:find(command.text, 1, true) then
      for _, outer in ipairs(shell.find({ "echo", "printf" })) do
        if outer.text:find(inside, 1, true) then return not output.is_shown(outer) end
      end
      return true
    end
  end
  return input.command:find("`" .. command.text .. "`", 1, true) ~= nil
    or input.command:find("<(" .. command.text, 1, true) ~= nil
end

---Whether what a command prints would reach the transcript, and not only a file, a variable or a program.
---@param command steerhook.Command
---@param is_environment? boolean It prints `NAME=value` lines, which a filter can make harmless.
---@return boolean
function output.is_shown(command, is_environment)
  for _, redirect in ipairs(command.redirects) do
    local diverts = redirect.op:find(">") and redirect.op ~= ">&" and (redirect.fd or 1) == 1
    if diverts and not redirect.target:find("^/dev/[st]") then return false end
  end
  local next_one = piped_to(command)
  if not next_one then return not is_captured(command) end
  if not FILTERS:find(" " .. next_one.program .. " ", 1, true) then return false end
  if next_one.program:find("grep$") and next_one:has_flag("-q", "-c") then return false end
  return not (is_environment and drops_secrets(next_one)) and output.is_shown(next_one, is_environment)
end

---Whether a command that reads a file of settings keeps the values to itself: its pipeline prints only names, prints
---nothing, or loads them into the environment.
---@param command steerhook.Command
---@return boolean
function output.keeps_values(command)
  if not (" cat grep rg sed awk cut tr sort head tail wc xargs "):find(" " .. command.program .. " ", 1, true) then
    return false
  end
  if drops_values(command) then return true end
  for _, redirect in ipairs(command.redirects) do
    if redirect.op:find(">") and (redirect.fd or 1) == 1 then return redirect.target == "/dev/null" end
  end
  for before, equals, inside in input.command:sub(1, 20000):gmatch('([%w_]+)([= ])"?%$(%b())') do
    local loads = equals == "=" and require("steerhook.credentials").is_variable(before)
      or equals == " " and (before == "export" or before == "env" or before == "eval")
    if loads and inside:find(command.text, 1, true) then return true end
  end
  local next_one = piped_to(command)
  return next_one ~= nil and output.keeps_values(next_one)
end

return output
