//! What a PowerShell variable stands for, and what its properties and methods make of that.

use std::rc::Rc;

use super::pipes;
use crate::shell::listed;
use crate::shell::syntax::Span;
use crate::shell::syntax::powershell::terms::{self, Member};
use crate::shell::syntax::powershell::tokens;
use crate::shell::walk::printout::Printout;
use crate::shell::walk::scanned::Quoting;
use crate::shell::walk::state::Walk;
use crate::shell::walk::variables::{MADE_UP, Meaning};
use crate::shell::walk::word::WordReader;
use crate::text::paths;

/// The name under which a variable is kept. One of the environment has it in capitals, and any other after a `$`.
pub fn variable_name(written: &str) -> String {
    let name = written.trim_start_matches(['$', '{']).trim_end_matches('}').to_lowercase();
    match name.split_once(':') {
        Some(("env", name)) => name.to_uppercase(),
        Some((_scope, name)) => format!("${name}"),
        None => format!("${name}"),
    }
}

/// Whether it is a file or a function in the form of a variable: `${C:\notes.txt}`.
pub fn is_on_drive(written: &str) -> bool {
    let scope = written.trim_start_matches(['$', '{']).split_once(':');
    scope.is_some_and(|(scope, _)| !tokens::is_among("env global script local private using", scope))
}

/// A variable, a bracket or a call in a word.
pub struct Term {
    pub span: Span,
    pub meaning: Rc<Meaning>,
    /// The text from the line that it may stand for.
    pub carried: Printout,
    /// The values of `meaning` are its items, and not alternatives.
    pub is_list: bool,
}

impl WordReader<'_, '_> {
    /// The variable that `rest` begins with. Returns its end.
    pub fn variable(&mut self, rest: Span, quoting: Quoting) -> usize {
        let text = &self.source.text.as_str()[..rest.end];
        let end = tokens::variable_end(text, rest.start).unwrap_or(rest.start + 1);
        let (mut span, name) = (rest.start..end, variable_name(&text[rest.start..end]));
        if span.len() == 1 || matches!(&*name, "$true" | "$false" | "$null") {
            self.word.text.copy(self.source.text, span);
            return end;
        }
        self.walk.line.incomplete |= is_on_drive(&text[span.clone()]);
        let mut meaning = self.walk.variable_meaning(&name);
        if quoting == Quoting::Whole
            && let Some(member) = terms::members(text, end).first()
            && let Some(of_member) = self.walk.known_member(&name, member)
        {
            (meaning, span.end) = (of_member, member.span.end);
        }
        let is_list = self.walk.visible(&name).is_some_and(|variable| variable.is_array);
        let carried = self.walk.texts_given.get(&name).cloned().unwrap_or_default();
        self.term(Term { span, meaning, carried, is_list }, rest.end, quoting)
    }

    /// Adds a term to the word that ends at `word_end`, with the members that follow it, as in `$file.Name`.
    /// Returns their end.
    pub fn term(&mut self, mut term: Term, word_end: usize, quoting: Quoting) -> usize {
        if term.is_list {
            let is_whole_word = quoting == Quoting::Whole && self.word.text.len() == 0 && term.span.end == word_end;
            if is_whole_word && term.meaning.complete {
                self.known_list(term.span, &term.meaning);
                return word_end;
            }
            Rc::make_mut(&mut term.meaning).complete = false;
        }
        if quoting == Quoting::Whole {
            let text = &self.source.text.as_str()[..word_end];
            let members = terms::members(text, term.span.end);
            members.iter().for_each(|member| self.follow(member, &mut term));
            if text[term.span.end..].starts_with('[') || members.len() == terms::MAX_MEMBERS {
                term.meaning = Rc::new(term.meaning.made_unknown());
            }
        }
        self.expand(term.span.clone(), (term.meaning, term.carried), quoting);
        term.span.end
    }

    /// A variable that holds a known list stands for its items, as if they were written with commas between.
    pub fn known_list(&mut self, span: Span, items: &Meaning) {
        let joined = Meaning { values: vec![items.values.join(",")], ..items.clone() };
        self.expand(span, (Rc::new(joined), Printout::default()), Quoting::Whole);
        if self.word.text.is_computed(self.word.text.all()) || items.values.iter().any(|item| item.contains(',')) {
            self.word.unknown = true;
        } else {
            self.word.commas = self.word.value().match_indices(',').map(|(at, _)| at).collect();
            self.word.is_list = true;
        }
    }

    /// Makes a term stand for this member of it.
    fn follow(&mut self, member: &Member, term: &mut Term) {
        let (name, object) = (member.name.as_str(), &term.meaning);
        let mut result = self.member_meaning(member, object);
        for (place, argument) in member.arguments.iter().flatten().enumerate() {
            let argument = self.walk.nested(|walk| walk.expressions(self.source).value(argument.clone()));
            self.walk.classify(&argument, None);
            result.draws_on(&self.walk.flows_into(&argument.text));
            // The second argument of these becomes part of the text.
            if place == 1 && matches!(name, "replace" | "insert") {
                term.carried.append(argument.printout().inexact());
            }
        }
        self.walk.line.incomplete |= member.arguments.is_some() && !listed::harmless_methods(name);
        // These may show a little of a secret, or all of the environment.
        let is_from_outside = !object.complete && (!object.variables.is_empty() || !object.sources.is_empty());
        self.walk.line.incomplete |= name == "startinfo" || name == "substring" && is_from_outside;
        (term.meaning, term.span.end) = (Rc::new(result), member.span.end);
    }

    fn member_meaning(&self, member: &Member, object: &Meaning) -> Meaning {
        let text = self.source.text.as_str();
        let arguments: Vec<&str> = member.arguments.iter().flatten().map(|span| &text[span.clone()]).collect();
        let mut origins = object.sources.iter().filter_map(|source| pipes::origin(&self.walk.line, *source));
        match (member.name.as_str(), &arguments[..]) {
            ("length" | "count" | "keys" | "indexof" | "contains" | "startswith" | "endswith", _) => Meaning::default(),
            // Any form of a random name is a random name.
            _ if object.single() == Some(MADE_UP) => object.clone(),
            (name, []) if listed::same_text_members(name) => object.clone(),
            // The names of the environment's variables are not their values.
            ("name" | "key", []) if origins.any(|origin| origin.program == "printenv") => Meaning::default(),
            ("substring", ["0", count]) if crate::shell::shows_little(count) => Meaning::default(),
            _ => object.made_unknown(),
        }
    }
}

impl Walk<'_> {
    fn variable_meaning(&self, name: &str) -> Rc<Meaning> {
        match name {
            "$home" => self.lookup("HOME"),
            "$pwd" => self.lookup("PWD"),
            "$psitem" => self.lookup("$_"),
            // It is used to make up a name, as `mktemp` does.
            "$pid" => Rc::new(Meaning::of(MADE_UP)),
            "$profile" if self.visible(name).is_none() => Rc::new(self.profiles()),
            "$pscommandpath" => Rc::new(self.script_path().map(Meaning::of).unwrap_or_default()),
            "$psscriptroot" => Rc::new(self.script_path().and_then(paths::parent).map(Meaning::of).unwrap_or_default()),
            _ => self.lookup(name),
        }
    }

    /// Where PowerShell 7 and Windows PowerShell keep the user's start-up script.
    fn profiles(&self) -> Meaning {
        let Some(home) = self.home() else { return Meaning::default() };
        let mut profiles = Meaning::of(home);
        profiles.append(&["/Documents/PowerShell", "/Documents/WindowsPowerShell"]);
        profiles.append(&["/Microsoft.PowerShell_profile.ps1"]);
        profiles
    }

    /// `$args[0]`, or the path of the script.
    fn known_member(&self, variable: &str, member: &Member) -> Option<Rc<Meaning>> {
        match (variable, member.name.as_str()) {
            ("$args", index) => {
                let place: u8 = index.strip_prefix('[')?.strip_suffix(']')?.parse().ok()?;
                Some(self.lookup(&place.checked_add(1)?.to_string()))
            }
            ("$myinvocation", "mycommand") => Some(self.variable_meaning("$pscommandpath")),
            // Which of a table's keys and values it is, is not followed.
            _ => (self.tables.contains_key(variable) && member.arguments.is_none()).then(|| self.lookup(variable)),
        }
    }
}
