-- What stands before a reader: wrappers and assignments.
local options = require("steerhook.readers.options")
local among = options.among
local prefixes = {}

-- Wrappers that only run their command, with the switches and the options with values that keep it so.
local WRAPPERS = {
  time = { "-p -v -l --verbose", "-f --format" },
  timeout = { "-v --preserve-status --foreground", "-s -k --signal --kill-after" },
  nice = { "", "-n --adjustment" },
  command = { "-p", "" },
  builtin = { "", "" },
  env = { "-i --ignore-environment", "-u --unset" },
  stdbuf = { "", "-i -o -e" },
  xargs = { "-0 -r -t -x --null --no-run-if-empty --verbose", "-n -L -P -s -d -I --max-args --max-procs --delimiter" },
}
-- These are commands of the line too, and are judged as such.
local RUNNERS = "find fd fdfind sh bash zsh dash"
local SETTINGS = "LANG LANGUAGE TZ TERM COLUMNS LINES NO_COLOR FORCE_COLOR CLICOLOR CLICOLOR_FORCE CI NODE_ENV GOOS \z
  GOARCH AWS_PROFILE AWS_REGION AWS_DEFAULT_REGION GH_REPO GIT_OPTIONAL_LOCKS GIT_TERMINAL_PROMPT \z
  HOMEBREW_NO_AUTO_UPDATE"
local PAGERS = "PAGER GIT_PAGER GH_PAGER AWS_PAGER MANPAGER SYSTEMD_PAGER"
-- Names in capitals that steer no program.
local SCRATCH = "FILE FILES DIR ROOT REPO SRC LOG OUT BASE BRANCH SHA COMMIT TAG PR NAME PATTERN COUNT TOTAL TARGET \z
  PKG NS POD START END LINE VERSION FOO BAR VAR"

---@param name string
---@param value string
---@return boolean
function prefixes.is_setting(name, value)
  if among(PAGERS, name) then return value == "" or value == "cat" end
  return (among(SETTINGS, name) or name:find("^LC_%u+$") ~= nil) and not value:find("[$`]") and not value:find("^[/.]")
end

---@param wrapper steerhook.Command
---@param inner steerhook.Command
---@return boolean
local function is_plain(wrapper, inner)
  local known = WRAPPERS[wrapper.program]
  if not known then return among(RUNNERS, wrapper.program) end
  if wrapper.path ~= wrapper.program and wrapper.path ~= "/usr/bin/" .. wrapper.program then return false end
  local own = table.move(wrapper.args, 1, #wrapper.args - #inner.args - 1, 1, {})
  for _, option in ipairs(select(2, options.split(own, known[2]))) do
    if option.name == "-I" and option.value ~= "{}" then return false end
  end
  for _, word in ipairs(own) do
    if wrapper:is_computed(word) or wrapper:is_glob(word) then return false end
  end
  return options.only(own, known[1], known[2]) ~= nil
end

---Whether the command's wrappers and assignments leave it as it is.
---@param command steerhook.Command
---@return boolean
function prefixes.are_plain(command)
  for name, value in pairs(command.env) do
    if not (prefixes.is_setting(name, value) or name == "IFS" and command.program == "read") then return false end
  end
  local wrapper = command.wrapped_by
  return not wrapper or is_plain(wrapper, command) and prefixes.are_plain(wrapper)
end

---Whether the line defines no function, and sets only variables that steer nothing.
---@param text string
---@return boolean
function prefixes.assigns_plainly(text)
  for _, name in ipairs(call.assigned) do
    if not (name:find("^%a$") or among(SCRATCH, name:upper()) or among(SETTINGS, name)) then return false end
  end
  return not (text:find("%([%s\\]*%)") or text:find("%f[%w]function%s"))
end

return prefixes
