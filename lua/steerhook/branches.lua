-- The project's branches, read from `.git` without starting git.

local M = {}

---Whether the project has a local branch of this name. In a linked worktree, whose `.git` lies elsewhere, false.
---@param name string
---@return boolean
function M.exists(name)
  local readable, found = pcall(function()
    local folder = path.join(call.project, ".git")
    return fs.exists(folder .. "/refs/heads/" .. name)
      or (fs.read(folder .. "/packed-refs") or ""):find(" refs/heads/" .. name .. "\n", 1, true) ~= nil
  end)
  return readable and found
end

return M
