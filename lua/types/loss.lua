---@meta

---Something that would be lost. A predicate that returns one fires its rule, with the summary before the message.
---@class steerhook.Stake
---@field kind string As in the field `losses`, such as `"files"` or `"commits"`.
---@field items string[] The files or commits; empty if the look failed, which counts as a loss.
---@field summary string One sentence that says how many there are and names the first few.

---What could not be brought back. Build output, caches, scratch files and what this session made are no loss.
loss = {}

---The untracked and modified files and the nested clones that deleting these paths would lose, or nil if there are none.
---@param paths string|string[]
---@param base? string
---@return steerhook.Stake?
function loss.at(paths, base) end

---The commits that are only on the branch that is checked out in `folder`, or nil if there are none.
---@param folder? string
---@return steerhook.Stake?
function loss.on_branch(folder) end

---Where a path lies: `"scratch"` (in a temporary folder), `"inside"` (a work tree), `"history"` (`.git`), `"project"` (all of it), `"outside"`, `"system"`, `"everything"` (the root or the home), or for nil `"unknown"`.
---@param name? string
---@param base? string
---@return string
function loss.place(name, base) end
