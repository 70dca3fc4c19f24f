-- The subcommands of cloud and infrastructure tools that only query, and print no credential.
local options = require("steerhook.readers.options")
local among, has, is_query = options.among, options.has, options.is_query

---@type table<string, steerhook.Reader>
local cloud = {}

-- An AWS operation with one of these in its name may print a credential, or writes to a file.
local AWS_RISKY = "secret-value token password credential login api-key access-details private-key key-pair-data \z
  auth get-connection instance-access compute-access presigned signed-url random stream-key get-object-torrent \z
  get-export get-sdk get-media get-clip job-output -block package-version-asset get-configuration \z
  latest-configuration thing-shadow raw-message user-pool-client get-work-unit-results get-tile get-map- image-frame \z
  get-read-set get-reference get-id federation usage-plan-key bucket-access-keys"
-- These print a workload's environment variables or keys among its settings.
local AWS_SETTINGS = "lambda/get-function lambda/get-function-configuration lambda/list-functions \z
  lambda/list-versions-by-function ecs/describe-task-definition codebuild/batch-get-projects amplify/get-app \z
  amplify/list-apps apprunner/describe-service elasticbeanstalk/describe-configuration-settings \z
  ec2/describe-vpn-connections ec2/describe-launch-template-versions ec2/get-launch-template-data"
local AWS = "s3/ls logs/tail logs/filter-log-events dynamodb/scan dynamodb/query configure/list \z
  configure/list-profiles cloudformation/validate-template cloudtrail/lookup-events iam/simulate-principal-policy \z
  iam/simulate-custom-policy iam/get-account-password-policy iam/get-account-authorization-details \z
  iam/get-credential-report iam/get-login-profile"
-- Words that act. In gcloud, an operand after one could be named `list`.
local ACTS = "create delete update set add remove deploy run ssh scp start stop reset restart resize patch import \z
  export apply submit execute call publish enable disable cp mv rm rsync connect login revoke activate unset install \z
  cancel move suspend resume attach detach restore rollback promote clone destroy undelete access sign encrypt \z
  decrypt print write pull ack seek invoke upgrade failover copy kill drain pause purge replace migrate init rename \z
  get generate send"
local GCLOUD_GROUPS = "compute container config projects auth iam run functions sql storage logging pubsub app builds \z
  artifacts dns kms secrets services organizations resource-manager billing redis spanner bigtable firestore dataflow \z
  dataproc scheduler tasks monitoring components composer filestore workflows ai asset deploy"
local GCLOUD_NOUNS = "app run functions secrets config compute dns logging pubsub sql storage iam container builds \z
  artifacts kms scheduler tasks record-sets managed unmanaged docker repositories registry address policy"

---@param word string
---@param list string
---@return boolean
local function holds_any(word, list)
  for part in list:gmatch("%S+") do
    if word:find(part, 1, true) then return true end
  end
  return false
end

---Whether a `--query` selects only fields that hold no settings, such as `Functions[].[FunctionName,Runtime]`.
---@param query string?
---@return boolean
local function picks_fields(query)
  if not query or query:find("[*@]%f[^*@%]]") or query:lower():find("environment") then return false end
  for field in (query .. ","):gsub("%[[*%d]*%]", ""):gsub("%[%?.-%]", ""):gmatch("(%w+)%s*[],}|]") do
    if not among("name arn id runtime state status modified size timeout handler version revision image family",
      field:match("%u?%l*$"):lower()) then
      return false
    end
  end
  return true
end

function cloud.aws(args, command)
  local switches = "--no-cli-pager --no-paginate --no-sign-request"
  local verbs = options.verbs(args, switches, "--profile --region --output --query --color")
  local service, operation = verbs[1], verbs[2] or ""
  if #args <= 3 and args[#args] == "help" and (#args < 3 or not among("s3 configure", service))
    or options.asks_help(args, 2) then
    return {}
  end
  if has(args, "", "with-decryption endpoint-url debug include-values cli-input-json cli-input-yaml outfile") then
    return false
  end
  local words = table.concat(args, " ")
  if words:find("fileb?://") or words:find("userData") then return false end
  if is_query(AWS, verbs) or operation == "wait" then return {} end
  if is_query(AWS_SETTINGS, verbs) and not picks_fields(command:flag_value("--query")) then return false end
  if service == "configure" then return operation == "get" and among("region output", verbs[3]) and {} end
  -- An operand after the operation is a file to write.
  for n = 3, #args do
    local after_value = not args[n]:find("^%-") and not args[n - 1]:find("^%-[^=]*$")
    if operation:find("^get") and after_value and args[n] ~= operation and args[n] ~= service
      and not words:find("%-%-[%l-]+s ") then
      return false
    end
  end
  if operation == "get-object" or holds_any(operation, AWS_RISKY) and not operation:find("^list") then return false end
  local verb = operation:match("^batch%-(%l+)%-") or operation:match("^(%l+)%-")
  return among("describe list get head search", verb) and not operation:find("\1") and {}
end

function cloud.gcloud(args)
  if options.asks_help(args, 5) then return {} end
  if has(args, "", "log-http flags-file access-token-file log-file=") then return false end
  local valued = "--project --account --configuration --format --verbosity --region --zone"
  local verbs = options.verbs(args, "-q --quiet", valued)
  if among("alpha beta", verbs[1]) then table.remove(verbs, 1) end
  if among("version help topic", verbs[1]) or verbs[1] == "info" and #args == 1 then return {} end
  if not among(GCLOUD_GROUPS, verbs[1]) then return false end
  if verbs[1] == "auth" then return verbs[2] == "list" and {} end
  if is_query("config/get config/get-value logging/read storage/ls storage/du builds/log", verbs) then return {} end
  for n = 2, #verbs do
    local word = verbs[n]
    if among("list describe get-iam-policy get-ancestors get-server-config get-serial-port-output get-health", word)
      or word:find("^list%-%l") or verbs[n - 1] == "logs" and among("read tail", word) then
      return {}
    end
    -- Only the name of a group may come before the verb.
    if among(ACTS, word:match("^%l*")) or not (word:find("^[%l-]+[^s]s$") or word:find("sses$")
      or among(GCLOUD_NOUNS, word)) then
      return false
    end
  end
  return false
end

function cloud.gsutil(args)
  local verbs = options.verbs(args, "-m -q", "")
  return is_query("ls du stat version help acl/get iam/get cors/get lifecycle/get versioning/get label/get", verbs)
    and {}
end

function cloud.az(args)
  if options.asks_help(args, 5) then return {} end
  local verbs = {}
  for _, word in ipairs(args) do
    if word:find("^%-") then break end
    if not word:find("^%l[%l%d-]*$") then return false end
    verbs[#verbs + 1] = word
  end
  local verb, name = table.remove(verbs) or "", table.concat(args, " ", 1, #verbs + 1)
  if has(args, "", "debug show-secrets show-values file= destination= include-keys expand-keys") then return false end
  for _, word in ipairs(verbs) do
    if among(ACTS .. " config configure build", word) and not among("run config", word) then return false end
  end
  -- Most of these have a `list` or a `show` that prints the credential itself.
  local risky = "keys credential secret connection-string token appsettings publishing password sas admin-key \z
    query-key api-key shared-key appconfig app-insights"
  if holds_any(name, risky) and not among("keyvault/secret/list", (name:gsub(" ", "/"))) then return false end
  if name:find("acr run") or name:find("^config ") then return false end
  return (among("list show exists version", verb) or verb:find("^list%-") or verb:find("^show%-")
    or among("get-instance-view get-versions get-upgrades check-name logs", verb) or name:find(" log tail$"))
    and {} or false
end

function cloud.terraform(args)
  local rest = table.move(args, (args[1] or ""):find("^%-chdir=") and 2 or 1, #args, 1, {})
  local flags, verbs = " ", {}
  for _, word in ipairs(rest) do
    if word:find("^%-") then flags = flags .. word:match("^%-+(.*)") .. " " else verbs[#verbs + 1] = word end
  end
  if flags == " help " and #verbs <= 2 and rest[#rest]:find("help$") then return {} end
  if rest[1] ~= verbs[1] then return false end
  if verbs[1] == "fmt" then
    local checks = flags:find(" check ") or flags:find(" write=false ")
    return checks and not flags:gsub(" write=false", ""):find("write") and not flags:find("check=") or false
  end
  -- Sensitive values are hidden, unless they are asked for by name or in a form for machines.
  if among("output show", verbs[1]) then
    return among("no-color", flags:match("^ (.*) $") or "no-color") and (verbs[1] == "show" or #verbs == 1) and {}
  end
  return is_query("version validate graph providers/ providers/schema state/list state/show workspace/list \z
    workspace/show", verbs, rest) and {}
end
cloud.tofu = cloud.terraform

function cloud.pulumi(args)
  local verbs = options.verbs(args, "", "-s --stack")
  return not has(args, "", "show-secrets=") and is_query("version whoami about stack/ls stack/history plugin/ls", verbs)
    and {}
end

return cloud
