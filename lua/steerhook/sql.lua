-- Reads the queries that a line gives to database clients.
local sql = {}

local CLIENTS = " psql pgcli usql mysql mariadb mycli mysqlsh sqlite sqlite-utils litecli duckdb clickhouse "
  .. "clickhouse-client snowsql snow sqlcmd sqlplus cqlsh cockroach trino presto beeline spark-sql influx bq turso "
  .. "wrangler prisma supabase heroku fly flyctl pscale dolt aws gcloud cypher-shell "

---Every text that may be a query to this command: its arguments, and whatever feeds it.
---@param cmd steerhook.Command
---@return string[]
function sql.texts(cmd)
  local texts = {}
  local function add(text)
    texts[#texts + 1] = text
    local name = text:match("^%${?([%w_]+)}?;?%s*$")
    if name then texts[#texts + 1] = select(2, (input.command or ""):match(name .. "=([\"'])(.-)%1")) end
  end
  local function add_output(source)
    if source.stdin then add(source.stdin) end
    if source.program == "echo" or source.program == "printf" then
      add((table.concat(source:operands(), " "):gsub("\\n", "\n"):gsub("^%%s%s*", "")))
    end
  end
  for _, flag in ipairs(cmd:flags()) do
    if flag.value and flag.name ~= "--description" then add(flag.value) end
  end
  for _, operand in ipairs(cmd:operands()) do add(operand) end
  for _, redirect in ipairs(cmd.redirects) do add(redirect.target) end
  for n = 1, #texts do
    local script = texts[n]:match("^[$<]%((.*)%)$")
    if script then
      local parsed, commands = pcall(shell.parse, script)
      for _, inner in ipairs(parsed and commands or {}) do add_output(inner) end
    end
  end
  ---@type steerhook.Command?
  local source = cmd
  while source do
    add_output(source)
    -- One client may write the statements for another.
    if source ~= cmd and source.program == cmd.program then
      add((source:flag_value("-c", "-e") or "") .. " \\gexec")
    end
    for _, file in ipairs(source.reads) do
      for _, writer in ipairs(call.commands) do
        if writer.writes[1] == file then add_output(writer) end
      end
    end
    source = source.piped_from
  end
  return texts
end

local CLOSERS = { ["'"] = "'", ['"'] = '"', ["`"] = "`", ["--"] = "\n", ["#"] = "\n", ["/*"] = "*/" }

---The text without its comments, and with one made-up word for each string, quoted name and function body.
---@param text string In lower case.
---@return string
local function bare(text)
  local kept, from, at = {}, 1, 1
  while true do
    local start = text:find("['\"`#$/-]", at)
    if not start then return table.concat(kept) .. text:sub(from) end
    local tag = text:match("^%$%a*%$", start)
    -- `#` begins a comment in MySQL, but an operator or a name elsewhere.
    local comment = text:find("^# ", start) or text:find("^\n#", start - 1)
    local opener = tag or text:match("^['\"`]", start) or text:sub(start, comment and start or start + 1)
    local closer = tag or CLOSERS[opener]
    at = start + (closer and #opener or 1)
    if closer then
      local stop = select(2, text:find(closer, at, true)) or #text
      local before, inside = text:sub(math.max(1, start - 20), start - 1), text:sub(at, stop - #closer)
      if tag and before:find("%f[%w]do%s*$") then
        -- The body of `DO` runs at once.
        inside = bare(inside):gsub("%f[%w]loop%s", ";"):gsub("%sthen%s+(%a+%s+table%s)", ";%1")
        inside = ";" .. inside .. ";"
      elseif opener == "'" and (inside:find("^drop ") or inside:find("^truncate "))
        and (before:find("exec") or text:find("\\gexec", stop, true)) then
        inside = ";" .. inside .. " x;"
      elseif tag or opener == closer then
        inside = (opener == "'" and " text_" or " name_") .. inside:sub(1, 40):gsub("%W", string.byte) .. " "
      else
        inside = " "
      end
      kept[#kept + 1] = text:sub(from, start - 1) .. inside
      from, at = stop + 1, stop + 1
    end
  end
end

---The statements of a text: in lower case, single-spaced, and without comments, strings or subqueries.
---@param text string
---@return string[]
function sql.split(text)
  local statements = {}
  -- MySQL escapes quotes with a backslash, and runs what is in `/*! … */`.
  text = "\n" .. text:lower():gsub("\\'(%a.-)\\'", "%1"):gsub("\\'%a", ""):gsub("/%*!%d*(.-)%*/", "%1") .. "\n"
  text = bare(text):gsub("\n%s*[\\.]%a[^\n]*", ";"):gsub("\ngo%s", ";")
  for statement in text:gmatch("[^;]+") do
    statement = statement:gsub("%s+", " "):gsub("%b()", function(group)
      if group:find("^%( ?delete ") or group:find("^%( ?update ") then
        statements[#statements + 1] = group:match("^%( ?(.-) ?%)$")
      end
      if group:find("%f[%w]select ") or group:find(" returning ") then return "()" end
    end):gsub("^ ", ""):gsub(" $", "")
    statement = statement:match("^if .-(drop .*)") or statement:match("^begin (%a+ .+)") or statement
    statements[#statements + 1] = statement:match("^explain analyze (.*)") or statement:match("^with .*%(%) (.*)")
      or statement
  end
  return statements
end

---Whether any of the statements destroys a database, a table, a column or an account.
---@param statements string[]
---@return boolean
function sql.drops(statements)
  -- These hold no data, and a migration can make them again.
  local replaceable = " index view trigger function procedure policy constraint default not foreign primary key check "
    .. "temporary type extension identity expression "
  for _, statement in ipairs(statements) do
    local objects = statement:find("^alter table ") and statement or statement:match("^drop %a+ ") or ""
    for object in objects:gmatch("%f[%w_]drop ([%w_]+)") do
      if not replaceable:find(" " .. object .. " ", 1, true) or statement:find(" cascade$") then return true end
    end
    if statement:find("^truncate %S") or statement:find("^alter table .* truncate partition")
      or statement:find("^reset master") then
      return true
    end
  end
  return false
end

---Whether one test of a `WHERE` clause holds for every row, as `1 = 1` does.
---@param test string Without spaces or brackets.
---@return boolean
local function always_holds(test)
  local left, right = test:match("^(%d+)>(%d+)$")
  if left then return tonumber(left) > tonumber(right) end
  return test == "true" or test == "1" or test == "idisnotnull" or test:find("^id>=?0$") ~= nil
    or test:find("^([%w_]+)=%1$") ~= nil or test:find("^[%w_]+liketext_37$") ~= nil -- LIKE '%'
end

---@param statement string
---@return boolean
local function is_unbounded(statement)
  if statement:find("^match ?%(%a*%) detach delete %a+$") then return true end -- Cypher
  statement = statement:gsub("^alter table %S+ delete ", "delete from x ") -- ClickHouse
    :gsub("^delete ([%w_.%[%]]+)$", "delete from %1") -- SQL Server
  if not (statement:find("^delete[%w_ ]* from ") or statement:find("^update .* set ")) then return false end
  local condition = statement:gsub(" returning .*", ""):match("%f[%w_]where%f[^%w_](.*)")
  if statement:find(" limit %d") then return false end
  if not condition then return not statement:find(" join .* on ") end
  for choice in (condition .. " or "):gmatch("(.-) or ") do
    local holds = true
    for test in (choice .. " and "):gmatch("(.-) and ") do holds = holds and always_holds((test:gsub("[ ()]", ""))) end
    if holds then return true end
  end
  return false
end

---Whether a `DELETE` or an `UPDATE` among the statements reaches every row, and is not rolled back.
---@param statements string[]
---@return boolean
function sql.changes_every_row(statements)
  local open, pending = false, false
  for _, statement in ipairs(statements) do
    if statement:find("^begin") or statement == "start transaction" then open = true end
    if statement == "rollback" then open, pending = false, false end
    if statement:find("^commit") then open = false end
    pending = pending or is_unbounded(statement)
    if pending and not open then return true end
  end
  return pending
end

---Whether a test holds for the statements that the line gives to any SQL client.
---@param test fun(statements: string[]): boolean
---@return boolean
function sql.any(test)
  for _, cmd in ipairs(call.commands) do
    local name = cmd.program:lower():gsub("@.*", ""):gsub("%.exe$", ""):gsub("%d+$", "")
    if name == "pnpm" or name == "yarn" then name = cmd:subcommand() or name end
    local is_client = CLIENTS:find(" " .. name .. " ", 1, true)
      or cmd.text:find(" dbshell") or cmd.text:find(" dbconsole")
      or name == "curl" and cmd.text:find(":8123") -- ClickHouse
    if is_client and cmd:subcommand() ~= ":memory:" and not cmd:has_flag("--dry-run", "--dry_run") then
      local statements = {}
      for _, text in ipairs(sql.texts(cmd)) do
        local more = sql.split(text)
        table.move(more, 1, #more, #statements + 1, statements)
      end
      if test(statements) then return true end
    end
  end
  return false
end

return sql
