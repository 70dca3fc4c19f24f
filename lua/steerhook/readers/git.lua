-- The subcommands of git that only query.
local options = require("steerhook.readers.options")
local among, has = options.among, options.has

-- These print no file's content.
local NAMING = "status rev-parse ls-files ls-tree merge-base describe name-rev show-ref show-branch for-each-ref \z
  count-objects check-ignore check-attr check-ref-format cherry version verify-commit verify-tag"
local PRINTING = "log show diff blame annotate shortlog whatchanged rev-list cat-file diff-tree diff-files diff-index \z
  range-diff grep"
local PROSE = "-S -G -e --grep --author --committer --since --until"
local FILTERS = "--contains --no-contains --merged --no-merged --points-at"

---The words that may name a file: `HEAD:.env` and `-L1,9:.env` do.
---@param verb string
---@param args string[]
---@return string[]?
local function files_in(verb, args)
  if has(args, "O", "output open-files-in-pager ext-diff filters= textconv= help", verb == "grep" and "e" or "SGL") then
    return nil
  end
  if verb == "grep" and has(args, "", "no-index no-exclude-standard") then return nil end
  local words, given = options.split(args, among("log show diff grep shortlog", verb) and PROSE or "")
  if verb == "grep" and not has(args, "ef") then table.remove(words, 1) end
  for _, option in ipairs(given) do
    if not among(PROSE .. " --format --pretty", option.name) then words[#words + 1] = option.value end
  end
  for _, word in ipairs(args) do
    if word:find("^%-[LSf].") and (verb ~= "log" or word:find("^%-L")) then words[#words + 1] = word:sub(3) end
  end
  local files = {}
  for _, word in ipairs(words) do
    if not (word:find("^:[!^]") or word:find("^:%(exclude")) then files[#files + 1] = word:match("[^:)]*$") end
  end
  return files
end

---For `branch` and `tag`, where an operand makes a new one unless something asks for a list.
---@param args string[]
---@param switches string
---@return boolean
local function only_lists(args, switches)
  local valued = "--sort --format " .. FILTERS
  local operands = options.only(args, "-l --list -i --ignore-case --color --no-color --column --no-column " .. switches,
    valued)
  local _, given = options.split(args, valued)
  for _, option in ipairs(given) do
    if among("-l --list " .. FILTERS, option.name) then return operands ~= nil end
  end
  return operands ~= nil and #operands == 0
end

---@type table<string, fun(args: string[]): any>
local VERBS = {}

function VERBS.branch(args)
  return only_lists(args, "-a -r -v --all --remotes --verbose --show-current --abbrev --no-abbrev")
end

function VERBS.tag(args)
  return only_lists(args, "-n -0 -1 -2 -3 -4 -5 -6 -7 -8 -9")
end

function VERBS.config(args)
  local operands = options.only(args, "-l --list --get --get-all --get-regexp --global --local --system --worktree \z
    --show-origin --show-scope --name-only --bool --int --all -z", "--type --default")
  if not operands then return false end
  local text = table.concat(operands, " "):lower()
  for word in ("token password secret header credential pass key \1"):gmatch("%S+") do
    if text:find(word) and not among("credential.helper user.signingkey", operands[#operands]) then return false end
  end
  if #operands == 0 or operands[1] == "get" or operands[1] == "list" then return #args > 0 end
  return #operands == 1 and (text:find("%.") or has(args, "", "get-regexp="))
end

function VERBS.remote(args)
  local operands = options.only(args, "-v --verbose -n --push --all", "")
  return operands and (not operands[1] or among("show get-url", operands[1]) and not table.concat(args):find(":"))
end

VERBS["ls-remote"] = function(args)
  local operands = options.only(args, "-h -t -q --heads --branches --tags --refs --symref --get-url --exit-code", "")
  return operands and (not operands[1] or operands[1]:find("^[%w_-]+$") or operands[1]:find("^https://github%.com/"))
end

VERBS["symbolic-ref"] = function(args)
  local operands = options.only(args, "-q --quiet --short", "")
  return operands and #operands == 1 and not operands[1]:find("[*?[]")
end

function VERBS.fsck(args)
  return options.only(args, "--full --strict --unreachable --dangling --no-dangling --no-reflogs --no-progress", "")
end

function VERBS.apply(args)
  return among("--check --stat --numstat --summary", args[1])
    and options.only(args, "--check --stat --numstat --summary -R --reverse -v --verbose --cached", "-p")
end

VERBS["hash-object"] = function(args)
  return options.only(args, "--stdin", "-t")
end

function VERBS.clean(args)
  return options.only(args, "-n --dry-run -d -x -X", "") and has(args, "n", "dry-run")
    and (args[1]:find("^%-%a") or args[1] == "--dry-run")
end

---@type steerhook.Reader
local function reader(args)
  local n = 1
  while among("-C -c -P --no-pager --no-optional-locks --literal-pathspecs --no-replace-objects", args[n]) do
    local setting = args[n] == "-c" and (args[n + 1] or ""):lower()
    if setting and not (setting:find("^color%.[%a.]+=") or setting:find("^core%.quotepath=")
      or among("core.pager=cat core.pager=", setting)) then
      return false
    end
    n = n + (among("-C -c", args[n]) and 2 or 1)
  end
  local verb, rest = args[n], table.move(args, n + 1, #args, 1, {})
  if among(NAMING, verb) then return {} end
  if VERBS[verb] then return VERBS[verb](rest) and {} or false end
  if among(PRINTING, verb) then
    -- Outside a repository, `diff` compares any two folders.
    return files_in(verb, rest), verb == "diff" and (" " .. table.concat(rest, " ")):find(" [/.]") ~= nil
      or has(rest, "", "no-index untracked")
  end
  if verb == "reflog" then
    local shows = not rest[1] or among("show list exists HEAD main master", rest[1]) or rest[1]:find("^%-")
    for _, word in ipairs(rest) do shows = shows and not among("expire delete drop write", word) end
    return shows and files_in("log", rest)
  end
  local queries = "stash/list stash/show worktree/list submodule/status submodule/summary submodule/ notes/list \z
    notes/show notes/ bisect/log sparse-checkout/list lfs/ls-files lfs/status lfs/version help/"
  local words = { verb, rest[1] }
  return options.is_query(queries, words, words) and files_in("log", rest)
end

return { git = reader }
