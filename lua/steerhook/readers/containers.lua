-- The subcommands of docker, podman, kubectl and helm that only query.
local options = require("steerhook.readers.options")
local among, has, is_query = options.among, options.has, options.is_query

---@type table<string, steerhook.Reader>
local containers = {}

local DOCKER_GROUPS = "container image network volume system context buildx builder manifest node service stack \z
  plugin config secret pod machine compose"
local DOCKER = "ps images logs inspect top stats port diff history info version events search"
local DOCKER_VERBS = "ls list ps logs inspect top stats port diff history info version events df du show services"
local COMPOSE = "ps ls logs images top port version events stats"
local KUBECTL = "get describe logs top explain version api-resources api-versions events cluster-info/ auth/can-i \z
  auth/whoami config/view config/current-context config/get-contexts config/get-clusters config/get-users \z
  rollout/status rollout/history plugin/list wait"
local HELM = "list ls status history hist search show inspect version env lint template verify repo/list repo/ls \z
  plugin/list dependency/list dep/list get/notes get/metadata"

---@param args string[]
---@return string[]|false
local function compose(args)
  local verbs = options.verbs(args, "", "-f --file -p --project-name --profile --project-directory --ansi \z
    --env-file")
  -- The whole configuration shows the values from `.env`.
  local names_only = verbs[1] == "config" and not has(args, "o", "output environment")
    and has(args, "q", "quiet= services= volumes= images= profiles=", "fp")
  return (among(COMPOSE, verbs[1]) or names_only or options.asks_help(args, 1)) and {}
end
containers["docker-compose"] = compose

---Whether `inspect` prints only chosen fields. The whole of a container or a service has its environment.
---@param args string[]
---@return boolean
local function picks_fields(args)
  local picks = false
  for _, option in ipairs(select(2, options.split(args, "-f --format"))) do
    if among("-f --format", option.name) then
      local format = option.value or ""
      -- Within `range` or `with`, a lone dot is the chosen field.
      local whole = format:gsub("{{%W*range.-{{%W*end", ""):find("[^%w)]%.%f[^%w.]") or format:find("%$%f[^%w$]")
      picks = format:find("%.%u") ~= nil and not (whole or format:find("%.Config%f[^%w.]")
        or format:find("Spec%f[^%w.]") or format:find("%.TaskTemplate%f[^%w.]") or format:find("range%s+%.%W"))
    end
  end
  return picks
end

function containers.docker(args)
  if args[1] == "compose" then return compose(table.move(args, 2, #args, 1, {})) end
  local verbs = options.verbs(args, "-D --debug", "--context -c --log-level -l")
  if options.asks_help(args, among(DOCKER_GROUPS, args[1]) and 2 or 1) then return {} end
  if table.concat(args, " "):find("%.Env") or has(args, "", "showsecret= bootstrap=") then return false end
  local inspects = verbs[1] == "inspect" or among("container service", verbs[1]) and verbs[2] == "inspect"
  if inspects and not picks_fields(args) then return false end
  local grouped = among(DOCKER_GROUPS, verbs[1]) and verbs[1] ~= "compose" and among(DOCKER_VERBS, verbs[2])
  return (among(DOCKER, verbs[1]) or grouped or is_query("buildx/imagetools/inspect", verbs)) and {}
end
containers.podman = containers.docker

function containers.kubectl(args)
  if options.asks_help(args, 1) or args[1] ~= "exec" and among("config create rollout set", args[1])
    and options.asks_help(args, 2) then
    return {}
  end
  local valued = "-n --namespace --context --cluster -o --output -l --selector --request-timeout"
  local verbs = options.verbs(args, "-A --all-namespaces", valued)
  local denied = "raw= flatten= kubeconfig= server= token= profile= profile-output= log-file= \z
    cache-dir= output-directory="
  if has(args, "s", denied, "nolcL") then return false end
  if table.concat(args, " "):find("%a%-file%f[= ]") then return false end
  if verbs[1] == "describe" and table.concat(args, " "):lower():find("secret") then return false end
  if verbs[1] == "get" then
    -- The table of secrets shows only their names, but a file could name one too.
    local words = table.concat(args, " "):lower()
    local hides = words:find("secret") or (verbs[2] or "\1"):find("\1") or has(args, "fk", "filename kustomize", "nolL")
    for _, option in ipairs(select(2, options.split(args, valued))) do
      local prints = among("-o --output --template -v --v", option.name) and not among("name wide", option.value)
      if hides and prints then return false end
    end
  end
  return (is_query(KUBECTL, verbs, args) or verbs[1] == "cluster-info" and not table.concat(args):find("dump")) and {}
end

function containers.helm(args)
  local verbs = options.verbs(args, "", "-n --namespace --kube-context")
  if options.asks_help(args, among("repo get dependency plugin registry show", args[1]) and 2 or 1) then return {} end
  local denied = "post-renderer= output-dir= dependency-update= kubeconfig= kube-apiserver= set-file= debug= dry-run="
  if has(args, "", denied) or verbs[1] == "status" and has(args, "o", "output", "n") then return false end
  return is_query(HELM, verbs) and (among("template lint", verbs[1]) or {})
end

return containers
