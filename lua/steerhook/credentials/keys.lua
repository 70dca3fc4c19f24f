-- Finds credentials in text.
local keys = {}

-- A provider's prefix, and the least number of characters that follow it.
local PREFIXES = {
  AKIA = 16, ASIA = 16, ghp_ = 30, gho_ = 30, ghu_ = 30, ghs_ = 30, ghr_ = 30, github_pat_ = 30, ["glpat-"] = 20,
  ["sk-"] = 20, sk_live_ = 16, rk_live_ = 16, whsec_ = 24, ["xoxb-"] = 20, ["xoxp-"] = 20, ["xoxa-"] = 20,
  ["xoxr-"] = 20, ["xoxs-"] = 20, ["hooks.slack.com/services/"] = 40, AIza = 35, ["GOCSPX-"] = 24, npm_ = 36,
  ["pypi-AgE"] = 40, hf_ = 30, ["SG."] = 60, dop_v1_ = 60, shpat_ = 32,
}
local SETTINGS = "password passwd secret secret_key access_key api_key apikey _token authtoken accesstoken"
local PLACEHOLDERS = "xxxx 000000 your example placeholder redacted changeme change-me change_me dummy replace"

---Each position just after `word` in the text. Plain search keeps a large file within a rule's budget.
---@param text string
---@param word string
---@return fun(): integer?
local function each_after(text, word)
  local at, left = 1, 2000
  return function()
    local _, last = text:find(word, at, true)
    left = left - 1
    if not last or left < 0 then return nil end
    at = last + 1
    return at
  end
end

---@param value string
---@return boolean
local function is_placeholder(value)
  for word in PLACEHOLDERS:gmatch("%S+") do
    if value:lower():find(word, 1, true) then return true end
  end
  return false
end

---Whether the text holds a private key, or a token in a provider's format that is no placeholder.
---@param text string
---@return boolean
function keys.has_key(text)
  for at in each_after(text, "PRIVATE KEY") do
    local body = text:sub(at, at + 200):match("^[%u ]*%-%-%-%-%-(.*)")
    body = body and body:gsub("\\[rn]", ""):gsub("^[%s\"'+,]*", "")
    if body and text:sub(math.max(at - 40, 1), at):find("BEGIN")
      and (body:find("^" .. ("[%w+/]"):rep(16)) or body:find("^MII%w") or body:find("^Proc%-Type")) then
      return true
    end
  end
  for prefix, length in pairs(PREFIXES) do
    for at in each_after(text, prefix) do
      local before = at - #prefix - 1
      local rest = text:sub(at, at + 200):match(prefix:find("^SG") and "^[%w_.-]*" or "^[%w_/-]*")
      -- Names such as `sk-button-primary-large-2` have no long run of letters and digits.
      local random = rest:find(("%w"):rep(12)) and (rest:find("%d") or not rest:find("[_/-]"))
      if prefix:find("^A[KS]IA") then random = #rest:match("^[%u%d]*") == length end
      if #rest >= length and random and not text:sub(before, before):find("%w") and not is_placeholder(rest) then
        return true
      end
    end
  end
  return false
end

---Whether the text sets a password to a random-looking value, or has one in the URL of another machine.
---@param text string
---@return boolean
function keys.has_password(text)
  local lower = text:lower()
  for setting in SETTINGS:gmatch("%S+") do
    for at in each_after(lower, setting) do
      local line = text:sub(at, at + 200) .. "\n"
      local value = line:match("^[\"']?%s*[:=]+%s*[\"']([^%s\"']+)[\"']") or line:match("^[:=] ?([%w+/=-]+)\r?\n")
      local _, digits = (value or ""):gsub("%d+", "")
      if value and #value >= 12 and digits >= 3 and value:find("%a") and not value:find("^[$<{/.]")
        and not value:find("://") and not value:lower():find("test") and not is_placeholder(value) then
        return true
      end
    end
  end
  for at in each_after(text, "://") do
    local password, host = text:sub(at, at + 200):match("^[^%s/@:]*:([^%s/@]+)@([%w.-]+)")
    if password and #password >= 8 and password:find("%d") and not password:find("^[$<{%%]") and host:find("%.")
      and not host:find("^127%.") and not is_placeholder(password) then
      return true
    end
  end
  return false
end

return keys
