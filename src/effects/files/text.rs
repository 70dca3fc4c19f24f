//! The text that a call puts into a file: all that it gives, the lines that are new, and the file as it will be.

use std::borrow::Cow;
use std::cell::{LazyCell, OnceCell};
use std::io::ErrorKind;
use std::ops::Range;
use std::rc::Rc;
use std::time::{Duration, Instant};

use similar::{Algorithm, DiffTag};

use super::File;
use crate::bounds::{MAX_COMPARED_FILE, MAX_TEXT};
use crate::effects::Call;
use crate::effects::overlay::Written;
use crate::effects::substitution::Editor;
use crate::text::paths;
use crate::text::pattern::Folded;
use crate::world::event::{Change, Edit, Source};
use crate::world::{self, names};

/// When comparing two texts has taken this long, the lines that are left count as added.
const MAX_COMPARING: Duration = Duration::from_millis(200);
/// Looking at a file takes about as long as substituting in this many bytes.
const LEAST_CHARGE: usize = 8 << 10;

/// The text that a call gives for a file.
#[derive(Clone)]
pub struct NewText {
    pub(super) edits: Rc<[Edit]>,
    /// If not, the edits are only pieces of it, or hold expansions that the shell has yet to replace.
    pub is_exact: bool,
    /// The substitutions that the edits were taken from, which give better ones once the file is read.
    pub(super) script: Option<Rc<Script>>,
}

pub(super) struct Script {
    pub editor: Editor,
    /// The file that it reads, unless it edits files in place.
    pub input: Option<String>,
}

struct Substituted {
    edits: Vec<Edit>,
    /// The whole file afterwards, if that is sure.
    whole: Option<String>,
}

impl NewText {
    /// `None` without edits.
    pub fn new(edits: Vec<Edit>, is_exact: bool) -> Option<NewText> {
        (!edits.is_empty()).then(|| NewText { edits: edits.into(), is_exact, script: None })
    }
}

impl Written {
    /// As much of it as the line shows: the pieces that are put in beside what is there.
    pub fn text(&self) -> String {
        let added = self.edits().filter(|edit| edit.old.is_none());
        added.filter_map(|edit| if let Source::Derived(text) = &edit.new { Some(&**text) } else { None }).collect()
    }

    /// What a copy of the file gets, as in `sed s/a/b/ f > new && mv new f`.
    pub(super) fn as_new_text(&self) -> Option<NewText> {
        if let ([(_, only)], false) = (&self.texts[..], self.are_added) {
            return only.clone();
        }
        let are_exact = self.texts.iter().all(|(_, text)| text.as_ref().is_some_and(|text| text.is_exact));
        NewText::new(self.edits().cloned().collect(), are_exact && !self.are_added)
    }

    fn edits(&self) -> impl Iterator<Item = &Edit> {
        self.texts.iter().flat_map(|(_, text)| text).flat_map(|text| text.edits.iter())
    }
}

/// What is worked out from it on first use.
#[derive(Default)]
pub(super) struct Texts {
    folded: OnceCell<Folded>,
    added: OnceCell<Vec<Range<usize>>>,
    resulting: OnceCell<Option<String>>,
    substituted: OnceCell<Option<Substituted>>,
}

/// An edit whose texts are worked out, and do not stand in the tool's input.
pub(super) fn edit(old: Option<String>, new: String) -> Edit {
    Edit { old: old.map(Source::Derived), new: Source::Derived(new), everywhere: false }
}

fn text<'a>(call: &'a Call, source: &'a Source) -> Option<&'a str> {
    match source {
        Source::Derived(text) => Some(text),
        _ => call.event.tool()?.text(source),
    }
}

/// Several texts are joined by line ends.
fn joined<'a>(call: &'a Call, sources: impl Iterator<Item = &'a Source>) -> Option<Cow<'a, str>> {
    let texts = sources.filter_map(|source| text(call, source)).map(Cow::from);
    texts.reduce(|all, next| (all.into_owned() + "\n" + &next).into())
}

impl File {
    pub fn edits(&self) -> &[Edit] {
        self.text.as_ref().map_or(&[], |text| &text.edits)
    }

    fn substituted(&self, call: &Call) -> Option<&Substituted> {
        let script = self.text.as_ref()?.script.as_ref()?;
        self.texts().substituted.get_or_init(|| self.substitute(call, script)).as_ref()
    }

    /// Where the result is not sure, as after a command that may change the file, the script's own texts count as well.
    fn substitute(&self, call: &Call, script: &Script) -> Option<Substituted> {
        let (input, budget) = (script.input.as_ref().unwrap_or(&self.path), &call.cache.files.substituted);
        budget.spend(LEAST_CHARGE);
        if self.guessed || !call.event.is_before_call() || budget.limit() == 0 || is_private(call, input) {
            return None;
        }
        let bytes = call.host.files.read_at_most(input, MAX_COMPARED_FILE.min(budget.limit() as u64)).ok()?;
        let apply = |text: &str, script: &Script| {
            let after = script.editor.apply(text);
            budget.spend(after.as_ref().map_or(MAX_COMPARED_FILE as usize, |after| after.len().max(text.len())));
            after.filter(|_| budget.limit() > 0)
        };
        let earlier = if self.follows_change { call.writes() } else { &[] }.iter();
        let earlier = earlier.filter(|file| file.command < self.command && file.path == *input);
        let mut scripts = earlier.filter_map(|file| file.text.as_ref()?.script.as_deref());
        let before = scripts.try_fold(String::from_utf8(bytes).ok()?, |text, script| apply(&text, script))?;
        let after = apply(&before, script)?;

        let step = call.step(self.command?)?;
        let names_its_files = |program: &str| matches!(program, "sed" | "sd" | "find" | "echo" | "cat" | "mkdir");
        let is_first = !step.is_far_into_line()
            && step.earlier().all(|it| names_its_files(&it.command().program) || call.doubt_about(it.index).is_none());
        let is_in_place = *input == self.path && self.change != Change::Append;
        let is_sure = is_in_place && is_first && !script.editor.is_rough && !self.follows_change;
        let lines = |text: &str, run: Range<usize>| text[run].trim_start_matches('\u{FEFF}').to_owned();
        let runs = if before == after { Vec::new() } else { differences(&before, &after) }.into_iter();
        let mut edits: Vec<Edit> = runs.map(|(old, new)| edit(Some(lines(&before, old)), lines(&after, new))).collect();
        edits.extend(self.edits().iter().filter(|_| !is_sure).cloned());
        Some(Substituted { edits, whole: is_sure.then_some(after) })
    }

    /// Its edits, with a substitution worked out where it can be.
    fn real_edits(&self, call: &Call) -> &[Edit] {
        self.substituted(call).map_or(self.edits(), |substituted| &substituted.edits)
    }

    fn texts(&self) -> &Texts {
        self.lazy.texts.get_or_init(Box::default)
    }

    /// All the text that the call gives for the file.
    pub fn new_text<'a>(&'a self, call: &'a Call) -> Option<Cow<'a, str>> {
        joined(call, self.real_edits(call).iter().map(|edit| &edit.new))
    }

    /// The same as the call spells it out: a substitution's replacement, and not the lines that it makes.
    pub fn given_text<'a>(&'a self, call: &'a Call) -> Option<Cow<'a, str>> {
        joined(call, self.edits().iter().map(|edit| &edit.new))
    }

    /// The text that its edits replace.
    pub fn old_text<'a>(&'a self, call: &'a Call) -> Option<Cow<'a, str>> {
        joined(call, self.real_edits(call).iter().filter_map(|edit| edit.old.as_ref()))
    }

    pub fn folded_text(&self, call: &Call) -> &Folded {
        self.texts().folded.get_or_init(|| Folded::of(self.new_text(call).as_deref()))
    }

    /// The runs of added or changed lines, as byte ranges in [`File::new_text`].
    pub fn added_ranges(&self, call: &Call) -> &[Range<usize>] {
        self.texts().added.get_or_init(|| {
            let (mut ranges, mut offset) = (Vec::new(), 0);
            let before = LazyCell::new(|| self.text_before(call, &self.path));
            for edit in self.real_edits(call) {
                let Some(new) = text(call, &edit.new) else { continue };
                let old = match &edit.old {
                    Some(old) => text(call, old),
                    None if self.change == Change::Replace => before.as_deref(),
                    None => None,
                };
                let added = differences(old.unwrap_or_default(), new).into_iter().filter(|(_, run)| !run.is_empty());
                ranges.extend(added.map(|(_, run)| offset + run.start..offset + run.end));
                offset += new.len() + 1;
            }
            ranges
        })
    }

    /// The lines that the call adds or changes.
    pub fn added_text<'a>(&'a self, call: &'a Call) -> Option<Cow<'a, str>> {
        let new = self.new_text(call)?;
        let mut added = String::new();
        for lines in self.added_ranges(call) {
            if !added.is_empty() && !added.ends_with('\n') {
                added.push('\n');
            }
            added.push_str(&new[lines.clone()]);
        }
        Some(added.into())
    }

    /// The whole file as it will be, if that is known. It has no byte order mark.
    pub fn resulting_text<'a>(&'a self, call: &'a Call) -> Option<Cow<'a, str>> {
        let whole = self.texts().resulting.get_or_init(|| match self.text.as_ref()? {
            _ if !call.event.is_before_call() => text_on_disk(call, &self.path),
            text if text.is_exact => self.edited(call, &text.edits),
            _ => self.substituted(call)?.whole.clone(),
        });
        whole.as_deref().map(|whole| whole.trim_start_matches('\u{FEFF}').into())
    }

    fn edited(&self, call: &Call, edits: &[Edit]) -> Option<String> {
        let is_whole = matches!(self.change, Change::Create | Change::Replace) && edits.first()?.old.is_none();
        let path = self.source.as_ref().unwrap_or(&self.path);
        let before = if is_whole { String::new() } else { self.text_before(call, path)? };
        edits.iter().try_fold(before, |whole, edit| match &edit.old {
            Some(old) => replaced(whole, text(call, old)?, text(call, &edit.new)?, edit.everywhere),
            // Such as a cell of a notebook, whose place in the file is not known.
            None if self.change == Change::Edit => None,
            None => Some(whole + text(call, &edit.new)?),
        })
    }

    /// What its path or its source holds before this change.
    fn text_before(&self, call: &Call, path: &str) -> Option<String> {
        let is_as_on_disk = !self.follows_change && !self.guessed && call.event.is_before_call();
        if is_as_on_disk { text_on_disk(call, path) } else { None }
    }
}

/// A file that does not exist is empty. Bytes that are not UTF-8 become U+FFFD.
fn text_on_disk(call: &Call, path: &str) -> Option<String> {
    match call.host.files.read(path) {
        Ok(bytes) => Some(String::from_utf8_lossy(&bytes).into_owned()),
        Err(error) => (error.kind() == ErrorKind::NotFound).then(String::new),
    }
}

/// A rule may quote the lines that it is given, so it gets none from a file that may hold secrets.
fn is_private(call: &Call, path: &str) -> bool {
    let real = call.real_path(path);
    let is_in_work = paths::is_within(&real, &call.real_path(call.project())) || call.host.git.root(&real).is_some();
    !is_in_work || real.contains("/.git/") || names::is_key(&real) || world::is_ignored(&call.host, &real, false)
}

/// `None` if the edit does not fit the text.
fn replaced(whole: String, old: &str, new: &str, everywhere: bool) -> Option<String> {
    if old.is_empty() {
        return Some(whole + new);
    }
    // Agents write `\n` whatever the file has, and a patch ends its last line even where the file does not.
    let crlf = |text: &str| text.replace("\r\n", "\n").replace('\n', "\r\n");
    let (old, new) = if whole.contains(old) {
        (old.to_owned(), new.to_owned())
    } else if whole.contains(&crlf(old)) {
        (crlf(old), crlf(new))
    } else {
        let start = whole.strip_suffix(old.strip_suffix('\n')?)?;
        return Some([start, new].concat());
    };
    let count = if everywhere { whole.matches(&old).count() } else { 1 };
    (whole.len() + count.saturating_mul(new.len()) <= MAX_TEXT).then(|| whole.replacen(&old, &new, count))
}

/// Each run of lines that differs, as its bytes in `old` and in `new`. Line ends do not count as a difference.
fn differences(old: &str, new: &str) -> Vec<(Range<usize>, Range<usize>)> {
    let lines = [old, new].map(|text| Vec::from_iter(text.trim_start_matches('\u{FEFF}').lines()));
    let deadline = Instant::now() + MAX_COMPARING;
    let steps = similar::capture_diff_slices_deadline(Algorithm::Myers, &lines[0], &lines[1], Some(deadline));
    let (old, new) = (line_starts(old), line_starts(new));
    let changes = steps.iter().map(|step| step.as_tag_tuple()).filter(|(tag, ..)| *tag != DiffTag::Equal);
    changes.map(|(_, from, to)| (old[from.start]..old[from.end], new[to.start]..new[to.end])).collect()
}

/// Where each line begins, and then where the last one ends.
fn line_starts(text: &str) -> Vec<usize> {
    let mut starts = vec![0];
    for line in text.split_inclusive('\n') {
        starts.push(starts[starts.len() - 1] + line.len());
    }
    starts
}
