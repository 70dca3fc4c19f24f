---@meta

---Each result is nil outside a repository. `folder` defaults to `call.cwd`.
git = {}

---@param folder? string
---@return string? branch Also nil when `HEAD` is detached.
function git.branch(folder) end

---@param folder? string
---@return string?
function git.root(folder) end

---Whether it is a linked worktree.
---@param folder? string
---@return boolean?
function git.is_worktree(folder) end

---Untracked files count.
---@param folder? string
---@return boolean?
function git.is_dirty(folder) end

---Modified, staged and untracked files, from the root.
---@param folder? string
---@return string[]?
function git.changed(folder) end

---From the root.
---@param folder? string
---@return string[]?
function git.staged(folder) end

---@param name string
---@return boolean?
function git.is_tracked(name) end
