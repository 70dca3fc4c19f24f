-- The subcommands of gh and glab that only query.
local options = require("steerhook.readers.options")
local among, has = options.among, options.has

local GROUPS = "pr mr issue repo run workflow release gist label cache ruleset project codespace secret variable \z
  ssh-key gpg-key extension alias org config ci search auth api"
local QUERIES = "status search pr/diff pr/checks pr/status mr/diff issue/status run/watch ruleset/check config/get \z
  project/item-list project/field-list extension/search repo/deploy-key/list repo/gitignore repo/license version help/"

---@param args string[]
---@return boolean
local function api_only_gets(args)
  local valued = "-X --method -H --header -q --jq -t --template -f --raw-field -F --field --cache -p --preview"
  local operands = options.only(args, "--paginate --slurp -i --include --silent", valued)
  if not operands or #operands ~= 2 or operands[2]:find("://") then return false end
  local graphql, gets, fields = operands[2]:find("graphql"), false, false
  for _, option in ipairs(select(2, options.split(args, valued))) do
    local value = (option.value or ""):lower()
    if among("-X --method", option.name) then
      gets = among("get head", value)
      if not gets then return false end
    elseif among("-f --raw-field -F --field", option.name) then
      fields = true
      if value:find("=@") or graphql and (value:find("mutation") or value:find("\1")) then return false end
    elseif value:find("override") then
      return false
    end
  end
  return gets or not fields or graphql ~= nil and operands[2] == "graphql"
end

---@type steerhook.Reader
local function reader(args, command)
  local verbs = options.verbs(args, "", "-R --repo")
  if among(GROUPS, args[1]) and options.asks_help(args, args[1] == "extension" and 1 or 2) then return {} end
  -- A `--jq` filter can print the environment.
  for n, word in ipairs(args) do
    local filter = among("-q --jq", args[n - 1]) or word:find("^%-q.") or word:find("^%-%-jq=")
    if filter and (word:find("%f[%w.]env%f[%W]") or word:find("^%-qenv") or word:find("$ENV", 1, true)) then
      return false
    end
  end
  if verbs[1] == "api" then return api_only_gets(args) and { (args[2] or ""):match("/contents/([^?]*)") } end
  if has(args, "", "web= show-token=") or table.concat(args, " "):find("oauth_token") then return false end
  if verbs[1] ~= "run" and has(args, "w", "", "RqLSsl") then return false end
  if verbs[1] == "auth" then return verbs[2] == "status" and not has(args, "t") and {} end
  if verbs[1] == "variable" and command.program == "glab" then return false end
  if verbs[1] == "config" and table.concat(args):find("token") then return false end
  return (among(GROUPS, verbs[1]) and among("list ls view", verbs[2]) or options.is_query(QUERIES, verbs, args)) and {}
end

return { gh = reader, glab = reader }
