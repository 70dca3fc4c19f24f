-- The git commands of a call, with their options read as git reads them.

local M = {}

---@class steerhook.GitCommand
---@field verb string
---@field operands string[] Those after the verb.
---@field flags { name: string, value?: string }[] Those after the verb, so the `-C` of `git -C dir` is not one.
---@field command steerhook.Command
local Git = {}
Git.__index = Git

---The last of these options that is given. Git takes the start of a long option for the whole, as in `--har`.
---@param ... string
---@return { name: string, value?: string }?
function Git:has(...)
  local found
  for _, flag in ipairs(self.flags) do
    for _, name in ipairs({ ... }) do
      if name == flag.name or #flag.name > 2 and name:sub(1, #flag.name) == flag.name then
        found = flag
      elseif flag.name == "--no-" .. name:sub(3) then
        found = nil
      end
    end
  end
  return found
end

---Whether an operand is a folder or a glob, and so names more than one file.
---@return boolean
function Git:sweeps()
  for _, word in ipairs(self.operands) do
    local readable, is_folder = pcall(fs.is_dir, path.resolve(word, self.command.cwd))
    if word == "." or word:find("[*/]$") or readable and is_folder then return true end
  end
  return false
end

---@param command steerhook.Command
---@return steerhook.GitCommand
local function read(command)
  local operands, flags = command:operands(), command:flags()
  local verb = table.remove(operands, 1)
  while flags[1] and flags[1].global do table.remove(flags, 1) end
  return setmetatable({ verb = verb, operands = operands, flags = flags, command = command }, Git)
end

local ONLY_NAMES = " echo printf which type man tldr grep rg "

---The command if it is git, also in capitals or behind a wrapper that the parser does not know.
---@param command steerhook.Command
---@return steerhook.Command?
local function as_git(command)
  local program = command.program:lower()
  if command.program == "git" or command.program == "git.exe" then return command end
  if program == "git" or command.args[1] == "git" and not ONLY_NAMES:find(" " .. program .. " ", 1, true) then
    return shell.parse("git" .. (command.text:match("%f[%w][Gg][Ii][Tt](%s.*)") or ""))[1]
  end
end

---Whether the test holds for some git command with one of these verbs. Asking for help does not count.
---@param verbs string Separated by spaces.
---@param test fun(git: steerhook.GitCommand): any
---@return boolean
function M.any(verbs, test)
  -- PowerShell is not parsed, but its git commands read like a shell's.
  for _, found in ipairs(call.tool == "PowerShell" and shell.parse(input.command) or call.commands) do
    local command = as_git(found)
    local verb = command and command:subcommand()
    if command and verb and (" " .. verbs .. " "):find(" " .. verb .. " ", 1, true) then
      if not command:has_flag("-h", "--help") and test(read(command)) then return true end
    end
  end
  return false
end

return M
