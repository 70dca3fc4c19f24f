-- What a computed word may stand for. A value that cannot be traced could be any option or any file.
local credentials = require("steerhook.credentials")
local options = require("steerhook.readers.options")
local among, has = options.among, options.has
local words = {}

-- Stands for names that are neither options nor credentials. No subcommand or script may hold it.
local NAME = "\1"
local MAX_VARIANTS = 40
-- These take any number of files, so more of them change nothing.
local MANY_FILES = "cat head tail wc nl tac cut strings du file grep egrep fgrep rg sed awk jq sort md5 md5sum \z
  sha1sum sha256sum shasum cksum"
-- Commands that print one harmless word.
local ONE_WORD = {
  "^git merge%-base [%w_][%w_/.~^ -]*$", "^git rev%-parse HEAD[~^%d]*$", "^git rev%-parse %-%-abbrev%-ref HEAD$",
  "^git rev%-parse %-%-short HEAD$", "^git branch %-%-show%-current$", "^git describe %-%-tags[%l%d= -]*$", "^whoami$",
  "^uname %-%l$", "^nproc$", "^id %-[ug]n?$", "^date %+[%%%a:-]+$", "^which [%w_][%w_-]*$", "^command %-v [%w_-]+$",
  "^go env GO%u+$", "^brew %-%-prefix[%w@ ]*$", "^npm root ?%-?g?$",
}
-- Commands that print several.
local MANY_WORDS = {
  "^git rev%-list [%w_/.~^ -]*$", "^git tag$", "^git remote$", "^docker ps %-a?qa?$", "^kubectl get [%w -]+ %-o name$",
}

---Whether the line expands a secret, a variable whose name is computed, or a subscript that could run a command.
---@param text string
---@return boolean
function words.has_risky_expansion(text)
  for name in text:gmatch("%${?[#=~^]?([%a_][%w_]*)") do
    if credentials.is_variable(name) then return true end
  end
  return (text:find("%${[!(]") or text:find("[%w_]%[[^%]]*%$%(") or text:find("[%w_]%[[^%]]*`")) ~= nil
end

---@param command steerhook.Command `find`
---@return boolean
local function finds_plain_files(command)
  local args, names, named, alternatives = command.args, {}, false, false
  for n, word in ipairs(args) do
    -- An alternative that tests no name selects any.
    if among("-o -or", word) then
      if not named and args[n - 1] ~= "-prune" then names[#names + 1] = "*" end
      named, alternatives = false, true
    end
    if among("-printf -regex -iregex -follow", word) or args[1] == "-L" then return false end
    if among("-name -iname -path -ipath", word) and not among("! -not", args[n - 1]) and args[n + 2] ~= "-prune" then
      local name = (args[n + 1] or ""):lower():match("[^/]*$")
      if credentials.is_glob(name) or credentials.is_suspect((name:gsub("%*", ""))) then return false end
      if name:find("env") then return false end
      names[#names + 1], named = name, true
    end
  end
  if alternatives and not named then names[#names + 1] = "*" end
  local roots = {}
  for _, word in ipairs(args) do
    if word:find("^[-(!]") then break end
    roots[#roots + 1] = word
  end
  for _, root in ipairs(roots[1] and roots or { "." }) do
    local real = path.real(root, command.cwd)
    if credentials.lies_beneath(real) or credentials.is_suspect(real) then return false end
    for _, file in ipairs(require("steerhook.readers.globs").credentials_in(real)) do
      for _, name in ipairs(names[1] and names or { "*" }) do
        if path.matches(file, name) then return false end
      end
    end
  end
  return true
end

---Whether a command prints only the names of files, and is not aimed at credentials.
---@param command steerhook.Command?
---@return boolean
local function lists_plain_files(command)
  if not command or command.dynamic or not command.cwd then return false end
  local program, args = command.program, command.args
  if program == "find" then return finds_plain_files(command) end
  for _, word in ipairs(args) do
    local name = path.resolve(word:match("=(.*)") or word, command.cwd)
    if credentials.is_suspect(name) or word:find("[*?[]") and credentials.is_glob(name) then return false end
    if credentials.lies_beneath(name) or among("env pem key", word) then return false end
  end
  local searches = among("grep rg", program)
  if among("sort uniq head tail grep", program) and not has(args, "lLorR", "only-matching recursive files0-from") then
    return #command.reads == 0 and #command.redirects == 0 and lists_plain_files(command.piped_from)
  elseif program == "git" then
    return args[1] == "ls-files" and not has(args, "oi", "others ignored format")
      or args[1] == "diff" and command:has_flag("--name-only") and not has(args, "", "line-prefix no-index")
      or args[1] == "grep" and command:has_flag("-l") and not has(args, "", "no-index untracked")
  elseif credentials.lies_beneath(command.cwd) then
    return false
  elseif searches and command:has_flag("-l", "--files", "--files-with-matches") then
    local hidden = program == "grep" or has(args, "u.", "hidden unrestricted")
    return not (hidden and #command.reads <= 1 and (command.reads[1] or command.cwd) == command.cwd
      and require("steerhook.readers.globs").credentials_in(command.cwd)[1])
  end
  return program == "ls" and not has(args, "aAf", "all almost-all")
    or among("fd fdfind", program) and not has(args, "HuL", "hidden unrestricted follow format")
end

---Whether what comes down a pipe to this command is such a list.
---@param command steerhook.Command
---@return boolean
local function is_piped_plain_files(command)
  for _, redirect in ipairs(command.redirects) do
    if redirect.op:find("^<") then return false end
  end
  local source = command.piped_from
  return source ~= nil and not (source.program == "find" and source:has_flag("-exec")) and lists_plain_files(source)
end

---@param script string The inside of `$(…)`.
---@return string? value
---@return boolean? many It may be several words.
local function output_of(script)
  if script == "pwd" then return "." end
  if script == "git rev-parse --show-toplevel" then return call.project end
  for _, pattern in ipairs(ONE_WORD) do
    if script:find(pattern) then return NAME end
  end
  for _, pattern in ipairs(MANY_WORDS) do
    if script:find(pattern) and not script:find(" %-%-") then return NAME, true end
  end
  if script:find("^seq [%d ]+$") or script:find("^%([%w_$%s+*/%%-]*%)$") then return "1", script:find("^seq") ~= nil end
  if script:gsub("2>&1", ""):find("[;&\n`$]") or script:find("||", 1, true) then return nil end
  -- The same pipeline is among the call's commands, with its real folder.
  local commands = shell.parse(script)
  local last, found = commands[#commands], false
  for _, command in ipairs(call.commands) do
    if last and command.text == last.text then
      if not lists_plain_files(command) or command:has_flag("-exec", "-x", "-X") then return nil end
      found = true
    end
  end
  return found and NAME or nil, true
end

---Every value that the line gives to a variable; nil if one is unknown.
---@param name string
---@return string[]?
local function values_of(name)
  local text, values, bindings = " " .. input.command .. "\n", {}, 0
  for _, assigned in ipairs(call.assigned) do
    if assigned == name then bindings = bindings + 1 end
  end
  if bindings == 0 then return name == "PWD" and { "." } or name == "USER" and { NAME } or nil end
  local function bind(source, loops)
    bindings = bindings - 1
    local script = source:match('^"?%$(%b())"?%s*$')
    if script then
      local value, many = output_of(script:sub(2, -2))
      values[#values + 1] = (loops or not many) and value or false
      return
    end
    source = source:gsub("%${?HOME%f[^%w_]}?", "~"):gsub("{(%d+)%.%.%d+}", "%1")
    local splits, list = pcall(shell.split, source)
    for _, value in ipairs(splits and not source:find("[$`({]") and list or { false }) do
      values[#values + 1] = type(value) == "string" and not value:find("^~[^/]") and not value:find("%s") and value
    end
  end
  for source in text:gmatch("%f[%w]for%s+" .. name .. "%s+in%s+([^;\n]*)") do bind(source, true) end
  for at in text:gmatch("[%s;&(]" .. name .. "=()") do
    bind(text:match('^("?%$%b()"?)[%s;&]', at) or text:match("^[^%s;&]*", at))
  end
  for _, command in ipairs(shell.find("read")) do
    for _, word in ipairs(command.args) do
      if word == name then
        bindings, values[#values + 1] = bindings - 1, is_piped_plain_files(command) and NAME
      end
    end
  end
  for _, value in ipairs(values) do
    if not value then return nil end
  end
  return bindings == 0 and values[1] and values or nil
end

---Adds each value that a word may have to `out`.
---@param word string
---@param done string What is already expanded.
---@param takes_many boolean
---@param out string[]
---@return boolean known
local function expand(word, done, takes_many, out)
  local before, rest = word:match("^([^$`]*)(.*)$")
  if rest == "" then
    out[#out + 1] = done .. before
    return #out <= MAX_VARIANTS
  end
  local values
  local script, after = rest:match("^%$(%b())(.*)$")
  if script then
    local value, many = output_of(script:sub(2, -2))
    values = value and (takes_many or not many) and { value }
  else
    local name
    name, after = rest:match("^%${([%a_][%w_]*)}(.*)$")
    if not name then name, after = rest:match("^%$([%a_][%w_]*)(.*)$") end
    values = name and not after:find("^%[") and not after:find("^:%a") and values_of(name)
  end
  for _, value in ipairs(values or {}) do
    if not expand(after, done .. before .. value, takes_many, out) then return false end
  end
  return values and true or false
end

---Each value that a word may have; nil if they cannot be known.
---@param word string
---@param takes_many? boolean It may stand for several words.
---@return string[]?
function words.values(word, takes_many)
  local values = {}
  local traceable = word:find("%$") and not word:find("^~") and not word:find("{[^}]*[,.]")
  return traceable and expand(word, "", takes_many or false, values) and values or nil
end

---Each list of arguments that a command may get. An entry is `false` if they cannot be known.
---@param command steerhook.Command
---@return (string[]|false)[]
function words.variants(command)
  local takes_many, variants = among(MANY_FILES, command.program), { {} }
  if command.fed then
    local feeder = command.wrapped_by
    if not feeder or feeder.fed or not takes_many then return { false } end
    local trace = feeder.program == "xargs" and is_piped_plain_files or lists_plain_files
    if not trace(feeder) then return { false } end
  end
  for _, word in ipairs(command.args) do
    local values
    if word:find("^<%b()$") and command:is_computed(word) then
      values = { "/dev/null" }
    elseif command.fed and word:find("{}", 1, true) and not command:is_computed(word) then
      values = { (word:gsub("{}", NAME)) }
    elseif not command:is_computed(word) then
      values = { word }
    else
      values = words.values(word, takes_many)
    end
    if not values or #variants * #values > MAX_VARIANTS then return { false } end
    local longer = {}
    for _, variant in ipairs(variants) do
      for _, value in ipairs(values) do
        local copy = table.move(variant, 1, #variant, 1, {})
        copy[#copy + 1] = value
        longer[#longer + 1] = copy
      end
    end
    variants = longer
  end
  return variants
end

---A stand-in for a working folder that is unknown, if every `cd` of the line stays in the project.
---@return string?
function words.likely_folder()
  for _, command in ipairs(shell.find({ "cd", "pushd", "git", "env" })) do
    local moves = among("cd pushd", command.program)
    local target = moves and (command:operands()[1] or "~") or command.args[1] == "-C" and command.args[2]
    if command.program == "env" or command.program == "git" and has({ table.unpack(command.args, 3) }, "C") then
      return nil
    end
    local values = {}
    if target and not expand(target, "", false, values) then return nil end
    for _, value in ipairs(values) do
      if value == "-" or value:find("^~.") or value:find("%.%.") or value:find("^%.[^/]") then return nil end
      if not path.is_within(path.real(value), path.real(call.project)) then return nil end
    end
  end
  return call.cwd
end

return words
