//! What a command runs in turn: scripts, other commands, queries and source text.

use super::builtins::sets_pipefail;
use super::command::{Invocation, Written};
use super::printing;
use super::printout::Printout;
use super::scanned::Scanned;
use super::state::Walk;
use crate::shell::inline::{self, Effect, Word};
use crate::shell::marks::{DECORATION, FOREIGN, OUTER};
use crate::shell::programs::{Arguments, Role, Trait};
use crate::shell::text::Text;
use crate::shell::{Dialect, listed};

/// How many words may come between an unknown runner and its command.
const RUNNER_WORDS: usize = 16;

impl Invocation<'_, '_> {
    /// Where a command begins among arguments that the table does not explain. When in doubt, it is run.
    ///
    /// `sh -c` counts after any program. After one that is not in the table, so does a known program that follows
    /// `--` or a verb such as `exec`, and one that comes first and is plainly a command: `proxy git push`, `proxy rm -rf build`.
    pub fn hidden_command(&self) -> Option<usize> {
        if self.arguments.values().any(|value| !matches!(value.role, Role::Word | Role::Verb | Role::Dir)) {
            return None;
        }
        let programs = self.walk.setting.programs;
        let is_unknown = !self.walk.line.commands[self.index].usage.known;
        let first_operand = self.arguments.operand_values().first().map(|operand| operand.word);
        (0..self.args.len().saturating_sub(1)).find(|&at| {
            let (word, next) = (self.args[at].value(), self.args[at + 1].value());
            if word.starts_with('-') {
                return false;
            }
            if next.starts_with('-') && next.ends_with('c') && programs.usage(word).has(Trait::Shell) {
                return true;
            }
            if !is_unknown || at > RUNNER_WORDS || word.contains('.') && !word.ends_with(".exe") {
                return false;
            }
            let before = at.checked_sub(1).map_or("", |before| self.args[before].value());
            if before == "--" || listed::running_verbs(before) {
                return programs.usage(word).known;
            }
            if first_operand != Some(at) || !programs.usage(word).known {
                return false;
            }
            let inner = programs.read(word, self.args[at + 1..].iter().map(Scanned::value).collect());
            let deletes_tree = inner.name == "rm" && inner.usage.has(Trait::Recursive);
            inner.name.contains(' ') || inner.name == "git" || deletes_tree || inner.usage.stdin == Some(Role::Query)
        })
    }

    /// Walks the scripts, queries and source text that the command is given, by argument or on standard input.
    pub fn runs(&mut self, name: &Scanned) {
        // `$command`, or `$(echo …)`, in the place of the program.
        self.walk.feed(Role::Script, &name.carries);

        let mut is_given = false;
        for value in self.arguments.values() {
            let word = &self.args[value.word];
            let printout = match value.role {
                Role::Script | Role::Query | Role::Source => word.printout_from(value.offset),
                Role::Pattern if self.arguments.usage.has(Trait::Computes) => word.printout_from(value.offset),
                Role::Alias => word.printout_from(word.value().find('=').map_or(word.value().len(), |at| at + 1)),
                Role::File | Role::Module => word.carries.clone(),
                Role::Line => line(&self.args[value.word..], value.offset, self.arguments),
                Role::Exec => {
                    self.exec(&self.args[value.word..self.arguments.exec_end(value.word)]);
                    continue;
                }
                _ => continue,
            };
            // A script that is `-`, or that `xargs` fills in, comes from standard input after all.
            is_given |= !matches!(self.arguments.text(value), "-" | "/dev/stdin" | "{}");
            let role =
                if value.role == Role::File { self.arguments.usage.stdin.unwrap_or(Role::Word) } else { value.role };
            // In `sh -c script name first second`, the words after the script are its `$0`, `$1` and `$2`.
            let takes_words = value.role == Role::Script && self.arguments.usage.has(Trait::Shell);
            let after = if takes_words { &self.args[value.word + 1..] } else { &[] };
            let parameters: Vec<_> = after.iter().map(|word| self.walk.meaning(word)).collect();
            self.within(|walk| {
                walk.set_parameters(parameters);
                walk.feed(role, &printout);
            });
            if value.role == Role::Line {
                break;
            }
        }
        if let Some(role) = self.arguments.usage.stdin.filter(|role| !is_given || *role == Role::Query) {
            self.within(|walk| {
                let stdin = std::mem::take(&mut walk.scope.stdin);
                walk.feed(role, &stdin);
            });
        }
    }

    /// Runs `inner` in the scope that the command gives to a script that it runs.
    fn within(&mut self, inner: impl FnOnce(&mut Walk<'_>)) {
        let outer = self.walk.scope.clone();
        self.walk.enter(self.arguments);
        if self.arguments.usage.has(Trait::Here) {
            inner(self.walk);
        } else if self.arguments.name == "trap" {
            self.walk.scope.runs_later = true;
            self.walk.subshell(inner);
        } else {
            self.walk.scope.shell += 1;
            self.walk.scope.runs_later = false;
            self.walk.scope.dialect = Dialect::of_shell(&self.arguments.name);
            self.walk.subshell(|walk| {
                walk.pipefail = sets_pipefail(self.args) == Some(true);
                inner(walk);
            });
        }
        self.walk.scope = outer;
    }

    /// Walks a command that stands among the arguments of another.
    pub fn exec(&mut self, words: &[Scanned]) {
        if self.arguments.usage.has(Trait::Prefix) {
            self.walk.start_at(&words[0]);
            self.walk.statement().ends.extend(words.last().and_then(|last| Some(last.extent.as_ref()?.end)));
        }
        let written = Written { by_shell: false, ..Written::of(self.source.text, words.iter()) };
        self.walk.nested_subshell(|walk| {
            walk.enter(self.arguments);
            walk.invoke(self.source, words, written)
        });
    }
}

impl Walk<'_> {
    fn feed(&mut self, role: Role, printout: &Printout) {
        if let Some(template) = printout.template.as_ref().filter(|_| matches!(role, Role::Script | Role::Query)) {
            self.mark_code(template);
        }
        for text in printout.texts() {
            if let (Role::Query | Role::Source | Role::Pattern, Some(command)) = (role, self.scope.wrapped_by) {
                self.line.commands[command].texts.push((role, text.clone()));
            }
            match role {
                Role::Script | Role::Alias | Role::Line => self.run(text),
                Role::Query => self.mark_code(text),
                Role::Source | Role::Pattern => self.foreign_source(text),
                _ => {}
            }
        }
    }

    /// Source text in another language is data, unless it starts processes. Those are commands of the line.
    fn foreign_source(&mut self, text: &Text) {
        let Some(runner) = self.scope.wrapped_by.filter(|_| inline::may_spawn(text.as_str())) else { return };
        self.mark_code(text);
        self.mark(text, text.all(), 0, FOREIGN);
        for effect in inline::effects(&self.line.commands[runner], text.as_str()) {
            let Effect::Spawn { words, has_shell } = effect else { continue };
            let command = self.spawned(text, &words, has_shell);
            self.subshell(|walk| walk.run(&command));
        }
    }

    /// The words as a line for a shell. As far as they are written out in order, they keep their place in the source.
    fn spawned(&mut self, text: &Text, words: &[Word], has_shell: bool) -> Text {
        let (source, mut command, mut end) = (text.as_str(), Text::default(), 0);
        for (position, word) in words.iter().enumerate() {
            let at = word.at.filter(|at| *at >= end && source.is_char_boundary(*at)).unwrap_or(source.len());
            let same = source[at..].chars().zip(word.text.chars()).take_while(|(written, meant)| written == meant);
            let length: usize = same.map(|(letter, _)| letter.len_utf8()).sum();
            let is_next = position > 0
                && length > 0
                && at > end + 1
                && source[end..at].bytes().all(|it| b" \t\n,[f'\"`".contains(&it));
            if is_next {
                // The plain spelling reads `"git", "reset"` as `git reset`.
                let blank = text.written(end + 1..end + 2).next();
                self.mark(text, end..at, 0, DECORATION);
                self.mark(text, end + 1..end + 2, DECORATION | OUTER, 0);
                self.line.marks.respelt.extend(blank.clone().map(|blank| (blank.start, b' ')));
                command.stand_in(" ", blank.map(|blank| blank.start));
            } else if position > 0 {
                command.stand_in(" ", None);
            }
            let is_quoted = position > 0 && !has_shell && word.text.contains([' ', ';', '|', '&', '<', '>', '(']);
            let quote = if is_quoted { ["'", "\""].into_iter().find(|it| !word.text.contains(it)) } else { None };
            command.stand_in(quote.unwrap_or_default(), None);
            command.copy(text, at..at + length);
            let rest = word.text[length..].replace(inline::UNKNOWN, "${unknown}").replace("\\n", "\n");
            command.stand_in(&[&rest, quote.unwrap_or_default()].concat(), None);
            end = if length > 0 { at + length } else { end };
        }
        command
    }
}

/// The words joined into one script, from `offset` of the first on. In `parallel`, `:::` ends it, and with no command
/// each input is a script.
fn line(words: &[Scanned], offset: usize, arguments: &Arguments<'_>) -> Printout {
    let command = words.split(|word| word.value().starts_with(":::")).next().unwrap_or_default();
    // Windows hands cmd its words with quotes around those that have a blank.
    let keeps_words = arguments.name == "cmd" && command.len() > 1;
    let mut text = printing::join(command, keeps_words);
    // It takes the quotes off again where they begin the line and hold more than a program's path.
    if let [first, rest @ ..] = command
        && keeps_words
        && first.value().contains(" /")
    {
        text = first.text.clone();
        text.stand_in(" ", None);
        text.copy(&printing::join(rest, true), 0..usize::MAX);
    }
    let mut printout = Printout::of(text.slice(offset.min(text.len())..text.len()));
    match command {
        [] => words[1..].iter().for_each(|word| printout.append(word.printout())),
        _ => command.iter().for_each(|word| printout.append(word.carries.clone())),
    }
    printout
}
