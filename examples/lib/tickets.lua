-- A module for several rules. `require("tickets")` finds it in lib/ of the rules folder.
local tickets = {}

---The first ticket that a text names, such as ENG-12.
---@param text? string
---@return string?
function tickets.find(text)
  local found = re.captures([[\beng-\d+]], text or "")
  return found and found[0]:upper()
end

return tickets
