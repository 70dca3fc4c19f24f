-- The project's branches, read from `.git` without starting git.

local M = {}

---Whether the project has a branch of this name. In a linked worktree, whose `.git` lies elsewhere, false.
---@param name string
---@param remote? string Look among this remote's branches instead of the local ones.
---@return boolean
function M.exists(name, remote)
  local ref = (remote and "refs/remotes/" .. remote or "refs/heads") .. "/" .. name
  local readable, found = pcall(function()
    local folder = path.join(call.project, ".git")
    return fs.exists(folder .. "/" .. ref)
      or (fs.read(folder .. "/packed-refs") or ""):find(" " .. ref .. "\n", 1, true) ~= nil
  end)
  return readable and found
end

return M
