-- Runs only when a command has matched `runs`; `call.matched` lists them.
-- Return block(), warn(), ask() or nothing.
if git.branch() == "main" then
  return block()
end
