-- Reads a program's arguments. Lists are words joined by spaces.
local options = {}

---@param list string
---@param word string?
---@return boolean
function options.among(list, word)
  if not word or word == "" or word:find(" ") then return false end
  return (" " .. list .. " "):find(" " .. word .. " ", 1, true) ~= nil
end

---Whether one of these options may be given, in a bundle or abbreviated. Values and the words after `--` count
---too, so it errs only towards yes.
---@param args string[]
---@param letters string
---@param names? string Long options, without dashes. One that ends in `=` has no abbreviations.
---@param valued? string Letters that take the rest of their bundle as a value.
---@return boolean
function options.has(args, letters, names, valued)
  names = " " .. (names or "")
  for _, word in ipairs(args) do
    local long = word:match("^%-%-([^=]+)")
    if long then
      for rest in names:gmatch(" " .. long:gsub("%p", "%%%0") .. "(%S*)") do
        if rest == "=" or rest:sub(-1) ~= "=" then return true end
      end
    elseif word:find("^%-") then
      for letter in word:gmatch("[^-]") do
        if letters:find(letter, 1, true) then return true end
        if valued and valued:find(letter, 1, true) then break end
      end
    end
  end
  return false
end

---Splits the arguments into operands and options.
---@param args string[]
---@param valued string The options that take a value, with their dashes.
---@return string[] operands
---@return { name: string, value: string?, after: integer }[] given `after` counts the operands before it.
function options.split(args, valued)
  local operands, given, n, ended = {}, {}, 1, false
  local function add(name, value)
    if not value and options.among(valued, name) then
      n = n + 1
      value = args[n]
    end
    given[#given + 1] = { name = name, value = value, after = #operands }
  end
  while args[n] do
    local word = args[n]
    if ended or not word:find("^%-.") then
      operands[#operands + 1] = word
    elseif word == "--" then
      ended = true
    elseif word:find("^%-%-") then
      add(word:match("^[^=]*"), word:match("=(.*)"))
    else
      for letter, at in word:sub(2):gmatch("(" .. utf8.charpattern .. ")()") do
        local takes = options.among(valued, "-" .. letter)
        add("-" .. letter, takes and word:match("^=?(.+)", at + 1) or nil)
        if takes then break end
      end
    end
    n = n + 1
  end
  return operands, given
end

---The operands, if every option is known.
---@param args string[]
---@param switches string
---@param valued string
---@return string[]?
function options.only(args, switches, valued)
  local operands, given = options.split(args, valued)
  for _, option in ipairs(given) do
    if not options.among(switches .. " " .. valued, option.name) then return nil end
  end
  return operands
end

---The operands up to the first unknown option, whose value could pass for a subcommand.
---@param args string[]
---@param switches string
---@param valued string
---@return string[]
function options.verbs(args, switches, valued)
  local operands, given = options.split(args, valued)
  for _, option in ipairs(given) do
    if not options.among(switches .. " " .. valued, option.name) then
      return table.move(operands, 1, option.after, 1, {})
    end
  end
  return operands
end

---Whether the operands begin with one of these subcommands. `a/b` is `a b`, and `a/` is `a` with no more operands.
---@param list string
---@param operands string[]
---@param args? string[] Needed for `a/`, which takes no unknown option either.
---@return boolean
function options.is_query(list, operands, args)
  local name = ""
  for n = 1, math.min(#operands, 3) do
    if operands[n]:find("/") then return false end
    if options.among(list, name .. operands[n]) then return true end
    name = name .. operands[n] .. "/"
  end
  return args ~= nil and #args == #operands and #args < 3 and options.among(list, name)
end

---Whether the arguments are at most `depth` plain words and then `--help`.
---@param args string[]
---@param depth integer
---@return boolean
function options.asks_help(args, depth)
  for n = 1, #args - 1 do
    if not args[n]:find("^%l[%l%d-]*$") then return false end
  end
  return #args <= depth + 1 and args[#args] == "--help"
end

return options
