---@meta
-- What a predicate can use, beside Lua's own `string`, `table`, `math`, `utf8`, `coroutine`, `os.time`,
-- `os.date` and `os.difftime`. For editors and type checks only: this file is never run.

---@class steerhook.Answer
---@field action "block"|"ask"|"rewrite"|"approve"|"warn"|"allow"
---@field message? string

---Denies the call.
---@param message? string Default: the rule's body.
---@return steerhook.Answer
function block(message) end

---Makes the call wait for the user.
---@param message? string Default: the rule's body.
---@return steerhook.Answer
function ask(message) end

---Lets the call go on, and tells Claude and the user.
---@param message? string Default: the rule's body.
---@return steerhook.Answer
function warn(message) end

---No objection. It skips no permission prompt and overrides no rule.
---@param message? string For Claude alone. Default: silence.
---@return steerhook.Answer
function allow(message) end

---Skips the permission prompt. A shell call is approved only if every command in it is covered.
---@param commands? steerhook.Command[] Covered whole: wrappers, assignments before them and redirections. Default: those that the rule's `pattern` covers.
---@param options? { assignments: boolean } Also covers functions, and variables such as `PATH`, that the line defines.
---@return steerhook.Answer
function approve(commands, options) end

---Changes the call.
---@param changes table<string, any> Laid over the tool's input.
---@param message? string Default: the rule's body.
---@return steerhook.Answer
function rewrite(changes, message) end

---Loads `lib/NAME.lua` from the rules folder, or a bundled `steerhook.NAME`.
---@param name string
---@return any
function require(name) end

---Shows values in `steerhook eval`, and never in the hook's reply.
---@param ... any
function print(...) end

---The tool's input. Empty on a prompt or a stop.
---@type table<string, any>
input = {}

---@class steerhook.Call
---@field event "bash"|"file"|"read"|"tool"|"prompt"|"stop"
---@field tool? string
---@field cwd string
---@field project string The git work tree around `cwd`, else where Claude Code was started, else `cwd`.
---@field session_id string
---@field permission_mode string
---@field agent_type string Empty outside a subagent.
---@field prompt? string
---@field last_message? string
---@field file_path? string The file being tried, absolute.
---@field new_text? string What is written to it, if known.
---@field old_text? string What an edit replaces.
---@field captures table<integer, string> The pattern's groups; 0 is the whole match.
---@field writes string[] Every file that the call plainly writes, absolute.
---@field reads string[] Every file that the call plainly reads, absolute.
---@field commands steerhook.Command[] Every command that would run, with wrappers peeled.
---@field assigned string[] The variables that the line sets for later commands.
---@field parsed boolean The command line was fully parsed.
---@field payload table<string, any> All that Claude Code sent.
call = {}

---@class steerhook.Redirect
---@field op ">"|">>"|"<"|"<>"|"&>"|">&"|"<&"|"<<"|"<<<"
---@field fd? integer
---@field target string
---@field writes boolean Output goes to a file, a device or a socket.
---@field harmless boolean It writes nothing and cannot open a connection.

---@class steerhook.Command
---@field program string The base name. Empty for a redirection with no command.
---@field path string The program as written, folder included.
---@field args string[] Unquoted, with `~`, `$HOME` and `{a,b}` expanded; other expansions stay as written.
---@field dynamic boolean Some word is computed, or `fed` is true.
---@field fed boolean `xargs`, `parallel` or `find -exec` adds arguments.
---@field text string As written, with its assignments and wrappers.
---@field stdin? string If known.
---@field env table<string, string> The assignments before it.
---@field cwd? string After `cd` and `git -C`; nil if unknown or remote.
---@field remote boolean It runs on another machine or in a container.
---@field wrappers string[] What runs it, outermost first: `sudo`, `uv run`, `bash`.
---@field wrapped_by? steerhook.Command The innermost of those.
---@field redirects steerhook.Redirect[] Its own, and those of the loops and groups around it.
---@field piped_from? steerhook.Command
---@field reads string[] Absolute.
---@field writes string[] Absolute.
local command = {}

---Whether any of these options is given. Knows `-am x`, `--message=x` and `--`.
---@param ... string
---@return boolean
function command:has_flag(...) end

---The value of the first of these options. For a quoted `cat` of a heredoc, it is the text inside.
---@param ... string
---@return string?
function command:flag_value(...) end

---Every option, with bundles taken apart. `global` is true for those before git's subcommand.
---@return { name: string, value?: string, global: boolean }[]
function command:flags() end

---The words that are neither options nor their values, the subcommand first.
---@return string[]
function command:operands() end

---The first operand.
---@return string?
function command:subcommand() end

---Whether this word of the command holds an expansion.
---@param word? string Default: any word.
---@return boolean
function command:is_computed(word) end

---Whether this word of the command holds an unquoted `*`, `?` or `[…]`.
---@param word? string Default: any word.
---@return boolean
function command:is_glob(word) end

shell = {}

---The call's commands, wrappers included, with this program and these first operands. A list means any of.
---@param program string|string[]
---@param ... string|string[]
---@return steerhook.Command[]
function shell.find(program, ...) end

---The commands in a text.
---@param text string
---@return steerhook.Command[] commands
---@return boolean parsed
function shell.parse(text) end

---Splits a text into words as a shell would, without expanding anything.
---@param text string
---@return string[]
function shell.split(text) end

---Quotes a word for a shell.
---@param word string
---@return string
function shell.quote(word) end

---Regexes in the dialect of rules, so case is ignored unless the pattern says `(?-i)`.
re = {}

---@param pattern string
---@param text string
---@return boolean
function re.test(pattern, text) end

---The groups of the first match; 0 is the whole match.
---@param pattern string
---@param text string
---@return table<integer, string>?
function re.captures(pattern, text) end

---Replaces every match. `$1` or `${1}` names a group.
---@param pattern string
---@param text string
---@param replacement string
---@return string
function re.replace(pattern, text, replacement) end

---@param text string
---@return string
function re.escape(text) end

path = {}

---@param ... string
---@return string
function path.join(...) end

---An absolute path without `.`, `..` or `~`. Symbolic links stay.
---@param name string
---@param base? string Default: `call.cwd`.
---@return string
function path.resolve(name, base) end

---The same, with symbolic links resolved.
---@param name string
---@param base? string Default: `call.cwd`.
---@return string
function path.real(name, base) end

---Whether a path is this folder or lies beneath it.
---@param name string
---@param folder string
---@return boolean
function path.is_within(name, folder) end

---Tries a glob on the path, on the path from the project and, if the glob has no `/`, on the base name.
---@param name string
---@param glob string
---@return boolean
function path.matches(name, glob) end

---@param name string
---@return string
function path.basename(name) end

---@param name string
---@return string
function path.dirname(name) end

---Without the dot.
---@param name string
---@return string?
function path.extension(name) end

---@return string?
function path.home() end

---Read-only, within the project, the rules folder and the rule's `reads`. Elsewhere is an error.
fs = {}

---@param name string
---@return boolean
function fs.exists(name) end

---@param name string
---@return boolean
function fs.is_dir(name) end

---@param name string
---@return string? text nil if there is no such file.
function fs.read(name) end

---@param name string
---@return string[]? names Sorted; nil if there is no such folder.
function fs.list(name) end

json = {}

---@param text string
---@return any
function json.decode(text) end

---@param value any
---@return string
function json.encode(value) end

env = {}

---Closed to a project's rules.
---@param name string
---@return string?
function env.get(name) end
