---@meta

---What the session really did, subagents included. `index` grows across commands and edits alike.
session = {}

---@return { command: string, ok: boolean, index: integer }[]
function session.commands() end

---By tools, and by shell commands within the project.
---@return { path: string, ok: boolean, index: integer }[]
function session.edits() end

---Whether a command has run that the pattern matches, as a rule's pattern would.
---@param pattern string
---@param after? integer Only commands that succeeded, with a greater index than this.
---@return boolean
function session.ran(pattern, after) end

---@return string?
function session.last_prompt() end

---Private to the rule and the session. Values are what JSON can hold.
state = {}

---@param key string
---@return any
function state.get(key) end

---@param key string
---@param value any nil removes the key.
function state.set(key, value) end

---Adds one, starting from 0.
---@param key string
---@return integer
function state.increment(key) end
