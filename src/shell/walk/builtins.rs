//! What assignments and builtins do to the shell itself: its folder, its variables and its options.

use std::rc::Rc;

use super::command::Invocation;
use super::printout::Printout;
use super::scanned::Scanned;
use super::state::Walk;
use super::variables::{Meaning, Variable, has_code_in_subscript};
use crate::shell::Dialect;

pub const PARAMETERS: [&str; 10] = ["0", "1", "2", "3", "4", "5", "6", "7", "8", "9"];

impl Walk<'_> {
    /// Gives a variable a value that outlasts the command.
    pub fn assign(&mut self, name: &str, text: Printout, meaning: Meaning) {
        self.line.assigned.push(name.to_owned());
        self.texts_given.insert(name.to_owned(), text);
        self.set(name, meaning);
    }

    pub fn assign_unknown(&mut self, name: &str) {
        self.assign(name, Printout::default(), Meaning::default());
    }

    pub fn set(&mut self, name: &str, meaning: Meaning) {
        self.line.spliced |= meaning.values.iter().map(String::as_str).chain([name]).any(has_code_in_subscript);
        let exported = self.visible(name).is_some_and(|variable| variable.exported);
        let variable = Variable { meaning: Rc::new(meaning), is_array: false, exported, shell: self.scope.shell };
        self.variables.set(name, variable);
    }

    pub fn export(&mut self, name: &str) {
        if self.visible(name).is_some() {
            self.variables.change(name, |variable| variable.exported = true);
        }
    }

    pub fn make_array(&mut self, name: &str) {
        self.variables.change(name, |variable| variable.is_array = true);
    }

    /// Follows `name=value`, `name+=more` and `name=(a b)`. Any other word is left alone.
    pub fn assign_word(&mut self, word: &Scanned) {
        let Some((name, offset)) = word.assignment() else { return };
        if self.scope.dialect == Dialect::Cmd {
            let (name, meaning) = (name.to_uppercase(), self.meaning(&word.tail(offset)));
            self.assign(&name, word.printout_from(offset), meaning);
            return self.export(&name);
        }
        let value = word.tail(offset);
        // An assignment expands no glob, but it can copy the item of a loop over one.
        let mut meaning = self.meaning(&Scanned { glob: false, ..value.clone() });
        let is_array = word.opens_array && word.value().ends_with(')');
        if is_array {
            meaning = array_items(&value, meaning);
        }
        match &word.value()[name.len()..offset] {
            "=" => {}
            "+=" if !is_array => {
                let more = std::mem::replace(&mut meaning, Meaning::clone(&self.lookup(name)));
                meaning.append(&more.values);
                meaning.complete &= more.complete;
                meaning.only_sources &= more.only_sources;
                meaning.draws_on(&more);
            }
            _ => {
                meaning.or(&self.lookup(name));
                meaning.complete = false;
            }
        }
        self.assign(name, word.printout_from(offset), meaning);
        if is_array {
            self.make_array(name);
        }
    }

    /// Sets `$0`, `$1` and so on, and `$@`.
    pub fn set_parameters(&mut self, parameters: Vec<Meaning>) {
        if parameters.len() > 1 {
            let mut all = Meaning::none();
            for parameter in &parameters[1..] {
                all.or(parameter);
                all.complete &= parameter.single().is_some_and(|value| !value.contains(char::is_whitespace));
            }
            self.set("@", all);
            self.make_array("@");
        }
        for (name, meaning) in PARAMETERS.into_iter().zip(parameters) {
            self.set(name, meaning);
        }
    }

    /// After `shift` or `set --`.
    pub fn forget_parameters(&mut self) {
        // Where a parameter has blanks in it, the words of `$@` are no guide to what is left.
        if self.lookup("@").values.iter().any(|value| value.contains(char::is_whitespace)) {
            self.set("@", self.lookup("@").made_unknown());
        }
        for name in PARAMETERS.into_iter().skip(1).chain(["@"]) {
            self.variables.doubt(name);
        }
    }
}

impl Invocation<'_, '_> {
    /// Follows the command at `index`, if it is a builtin that changes the shell.
    pub fn builtin(&mut self) {
        let command = &self.walk.line.commands[self.index];
        let has_option = |letters: &[char]| {
            self.args.iter().map(Scanned::value).any(|word| word.starts_with('-') && word.contains(letters))
        };
        let first = self.args.first().map(Scanned::value);
        match command.program.as_str() {
            "cd" | "pushd" | "popd" => {
                let home = self.walk.home().map(Rc::from);
                self.walk.place.follow(&command.program, &command.args, home);
            }
            program @ ("export" | "declare" | "typeset" | "local" | "readonly" | "let") => {
                let exports = program == "export" || has_option(&['x']);
                // With these, the variable holds something other than the text that it is given.
                let converts = program == "let" || has_option(&['i', 'l', 'u', 'n', 'A']);
                let is_local = matches!(program, "local" | "declare" | "typeset") && !has_option(&['g', 'p', 'f']);
                for word in self.args {
                    self.walk.assign_word(word);
                    let name = word.assignment().map_or(word.value(), |(name, _)| name);
                    if is_local && self.walk.functions.locals.is_some() {
                        self.walk.make_local(name);
                        if word.assignment().is_none() {
                            self.walk.set(name, Meaning::default());
                        }
                    }
                    if converts {
                        self.walk.variables.doubt(name);
                    }
                    if exports {
                        self.walk.export(name);
                    }
                }
            }
            "unset" => names(self.args).for_each(|name| self.walk.set(name, Meaning::default())),
            "getopts" => names(self.args).for_each(|name| self.walk.assign_unknown(name)),
            _ if command.stores_input() => {
                let (text, meaning) = (self.walk.scope.stdin.clone(), self.input_meaning(command.program == "read"));
                names(self.args).for_each(|name| self.walk.assign(name, text.clone(), meaning.clone()));
            }
            "printf" | "print" if first.is_some_and(|flag| flag.starts_with("-v")) => {
                let attached = first.map(|flag| &flag[2..]).filter(|name| !name.is_empty());
                let name = attached.or(self.args.get(1).map(Scanned::value)).unwrap_or_default();
                let mut meaning = Meaning::default();
                self.args.iter().for_each(|word| meaning.draws_on(&self.walk.flows_into(&word.text)));
                self.walk.assign(name, Printout::default(), meaning);
            }
            "shift" => self.walk.forget_parameters(),
            "set" => {
                if first.is_some_and(|word| word == "--" || !word.starts_with(['-', '+'])) {
                    self.walk.forget_parameters();
                }
                if first == Some("--") {
                    self.walk.set_parameters(self.walk.parameters_given(Some(&self.args[1..])));
                }
                self.walk.pipefail = sets_pipefail(self.args).unwrap_or(self.walk.pipefail);
            }
            "exit" | "return" => {
                let fails = first.and_then(|status| status.parse::<u8>().ok()).is_some_and(|n| n > 0);
                // As in `cd web || exit`.
                let passes_on_failure = self.args.is_empty()
                    && self.walk.scope.after_failure.is_some_and(|failed| failed + 1 == self.index);
                self.walk.may_exit_early |= !fails && !passes_on_failure;
            }
            _ => {}
        }
    }

    /// What a variable gets from standard input. `takes_one_line` is for `read`, as against `mapfile`.
    fn input_meaning(&self, takes_one_line: bool) -> Meaning {
        let scope = &self.walk.scope;
        let redirect = scope.redirects.iter().rfind(|redirect| redirect.operator.starts_with('<'));
        let sources = match (scope.input, redirect) {
            (Some(channel), _) => self.walk.writers(channel),
            // As in `done < <(ls)`.
            (None, Some(redirect)) if redirect.target.value.starts_with("<(") => redirect.target.sources.clone(),
            // It reads a file, and so is the source itself.
            _ => vec![self.index],
        };
        let Some(input) = scope.stdin.printed() else {
            return Meaning { sources, only_sources: scope.input.is_some(), ..Meaning::default() };
        };
        let mut meaning = Meaning { sources, ..Meaning::default() };
        meaning.draws_on(&self.walk.flows_into(&input.text));

        // Where the line spells out the input, the one variable of `read name` is any line of that.
        let text = input.text.as_str();
        let has_one_name = self.args.iter().filter(|word| word.value() != "-r").count() == 1;
        if takes_one_line && has_one_name && input.exact && !text.is_empty() && !text.contains('\\') {
            (meaning.complete, meaning.only_sources) = (true, true);
            text.lines().for_each(|line| meaning.or(&Meaning::of(line.trim())));
        }
        meaning
    }
}

/// What the arguments of `set`, or those that a shell is started with, say of the option `pipefail`.
pub fn sets_pipefail(args: &[Scanned]) -> Option<bool> {
    Some(args.windows(2).rfind(|pair| pair[1].value() == "pipefail")?[0].value().starts_with('-'))
}

/// The words that could be names of variables.
fn names(args: &[Scanned]) -> impl Iterator<Item = &str> {
    args.iter().map(Scanned::value).filter(|name| name.starts_with(|c: char| c.is_alphabetic() || c == '_'))
}

/// The items of `(a b c)`. They are known if no item has a blank in it.
fn array_items(value: &Scanned, whole: Meaning) -> Meaning {
    let mut items = whole.made_unknown();
    let inside = whole.single().and_then(|text| text.strip_prefix('(')?.strip_suffix(')'));
    if let Some(inside) = inside.filter(|inside| !value.quotes_white_space && !inside.contains(['[', '{', '#', '~'])) {
        items.complete = true;
        for item in inside.split_whitespace() {
            items.or(&Meaning { glob: item.contains(['*', '?']), ..Meaning::of(item) });
        }
    }
    items
}
