-- sed, awk, jq and yq, whose scripts can write files, run commands or read the environment.
local options = require("steerhook.readers.options")
local among = options.among

---@type table<string, steerhook.Reader>
local scripts = {}

---Where a delimited part of a sed script ends.
---@param script string
---@param at integer Just after the opening delimiter.
---@param delimiter string
---@param is_regex boolean
---@return integer? after nil if it has no end, or if versions of sed would disagree about it.
local function skip_delimited(script, at, delimiter, is_regex)
  while at <= #script do
    local char = script:sub(at, at)
    if char == delimiter then return at + 1 end
    if char == "\n" then return nil end
    if char == "[" and is_regex then
      at = script:match("^%[%^?%]?()", at)
      while script:sub(at, at) ~= "]" do
        if at > #script then return nil end
        at = script:match("^%[:%a+:%]()", at) or not script:find("^%[[.=:]", at) and at + 1 or #script + 1
      end
    end
    at = at + (char == "\\" and 2 or 1)
  end
  return nil
end

---@param script string
---@param at integer
---@return integer? after
local function skip_address(script, at)
  local delimiter, inside = script:match("^(/)()", at)
  if not delimiter then delimiter, inside = script:match("^\\(%p)()", at) end
  if not delimiter then return script:match("^[%d$~+]*()", at) end
  local after = skip_delimited(script, inside, delimiter, true)
  return after and script:match("^[IM]*()", after)
end

---Whether a sed script holds only commands that print and edit the stream: no `e`, `r`, `w` or `s///w`.
---@param script string
---@return boolean
local function sed_only_prints(script)
  ---@type integer?
  local at = 1
  while at do
    local start = script:find("[^%s;{}]", at)
    if not start then return true end
    at = skip_address(script, start)
    local second = at and script:match("^%s*,%s*()", at)
    if second then at = skip_address(script, second) end
    if not at then return false end
    local verb, after = script:match("^[%s!]*(.?)()", at)
    if verb == "s" or verb == "y" then
      local delimiter = script:match("^[^%w%s\\[%]\128-\255]", after)
      at = delimiter and skip_delimited(script, after + 1, delimiter, verb == "s")
      at = at and skip_delimited(script, at, delimiter, false)
      at = at and script:match("^[gpiImM%d]*[ \t]*()%f[;}\n\0]", at)
    elseif verb:find("[:btT]") then
      at = script:match("^ *[%w_]*()", after)
      if not script:find("^[;\n]", at) and at <= #script and not script:find("^%s*}", at) then return false end
    elseif verb:find("[aic]") then
      at = script:match("^\\?[^\n\\]+()$", after)
    else
      at = verb:find("[{pPdDnNgGhHxlqQz=]") and script:match("^%d*()", after) or nil
    end
  end
  return false
end

function scripts.sed(args)
  local switches = "-n -E -r -s -u -z --quiet --silent --regexp-extended --separate --null-data --posix --sandbox"
  if not options.only(args, switches, "-e --expression") then return false end
  local files, given = options.split(args, "-e --expression")
  local parts = {}
  for _, option in ipairs(given) do
    -- BSD sed takes its first operand as the script, whatever follows.
    if option.value and option.after > 0 then return false end
    parts[#parts + 1] = option.value
  end
  parts[1] = parts[1] or table.remove(files, 1)
  local script = table.concat(parts, "\n")
  return parts[1] ~= nil and not script:find("\1") and sed_only_prints(script) and files
end
scripts.gsed = scripts.sed

---An awk program with its strings and regexes emptied.
---@param script string
---@return string? code nil if a `/` could be either a division or a regex.
local function awk_code(script)
  local code, at = "", 1
  while true do
    local plain, mark, after = script:match('^([^"/#]*)(.?)()', at)
    code = code .. plain
    if mark == "" then return code end
    local before = code:sub(-80):match("(%S+)[ \t]*$") or ""
    local word = before:match("[%a_][%w_]*$")
    if mark == "#" then
      at = script:match("^[^\n]*()", after)
    elseif mark == "/" and before:find('[%w_)%]".]$') and not among("print printf return case in else do", word) then
      -- After `if (…)` it would open a regex, which matters only if a quote or a comment could hide in it.
      if (before:find("%)$") or word == "length") and script:find('^[^/\n]*["#][^\n]*/', after) then return nil end
      code, at = code .. "/", after
    else
      local close = skip_delimited(script, after, mark, false)
      if not close or before:find("[+-][+-]$") and mark == "/" then return nil end
      if mark == "/" and close ~= skip_delimited(script, after, mark, true) then return nil end
      code, at = code .. '""', close
    end
  end
end

function scripts.awk(args)
  local files = options.only(args, "", "-F -v --field-separator --assign")
  local script = files and table.remove(files, 1)
  local code = script and not script:find("\1") and awk_code(script)
  if not code or code:find("[@\\]") or code:gsub("||", ""):find("|") then return false end
  for name in code:gmatch("[%a_][%w_]*") do
    if among("system ENVIRON ARGV ARGC SYMTAB PROCINFO", name) then return false end
  end
  if code:find("getline[^;}]*<") then return false end
  -- Outside brackets, a `>` after `print` redirects. A statement goes on after a comma or an operator.
  for statement in code:gsub("([,&|?:])%s+", "%1"):gsub("%b()", "()"):gmatch("print[^;}\n]*") do
    if statement:find(">") then return false end
  end
  return files
end
scripts.gawk, scripts.mawk, scripts.nawk = scripts.awk, scripts.awk, scripts.awk

---@param filter string
---@param names string Functions and variables that reach beyond the input.
---@return boolean
local function calls(filter, names)
  -- A string without `\(…)` and the key of an object are only text.
  local code = filter:find("[\\#]") and filter or filter:gsub('"[^"]*"', '""')
  for before, name in code:gsub("([{,]%s*)env%s*:%s*%.", "%1 ."):gmatch("(%.?)([%a_][%w_]*)") do
    if before == "" and among(names, name) then return true end
  end
  return filter:find("\1") ~= nil
end

function scripts.jq(args)
  local rest, n = {}, 1
  while args[n] do
    if among("--arg --argjson", args[n]) then n = n + 2 else rest[#rest + 1] = args[n] end
    n = n + 1
  end
  local files = options.only(rest, "-r -j -c -n -e -s -S -R -a -C -M --raw-output --join-output --compact-output \z
    --null-input --exit-status --slurp --sort-keys --raw-input --tab --color-output --monochrome-output --stream",
    "--indent")
  return files and not calls(table.remove(files, 1) or "", "env ENV import include modulemeta") and files
end

function scripts.yq(args)
  local files = options.only(args, "-r -P -C -M -N -e -n -y -j -c --prettyPrint --no-colors --no-doc --exit-status",
    "-o -p -I --output-format --input-format --indent")
  if not files then return false end
  if among("e eval ea eval-all", files[1]) then table.remove(files, 1) end
  local risky = "env ENV strenv envsubst eval system import include load load_str strload load_xml \z
    load_props load_base64"
  for _, word in ipairs(files) do
    if word ~= "\1" and calls(word, risky) then return false end
  end
  -- A lone operand may be the file.
  if #files > 1 then table.remove(files, 1) end
  return files
end

return scripts
