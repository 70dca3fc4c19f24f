//! Mistakes in names, in members, and in the arguments of functions and methods.

use full_moon::ast::{Call, Index, Prefix, Suffix};
use full_moon::tokenizer::TokenReference;

use super::Search;
use super::scopes::text;
use super::shapes::{Shape, arguments, string};
use super::values::begins_with_name;
use crate::effects::Field;
use crate::lua::api::require;
use crate::lua::{hints, types};
use crate::rules::{Action, Events};
use crate::shell::programs::Phrase;
use crate::text::diagnostic::did_you_mean;
use crate::text::pattern::Pattern;

impl Search<'_> {
    pub fn name(&mut self, token: &TokenReference) {
        let name = text(token);
        if self.scopes.local(token).is_some() || name == "self" || types::globals().any(|known| known == name) {
            return;
        }
        let help = if self.scopes.names().any(|local| local == name) {
            Some("a `local` is seen only after its line, and inside its own block".to_owned())
        } else {
            hints::for_global(&name).or_else(|| did_you_mean(&name, self.scopes.names()))
        };
        let problem = self.error(token, &format!("`{name}` is not defined")).help(help);
        self.found.undefined.push((name, problem));
    }

    /// Each step of an expression such as `call.matched[1]:has_flag("-f")`.
    pub fn chain(&mut self, prefix: &Prefix, suffixes: Vec<&Suffix>) {
        if let (Prefix::Name(global), Some(Suffix::Index(Index::Dot { name, .. }))) = (prefix, suffixes.first())
            && self.scopes.local(global).is_none()
            && !self.scopes.globals.contains(&text(global))
        {
            self.library_member(&text(global), name);
        }
        let mut shape = self.scopes.shape_of_prefix(prefix);
        for suffix in suffixes {
            match (suffix, shape.function()) {
                (Suffix::Index(_), Some(_)) => self.uncalled(shape, suffix),
                (Suffix::Index(Index::Dot { name, .. }), _) => self.member(shape, name),
                (Suffix::Index(Index::Brackets { expression, .. }), _)
                    if shape.is_list() && expression.to_string() == "0" =>
                {
                    self.warn(suffix, "a list has no item 0", "the first is `[1]`");
                }
                (Suffix::Call(Call::MethodCall(method)), _) => self.method(shape, method.name(), suffix),
                (Suffix::Call(_), Some(function)) => self.function(function, suffix),
                _ => {}
            }
            shape = shape.after(suffix);
        }
    }

    fn member(&mut self, of: Shape, token: &TokenReference) {
        let key = text(token);
        match of.owner().as_deref() {
            Some("input") if !self.may_be_in_input(&key) => {
                let help = types::named(&format!("call.{key}")).map(|_| format!("use `call.{key}`"));
                let help = help.or_else(|| did_you_mean(&key, ["command", "file_path", "content"])).unwrap_or_default();
                self.warn(token, &format!("no input of this rule's events has the key `{key}`"), &help);
            }
            Some(owner) if owner != "input" && types::members(owner).all(|member| member != key) => {
                let problem = self.error(token, &format!("`{owner}` has no `{key}`"));
                self.found.problems.push(problem.help(hints::for_member(owner, &key)));
            }
            _ if of.is_list() => {
                let help = "take an item, as in `list[1]` or `for _, item in ipairs(list)`; `#list` is its length";
                self.warn(token, &format!("this is a list, which has no `{key}`"), help);
            }
            // A record, such as `{ path: string, ok: boolean? }`, unless the code adds the field to it.
            _ if of.holds.starts_with("{ ") && !self.code_has(&[&format!(".{key} = ")]) => {
                let fields = of.holds[2..].split(", ").filter_map(|field| field.split([':', '?']).next());
                let known: Vec<&str> = fields.collect();
                if !known.contains(&key.as_str()) {
                    let help = format!("it has {}", known.join(", "));
                    self.warn(token, &format!("an item of `{}` has no `{key}`", of.source), &help);
                }
            }
            _ => {}
        }
    }

    fn may_be_in_input(&self, key: &str) -> bool {
        let events = self.rule.reach();
        let is_of_files = matches!(key, "file_path" | "content") && events.any(Events::FILE | Events::READ);
        events.any(Events::WITH_TOOL) && (events.have(Field::Input, key) || key == "command" || is_of_files)
    }

    /// `library.name`, where `library` is one of Lua's own. A text's method is a member of `string`.
    fn library_member(&mut self, library: &str, token: &TokenReference) {
        let members = match library {
            "string" => "byte char find format gmatch gsub len lower match pack packsize rep reverse sub unpack upper",
            "table" => "concat insert move pack remove sort unpack",
            "os" => "date difftime time",
            _ => return,
        };
        let name = text(token);
        // The code, or a module, may add a function to the library.
        let may_add = self.code_has(&[&format!("function {library}"), &format!("{library}.{name} ="), "require"]);
        if may_add || members.split(' ').any(|member| member == name) {
            return;
        }
        let help = match (library, name.to_lowercase().replace('_', "").as_str()) {
            ("os", "getenv") => "use `env.get(name)`",
            ("os", _) => "a predicate runs no program and changes no file; use `fs` and `git` to look",
            ("string", "contains" | "includes") => "write `text:find(part, 1, true)`",
            ("string", "startswith") => "write `text:sub(1, #start) == start`",
            ("string", "endswith") => "write `text:sub(-#ending) == ending`",
            ("string", "split") => "use `shell.split(text)` for words, or `text:gmatch(pattern)`",
            ("table", "contains" | "includes") => "loop over the list with `ipairs`",
            _ => &did_you_mean(&name, members.split(' ')).unwrap_or_default(),
        };
        self.warn(token, &format!("`{library}` has no `{name}`"), help);
    }

    fn method(&mut self, on: Shape, token: &TokenReference, call: &Suffix) {
        let name = text(token);
        match on.owner() {
            Some(owner) if owner != "command" && types::named(&format!("{owner}.{name}")).is_some() => {
                let help = format!("write `{owner}.{name}(…)`, with a dot");
                self.found.problems.push(self.error(token, "this is no method").help(help));
            }
            _ if on.is_text() => self.library_member("string", token),
            _ => self.member(on, token),
        }
        if on.may_be_nil() && on.source.ends_with("_text") && !self.is_sure_of_text() {
            let message = format!("`{}` is nil for a command such as `rm` or `sed -i`, and this then fails", on.source);
            self.warn(token, &message, &format!("write `({} or \"\")`", on.source));
        }
        let strings: Vec<_> = arguments(call).iter().map(string).collect();
        match (name.as_str(), &strings[..]) {
            ("has_flag" | "flag_value", _) => {
                self.fail_if(token, strings.iter().flatten().find_map(|it| hints::for_flag(it)))
            }
            ("matches", _) => self.fail_if(token, strings.iter().flatten().find_map(|it| Phrase::parse(it).err())),
            // With a third argument, `find` takes plain text.
            ("find", [_, _, _, ..]) => {}
            ("find" | "match" | "gmatch" | "gsub", [Some(pattern), ..]) => {
                if name != "gmatch" {
                    self.pattern_on(on, pattern, call);
                }
                self.lua_pattern(pattern, token);
            }
            _ => {}
        }
    }

    /// Whether the rule's tests or its code keep it from a call that does not show a file's text.
    fn is_sure_of_text(&self) -> bool {
        let needs_text = [Field::Main, Field::NewText, Field::OldText, Field::AddedText, Field::ResultingText];
        self.rule.tools.is_some()
            || self.rule.tests.iter().any(|test| needs_text.contains(&test.field))
            || self.source.code.matches("_text").count() > self.source.code.matches("_text:").count()
            || self.code_has(&["call.change", "call.tool", "pcall"])
    }

    /// A call to the API's function `name`.
    fn function(&mut self, name: &str, call: &Suffix) {
        let given = arguments(call);
        let shapes: Vec<Shape> = given.iter().map(|argument| self.scopes.shape(argument)).collect();
        let strings: Vec<_> = given.iter().map(string).collect();
        self.arguments(name, call, &shapes, &strings);
        let origin = &self.rule.origin;
        let fault = match (name, &strings[..]) {
            ("require", [Some(module), ..]) => {
                let read = |path| require::read(origin, module, path);
                let source = require::path_of(origin, module).and_then(|path| path.map(read).transpose());
                source.map(|source| self.found.modules.extend(source)).err()
            }
            ("shell.find", [Some(phrase), ..]) => Phrase::parse(phrase).err(),
            ("re.test" | "re.captures" | "re.replace" | "session.ran", [Some(source), ..]) => {
                let has_backspace = source.contains(r"\b") && call.to_string().contains("\"\\b");
                if has_backspace || ["%s", "%w+", "%d+", "%-"].iter().any(|class| source.contains(class)) {
                    let help = r"write a regex in long brackets, as in `[[\bgit\s+push]]`";
                    self.warn(call, "this is not read as it looks", help);
                }
                Pattern::new(source).err().map(|error| format!("cannot use this regex: {error}"))
            }
            ("env.get", _) if origin.project.is_some() => {
                Some("a project's rule may not read environment variables".into())
            }
            ("approve" | "reading.approve", _) => self.rule.may_not(Action::Approve),
            ("rewrite", _) => self.rule.may_not(Action::Rewrite),
            ("path.matches", [_, Some(glob), ..]) => hints::for_glob(glob),
            (_, [] | [Some(_), ..]) if name.starts_with("command.") => {
                Some(format!("call a command's methods with a colon, as in `{}(…)`", name.replace('.', ":")))
            }
            _ => None,
        };
        self.fail_if(call, fault);
    }

    /// Arguments in the wrong order, or a path that the function cannot take. `strings` has those that are literals.
    fn arguments(&mut self, name: &str, call: &Suffix, shapes: &[Shape], strings: &[Option<String>]) {
        let is_from_call = |it: &Shape| {
            it.is_absolute_path()
                || ["call.", "input.", "command.", "git.", "fs.read"].iter().any(|start| it.source.starts_with(start))
        };
        let order = match (name, shapes, strings) {
            ("re.test" | "re.captures" | "re.replace", [first, ..], [None, Some(_), ..]) if is_from_call(first) => {
                "the pattern first, and then the text"
            }
            ("re.test" | "re.captures" | "re.replace", [_, subject, ..], [Some(pattern), ..]) => {
                return self.pattern_on(*subject, pattern, call);
            }
            ("path.matches", [_, second], [Some(first), None]) if first.contains('*') || second.is_absolute_path() => {
                "the path first, and then the glob"
            }
            ("path.is_within", [_, second], [Some(_), None]) if second.source.ends_with(".file_path") => {
                "the path first, and then the folder"
            }
            ("fs.read" | "fs.exists" | "fs.is_dir", [path], _) if path.source.ends_with(".file_path") => {
                return self.unguarded_read(name, call);
            }
            _ => return,
        };
        self.warn(call, "these arguments are swapped", &format!("`{name}` takes {order}"));
    }

    /// The agent also works on files that `fs` may not look at, such as those in `/tmp`.
    fn unguarded_read(&mut self, name: &str, call: &Suffix) {
        let is_anchored = self.rule.tests.iter().any(|it| it.field == Field::FilePath && it.text.starts_with('^'));
        if !is_anchored && !self.code_has(&["can_read", "pcall", "path.is_within", "path.matches", "git.is_tracked"]) {
            let also = if self.rule.origin.project.is_some() && name == "fs.read" { " or ignored by git" } else { "" };
            let help = "begin with `if not fs.can_read(call.file_path) then return end`";
            self.warn(call, &format!("`{name}` fails on a file outside the project{also}"), help);
        }
    }

    /// A Lua pattern or a regex such as `^src/` or `^%.env`, which no absolute path matches.
    fn pattern_on(&mut self, subject: Shape, pattern: &str, call: &Suffix) {
        let Some(rest) = pattern.strip_prefix('^').filter(|rest| !rest.contains('|')) else { return };
        let is_sure = !rest.starts_with('.') && !rest.chars().nth(1).is_some_and(|next| "?*-{".contains(next));
        let needs_name = rest.starts_with("%.") || rest.starts_with(r"\.") || begins_with_name(rest) && is_sure;
        if needs_name && subject.is_absolute_path() {
            let help = "for a path from the project, use a glob, as in `path.matches(call.file_path, \"src/**\")`";
            self.warn(call, &format!("this path is absolute, so `{pattern}` never matches it"), help);
        }
    }

    /// A pattern for Lua's own `find` or `match`, which take no regex.
    fn lua_pattern(&mut self, pattern: &str, token: &TokenReference) {
        let is_word = |part: &&str| part.len() > 1 && part.chars().all(char::is_alphanumeric);
        let has_choices = pattern.contains('|') && pattern.split(['|', '(', ')', '^', '$']).filter(is_word).count() > 1;
        if has_choices || [r"\s", r"\d", r"\w", r"\."].iter().any(|class| pattern.contains(class)) {
            let help = "use `re.test(pattern, text)`";
            self.warn(token, "this looks like a regex, but Lua's own patterns are not", help);
        } else if let Some((before, after)) = pattern.rsplit_once('-')
            && before.len() > 1
            && before.trim_start_matches('-').chars().all(char::is_alphabetic)
            && after.starts_with(char::is_alphabetic)
        {
            self.warn(token, "in a Lua pattern, `-` repeats the letter before it", "write `%-`, or use `re.test`");
        }
    }
}
