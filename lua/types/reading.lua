---@meta

---Commands that only read, by the table of programs.
reading = {}

---@class steerhook.ReadingLists
---@field add? string[] Phrases for more commands that only read, whatever arguments follow.
---@field remove? string[] Phrases for commands that never count.

---Approves the commands of the call that only read, unless the call might show a secret.
---@param lists? steerhook.ReadingLists
---@return steerhook.Answer?
function reading.approve(lists) end

---Why a command of the call is not known to only read; nil if it is.
---@param command steerhook.Command
---@return string?
function reading.doubt(command) end
