---@meta
-- What a predicate can use, beside Lua's own `string`, `table`, `math`, `utf8`, `coroutine`, `os.time`,
-- `os.date` and `os.difftime`. For editors and type checks only: this file is never run.

---@class steerhook.Answer
---@field action "block"|"ask"|"rewrite"|"approve"|"warn"|"allow"|"keep"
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

---Changes the call or, on `output`, what it gave back.
---@param changes table<string, any>|fun(text: string): string Keys to lay over the tool's input, where `json.null` removes one. On `output`, a function from each text to the new one.
---@param message? string Default: the rule's body.
---@return steerhook.Answer
function rewrite(changes, message) end

---Keeps a copy for `steerhook undo`, and lets the call go on. A project's rule keeps only within the project.
---@param paths? string|string[] Files, folders or globs. Default: what the action `keep` keeps.
---@return steerhook.Answer
function keep(paths) end

---Loads `lib/NAME.lua` from the rules folder.
---@param name string
---@return any
function require(name) end

---Shows values in `steerhook eval` and in a failing example, and never in the hook's reply.
---@param ... any
function print(...) end

---The tool's input. Empty where there is no tool.
---@type table<string, any>
input = {}

---@class steerhook.Call
---@field matched steerhook.Command[] The commands that `runs` or the pattern matched. On a file, the command that touches it.
---@field commands steerhook.Command[] Every command that would run, nested ones included, with wrappers such as `sudo` peeled.
---@field captures table<integer, string> The pattern's groups; 0 is the whole match.
---@field event "bash"|"file"|"read"|"tool"|"output"|"prompt"|"start"|"stop" What is being judged.
---@field tool? string The tool's name, as Claude Code calls it.
---@field file_path? string The file being judged, as an absolute path.
---@field change? "read"|"create"|"replace"|"append"|"edit"|"move"|"delete" What happens to that file.
---@field added_text? string The lines that the call adds to it or changes. Each text is nil where it is not known, as for `sed -i`.
---@field new_text? string All that is written to it.
---@field old_text? string What an edit replaces.
---@field resulting_text? string The whole file as it will be.
---@field files steerhook.File[] Every file that the call touches.
---@field writes string[] The paths of those that it changes.
---@field reads string[] The paths of those that it reads.
---@field sql string[] The SQL statements that it runs, in lower case, without comments and strings.
---@field losses steerhook.Stake[] What it would lose.
---@field check steerhook.Check The result of the rule's [check](checks.md); nil if it has none.
---@field assigned string[] The variables that the line sets for later commands.
---@field parsed boolean The command line was understood in full.
---@field read_only boolean Every command of the line only reads.
---@field background boolean The agent runs the command in the background.
---@field output? string On `output`: what the tool gave back.
---@field failed? boolean On `output`: the call failed.
---@field can_replace? boolean On `output`: the agent lets it be changed or withheld.
---@field asked string[] On `output`: the rules that asked about this call, which the user then let run.
---@field prompt? string On `prompt`: what the user typed.
---@field source? string On `start`: `startup`, `resume`, `compact` or the like.
---@field last_message? string On `stop`: Claude's last message.
---@field cwd string The working folder.
---@field project string The git work tree around `cwd`, else where the session was started, else `cwd`.
---@field agent "claude"|"codex"|"gemini"|"copilot"|"cursor"|"pi"|"opencode"|string Which agent makes the call.
---@field agent_type string The kind of subagent; empty outside one.
---@field session_id string The session's id.
---@field permission_mode string As the agent sent it.
---@field payload table<string, any> All that the agent sent.
call = {}

---@class steerhook.Check
---@field status integer Its exit status.
---@field output string All that it printed, redacted.
---@field stdout string The same without standard error.
---@field files string[] The files that it was due for, from the project's root.

---@class steerhook.File
---@field path string An absolute path.
---@field change "read"|"create"|"replace"|"append"|"edit"|"move"|"delete" What happens to it.
---@field from? string The file that is copied or moved here.

---@class steerhook.Redirect
---@field op ">"|">>"|"<"|"<>"|"&>"|">&"|"<&"|"<<"|"<<<" The operator.
---@field fd? integer The descriptor before it.
---@field target string The word after it.
---@field writes boolean Output goes to a file, a device or a socket.
---@field harmless boolean It writes nothing and cannot open a connection.

---@class steerhook.Command
---@field program string Its one name: `rm` for `/bin/rm` and for `RM.exe`. Empty for a redirection with no command.
---@field path string The program as written.
---@field args string[] Unquoted, with what the line makes plain filled in. Other expansions stay as written.
---@field text string As written, with its assignments and wrappers.
---@field cwd? string Where it runs, after `cd` and `git -C`; nil if unknown or remote.
---@field branch? string The branch there, after any `git switch` of the line.
---@field remote boolean It runs on another machine or in a container.
---@field files steerhook.File[] The files that it names, with globs and listings worked out.
---@field writes string[] The paths of those that it changes.
---@field reads string[] The paths of those that it reads.
---@field read_only boolean It only reads.
---@field output "shown"|"piped"|"file"|"captured"|"discarded" Where what it prints goes.
---@field piped_to? steerhook.Command The next command of its pipe.
---@field piped_from? steerhook.Command The one before it.
---@field run_by? steerhook.Command The command that runs its output as code, as `sh` does in `curl URL | sh`.
---@field stdin? string Its input, if known.
---@field redirects steerhook.Redirect[] Its own, and those of the loops and groups around it.
---@field env table<string, string> The assignments before it.
---@field wrappers string[] What runs it, outermost first: `sudo`, `uv run`, `bash`.
---@field wrapped_by? steerhook.Command The innermost of those.
---@field repeats_while? steerhook.Command[] Inside `while` or `until`: the commands of the loop's condition.
---@field known boolean The table of programs has an entry for it.
---@field dynamic boolean Some word is computed, or `fed` is true.
---@field fed boolean `xargs`, `parallel` or `find -exec` adds arguments.
local command = {}

---Whether any of these phrases selects it, as in `runs`.
---@param ... string
---@return boolean
function command:matches(...) end

---The values that one of its words takes, such as the items of a loop; nil if they are not known.
---@param word string
---@return string[]?
function command:values(word) end

---Whether any of these options is given, in any spelling: `"--force"` also finds `-f` and `-uf`.
---@param ... string
---@return boolean
function command:has_flag(...) end

---The value of the first of these options. For a quoted `cat` of a heredoc, it is the text inside.
---@param ... string
---@return string?
function command:flag_value(...) end

---Every option, with bundles taken apart. `global` is true for those before the subcommand.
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

---Whether this word of the command holds backticks that the shell would run.
---@param word? string Default: any word.
---@return boolean
function command:has_backticks(word) end

shell = {}

---The call's commands, wrappers included, that a phrase such as `"git push --force"` selects. A list means any of.
---@param phrase string|string[]
---@param ... string|string[] Its first operands, if the phrase is only a program.
---@return steerhook.Command[]
function shell.find(phrase, ...) end

---The commands in a text, and whether it was understood in full.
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

---Regexes in the dialect of rules, so case is ignored unless the pattern says `(?-i)`. Write them in long brackets, as in `[[\d+]]`.
re = {}

---Whether the pattern matches.
---@param pattern string
---@param text string? May be nil where a call does not show a file's text, as with `sed -i`. Nothing matches it.
---@return boolean
function re.test(pattern, text) end

---The groups of the first match; 0 is the whole match.
---@param pattern string
---@param text string? As for `re.test`.
---@return table<integer, string>?
function re.captures(pattern, text) end

---Replaces every match. `$1` or `${1}` names a group.
---@param pattern string
---@param text string
---@param replacement string
---@return string
function re.replace(pattern, text, replacement) end

---A pattern that matches the text.
---@param text string
---@return string
function re.escape(text) end

---Relative paths start from `call.cwd`, and `~` is the home folder.
path = {}

---The parts as one path.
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

---The last part.
---@param name string
---@return string
function path.basename(name) end

---The folder that holds it.
---@param name string
---@return string
function path.dirname(name) end

---The extension, without its dot.
---@param name string
---@return string?
function path.extension(name) end

---Whether the field `file_kind` holds this kind for a file of this name.
---@param name string
---@param kind "test"|"near_tests"|"source_with_tests"|"checker_settings"|"shared_settings"
---@return boolean
function path.has_kind(name, kind) end

---The home folder.
---@return string?
function path.home() end

---`fs` only reads, within the project, the rules folder and the rule's `reads`. Elsewhere is an error.
fs = {}

---Whether it exists.
---@param name string
---@return boolean
function fs.exists(name) end

---Whether it is a folder.
---@param name string
---@return boolean
function fs.is_dir(name) end

---Whether the rule may read this path, which need not exist. It is never an error.
---@param name string
---@return boolean
function fs.can_read(name) end

---A file's text; nil if there is no such file, or if it is a folder.
---@param name string
---@return string?
function fs.read(name) end

---A folder's names, sorted; nil if there is no such folder.
---@param name string
---@return string[]?
function fs.list(name) end

---@class steerhook.Json
---@field null lightuserdata Stands for null in `json.encode`, and removes a key in `rewrite`.
json = {}

---The value of a JSON text. Null is nil.
---@param text string
---@return any
function json.decode(text) end

---A value as JSON.
---@param value any
---@return string
function json.encode(value) end

yaml = {}

---The value of each document in a YAML text.
---@param text string
---@return any ...
function yaml.decode(text) end

toml = {}

---The table of a TOML text. A date is a string.
---@param text string
---@return table
function toml.decode(text) end

env = {}

---An environment variable. Closed to a project's rules.
---@param name string
---@return string?
function env.get(name) end
