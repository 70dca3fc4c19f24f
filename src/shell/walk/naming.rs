//! A command's one name, and the parts of a command that the plainer spellings leave out.

use super::command::Invocation;
use super::scanned::Scanned;
use super::state::Walk;
use crate::shell::listed;
use crate::shell::marks::{BEFORE_VERB, DECORATION, PERHAPS_VALUE};
use crate::shell::programs::{Arguments, Role};
use crate::shell::syntax::Span;

/// Where `rm` stands in a program word such as `$(which rm)`.
fn looked_up(word: &Scanned) -> Option<Span> {
    let value = word.value();
    let inner = value.strip_prefix("$(").and_then(|rest| rest.strip_suffix(')'));
    let inner = inner.or_else(|| value.strip_prefix('`')?.strip_suffix('`'))?;
    let name = ["which ", "command -v ", "type -p "].iter().find_map(|finder| inner.strip_prefix(finder))?;
    let is_name = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._-".contains(&byte));
    (is_name && word.text.is_computed(0..1)).then(|| value.len() - 1 - name.len()..value.len() - 1)
}

/// How much of a program's path is a system folder.
fn system_folder_len(path: &str) -> usize {
    let mut beneath = listed::SYSTEM_ROOTS.iter().filter_map(|root| path.strip_prefix(root));
    if let Some(name) = beneath.find_map(|rest| rest.strip_prefix("/bin/").or(rest.strip_prefix("/sbin/"))) {
        return path.len() - name.len();
    }
    // What follows `C:`, `/c` or `/mnt/c`.
    let mut parts = path.trim_start_matches("/mnt").trim_start_matches('/').split(['/', '\\']);
    let is_drive = parts.next().is_some_and(|drive| drive.trim_end_matches(':').len() == 1 && drive != ".");
    let is_system = parts.next().is_some_and(|top| listed::windows_folders(&top.to_ascii_lowercase()));
    let in_profile = path.replace('\\', "/").to_ascii_lowercase();
    let is_installed = is_drive && is_system || listed::user_folders(&in_profile);
    path.rfind(['/', '\\']).filter(|_| is_installed).map_or(0, |slash| slash + 1)
}

/// The words that are a command's verbs. For a program that is not in the table, that is its first plain word.
fn verbs(arguments: &Arguments<'_>) -> Vec<usize> {
    let operands = arguments.operand_values().iter();
    let verbs: Vec<usize> = operands.clone().filter(|value| value.role == Role::Verb).map(|value| value.word).collect();
    if arguments.usage.known || !verbs.is_empty() {
        return verbs;
    }
    let is_plain = |text: &str| {
        text.starts_with(char::is_alphabetic) && text.chars().all(|c| c.is_alphanumeric() || "-_:".contains(c))
    };
    // What comes before it must be options, each with at most one value such as `app.yml`.
    let mut after_value = 0;
    for operand in operands {
        if is_plain(arguments.text(*operand)) {
            return vec![operand.word];
        } else if operand.word == after_value {
            break;
        }
        after_value = operand.word + 1;
    }
    Vec::new()
}

impl Walk<'_> {
    /// `path` is the program word with its values filled in.
    pub fn program_name(&self, word: &Scanned, path: &str) -> String {
        let path = looked_up(word).map_or(path, |name| &word.value()[name]);
        // A runner takes a package with its version, as in `npx prettier@3`.
        let is_package = self.scope.wrapped_by.is_some() && !path.contains('$');
        let package =
            path.rsplit_once('@').filter(|(name, version)| is_package && !name.is_empty() && !version.contains('/'));
        self.setting.programs.name(package.map_or(path, |(name, _)| name)).into_owned()
    }

    /// Lets patterns see `/usr/bin/rm`, `rm.exe`, `$(which rm)` and `grm` as `rm`.
    pub fn mark_name(&mut self, name: &Scanned, path: &str, program: &str) {
        self.classify(name, Some(Role::Command));
        let value = name.value();
        let whole = name.text.extent(name.text.all()).filter(|whole| whole.len() == value.len());
        if let (Some(inner), Some(whole)) = (looked_up(name), whole.clone()) {
            let inner = whole.start + inner.start..whole.start + inner.end;
            self.line.marks.own(inner.clone(), self.scope.statement);
            self.line.marks.change(whole.start..inner.start, 0, DECORATION);
            self.line.marks.change(inner.end..whole.end, 0, DECORATION);
            return;
        }
        if value == program {
            return;
        }
        // As in `& "$env:ProgramFiles\Git\cmd\git.exe"`.
        let is_filled_in = name.text.expansions().next().is_some() && system_folder_len(path) > 0;
        if let Some(extent) = name.extent.as_ref().filter(|_| is_filled_in) {
            self.fill(extent.clone(), vec![program.to_owned()]);
        }
        self.mark(&name.text, 0..system_folder_len(value), 0, DECORATION);
        let (stem, extension) = value.split_at_checked(value.len().saturating_sub(4)).unwrap_or((value, ""));
        if [".exe", ".cmd", ".bat"].iter().any(|known| known.eq_ignore_ascii_case(extension)) {
            self.mark(&name.text, stem.len()..value.len(), 0, DECORATION);
        } else if let Some(whole) = whole.filter(|_| is_alias(value, program)) {
            self.fill(whole, vec![program.to_owned()]);
        }
    }
}

impl Invocation<'_, '_> {
    pub fn mark_options_before_verbs(&mut self, words: &[Scanned]) {
        let start = |word: usize| Some(words.get(word)?.extent.as_ref()?.start);
        let mut mark = |first: usize, verb: usize, flag| {
            if let (Some(first), Some(verb)) = (start(first), start(verb)) {
                self.walk.line.marks.change(first..verb, 0, flag);
            }
        };
        let (verbs, mut first_option) = (verbs(self.arguments), 0);
        for verb in &verbs {
            mark(std::mem::replace(&mut first_option, verb + 1), *verb, BEFORE_VERB);
        }
        // A verb that is only guessed may be an option's value instead, as `prod` is in `acme --env prod deploy`.
        let may_be_value = |word: usize| self.arguments.follows_unlisted_option(word);
        let mut operands = self.arguments.operand_values().iter().map(|operand| operand.word);
        if let Some(&guess) = verbs.first().filter(|verb| !self.arguments.usage.known && may_be_value(**verb))
            && let Some(later) = operands.find(|word| *word > guess && !may_be_value(*word))
        {
            mark(guess, later, PERHAPS_VALUE);
        }
    }
}

fn is_alias(word: &str, program: &str) -> bool {
    word.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-') && !word.eq_ignore_ascii_case(program)
}
