//! The secrets that are written out in an event: in a command, in the text that it adds to a file, in a tool's output,
//! or in a prompt and the files that it mentions.
//!
//! So are the marks of redacted secrets that a call would put in the place of real values. Searching for a mark is
//! harmless, and so is writing about one.

use std::cell::{LazyCell, RefCell};
use std::collections::BTreeMap;
use std::ops::Range;

use super::files::{Holder, is_credentials, listed};
use super::known::{Known, may_have_changed_files};
use super::output::{self, Agreed, MARK_START, is_in_mark};
use super::text::values::{has, is_for_tests};
use super::text::{self, Evidence, Span, words};
use super::{Kind, Secret, label, without_repeats};
use crate::bounds::MAX_COMPARED_FILE;
use crate::effects::files::Via;
use crate::effects::files::search::Search;
use crate::effects::{Call, File, Step, Subject};
use crate::shell::programs::Role;
use crate::text::paths;
use crate::world::event::{self, Change, Tool};

/// What has been found in the event itself, and in each file by its path and the command or effect that writes it.
#[derive(Default)]
struct Kept(RefCell<BTreeMap<Option<Write>, Vec<Secret>>>);
type Write = (String, Option<usize>);

/// The secrets in the subject's main text. A key in a file that is meant for credentials is not listed.
pub fn found(call: &Call, subject: Subject<'_>) -> Vec<Secret> {
    let file = if let Subject::File(file) = subject { Some(file) } else { None };
    let find = || match file {
        Some(file) if file.writes => in_file(call, file),
        Some(_) => Vec::new(),
        None => in_event(call),
    };
    let key = file.map(|file| (file.path.clone(), file.command.or(file.effect).filter(|_| file.writes)));
    call.once(Kept::default).0.borrow_mut().entry(key).or_insert_with(|| without_repeats(find())).clone()
}

fn in_event(call: &Call) -> Vec<Secret> {
    // New credentials files are looked for at once, so that a later call which only reads need not.
    if !matches!(call.event.kind, event::Kind::Tool(_)) && may_have_changed_files(call) {
        Known::of(call);
    }
    match &call.event.kind {
        event::Kind::Tool(_) if call.is_shell_call => {
            let keys = text::keys_in(&call.config.secrets, call.command().unwrap_or_default());
            keys.into_iter().map(secret).chain(marks_in_command(call).into_iter().map(mark)).collect()
        }
        event::Kind::Tool(tool) => {
            let keys = tool.strings().into_iter().flat_map(|text| written_out(call, text));
            keys.chain(marks_in_tool(call, tool).into_iter().map(mark)).collect()
        }
        event::Kind::Output(_, output) => output.texts.iter().flat_map(|text| to_hide(call, text)).collect(),
        event::Kind::Prompt(text) => [to_hide(call, text), in_mentioned_files(call, text)].concat(),
        _ => Vec::new(),
    }
}

fn secret(span: Span) -> Secret {
    Secret::named(if span.name == "URL_PASSWORD" { Kind::Password } else { Kind::Key }, span.name)
}

fn mark(text: &str) -> Secret {
    Secret::named(Kind::Mark, text.to_owned())
}

fn to_hide(call: &Call, text: &str) -> Vec<Secret> {
    output::secrets_in(call, text, &Agreed::default()).into_iter().map(secret).collect()
}

/// `@notes.txt`, `@"my notes.txt"` and `@src/a.py#L5` put that file before the model.
fn in_mentioned_files(call: &Call, prompt: &str) -> Vec<Secret> {
    let mentions = prompt.match_indices('@').filter(|(at, _)| !prompt[..*at].ends_with(char::is_alphanumeric));
    let mut found = Vec::new();
    for rest in mentions.map(|(at, _)| &prompt[at + 1..]).take(200) {
        let end = rest.find([' ', '\t', '\r', '\n', '#']).unwrap_or(rest.len());
        let quoted = rest.strip_prefix('"').and_then(|quoted| quoted.split('"').next());
        let name = quoted.unwrap_or(rest[..end].trim_end_matches(['.', ',', ':', ';', '?', '!', ')']));
        let path = paths::resolve(&call.event.cwd, &paths::expand_home(name, call.host.files.home()));
        let Ok(bytes) = call.host.files.read_at_most(&path, MAX_COMPARED_FILE) else { continue };
        let (file, holder) = (label(call, &path), Holder::at(call, &call.real_path(&path)));
        let held = holder.and_then(|holder| holder.read(call).ok().filter(|it| !holder.is_shared(call, it)));
        let is_held = held.is_some_and(|contents| !contents.secrets.is_empty());
        let secrets = to_hide(call, &String::from_utf8_lossy(&bytes)).into_iter();
        let secrets = secrets.chain(is_held.then(|| Secret::named(Kind::Key, file.clone())));
        found.extend(secrets.map(|secret| Secret { file: Some(file.clone()), ..secret }));
    }
    found
}

fn in_file(call: &Call, file: &File) -> Vec<Secret> {
    // A key that a substitution leaves on its line was there before.
    let new_text = file.given_text(call).unwrap_or_default();
    let mut found: Vec<Secret> = marks_in_file(call, file, &new_text).into_iter().map(mark).collect();
    // The added lines are worked out from the disk, so the whole text is tried first.
    if !written_out(call, &new_text).is_empty() && !is_credentials(call, &file.path) {
        found.extend(written_out(call, &file.added_text(call).unwrap_or_default()));
    }
    found
}

/// Keys, and the passwords that look real. Tests and manuals are full of those that do not.
fn written_out(call: &Call, text: &str) -> Vec<Secret> {
    let kind_of = |span: &Span| {
        let (password, after) = (&text[span.range.clone()], &text[span.range.end..]);
        let host = after.split([':', '/', ' ', '"', '\'', '\n']).next().unwrap_or_default();
        let is_remote = || host.contains('.') && !host.starts_with("@127.") && !host.contains("example");
        let is_real = || password.len() >= 8 && has(password, u8::is_ascii_digit) && !is_for_tests(password);
        match span.evidence {
            Evidence::Form => Some(Kind::Key),
            Evidence::Url => (is_remote() && is_real()).then_some(Kind::Password),
            evidence => (evidence == Evidence::Assigned).then_some(Kind::Password),
        }
    };
    let found = text::secrets_in(&call.config.secrets, text, |_, _| ());
    let has_key = found.iter().any(|span| span.evidence == Evidence::Form);
    let secrets = found.into_iter().filter_map(|span| Some(Secret::named(kind_of(&span)?, span.name)));
    secrets.filter(|secret| secret.kind == Kind::Key || !has_key).collect()
}

/// `[redacted:NAME]` itself is how messages speak of a mark.
fn marks(text: &str) -> impl Iterator<Item = Range<usize>> {
    text.match_indices(MARK_START).filter_map(|(start, _)| {
        let rest = &text[start + MARK_START.len()..];
        let name = &rest[..rest.find(|letter| !is_in_mark(letter))?];
        let is_mark = !matches!(name, "" | "NAME") && rest[name.len()..].starts_with(']');
        is_mark.then(|| start..start + MARK_START.len() + name.len() + 1)
    })
}

/// The marks that are no words of a sentence, as the one in `the log has [redacted:X] twice` is.
fn as_values(text: &str) -> impl Iterator<Item = &str> {
    let is_in_sentence = |mark: &Range<usize>| {
        let before = text[..mark.start].trim_end_matches(['`', '(']).strip_suffix(' ').unwrap_or_default();
        let is_word = |word: &&str| word.len() > 1 && word.bytes().skip(1).all(|byte| byte.is_ascii_lowercase());
        before.rsplit([' ', '\n']).take(2).filter(is_word).count() == 2
    };
    marks(text).filter(move |mark| !is_in_sentence(mark)).map(|mark| &text[mark])
}

/// In the words and the input of the commands that hand them on. [`marks_in_file`] has those that write files.
fn marks_in_command(call: &Call) -> Vec<&str> {
    if !call.command().is_some_and(|line| line.contains(MARK_START)) {
        return Vec::new();
    }
    let is_harmless = |step: Step| {
        let (command, verb) = (step.command(), step.command().arguments().operands().next().unwrap_or_default());
        step.targets().iter().any(|target| target.change != Change::Read && !target.remote)
            || words::talking(&format!("{} {verb}", command.program)) && !command.remote
            || call.doubt_about(step.index).is_none() && command.program != "export"
    };
    let hands_on =
        |step: &Step| !(step.command().is_wrapper || is_harmless(*step) && step.downstream().all(is_harmless));
    let mut texts = Vec::new();
    for command in call.steps().filter(hands_on).map(Step::command) {
        let patterns: Vec<&str> = command.arguments().with_role(Role::Pattern).collect();
        texts.extend(command.args.iter().map(|word| word.value.as_str()).filter(|word| !patterns.contains(word)));
        texts.extend(command.env.iter().map(|(_, value)| value.as_str()));
        texts.extend(command.stdin.iter().map(|text| text.as_str()));
    }
    texts.into_iter().flat_map(as_values).collect()
}

/// In the input of an MCP tool. The agent's own tools that touch no file only pass texts on to people and models.
fn marks_in_tool<'a>(call: &Call, tool: &'a Tool) -> Vec<&'a str> {
    let name = tool.names().find_map(|name| name.strip_prefix("mcp__")?.rsplit("__").next());
    let acts = name.is_some_and(|name| !words::talking_tools(name) || name.contains("replace"));
    let texts = tool.strings().into_iter().filter(|text| acts && text.contains(MARK_START));
    // Even a sentence may take the place of one that has the real value, in a file that the input names.
    let file = |name: &&str| call.host.files.read(&paths::resolve(&call.event.cwd, name)).ok();
    let old = || tool.strings().iter().find_map(file).unwrap_or_default();
    let hidden = LazyCell::new(|| output::redact(call, &String::from_utf8_lossy(&old())));
    let in_file = |text: &'a str| marks(text).map(|place| &text[place]).filter(|mark| hidden.contains(mark));
    texts.flat_map(|text| in_file(text).chain(as_values(text))).collect()
}

/// In the text that a call writes to a file: where the file holds the real value, or where a value would be used.
fn marks_in_file<'a>(call: &'a Call, file: &File, new_text: &'a str) -> Vec<&'a str> {
    // `sed -i` and inline scripts have their new text somewhere in their words.
    let writer = file.command.filter(|_| !new_text.contains(MARK_START)).and_then(|at| call.step(at));
    let writer = writer.filter(|step| Search::of(*step).is_none()).map(Step::command);
    let source = writer.and_then(|writer| writer.stdin.as_ref()).filter(|_| file.via == Via::Source);
    let text = source.map(|text| text.as_str()).or(writer.map(|writer| &*writer.text)).unwrap_or(new_text);
    if !text.contains(MARK_START) {
        return Vec::new();
    }
    let old = String::from_utf8_lossy(&call.host.files.read(&file.path).unwrap_or_default()).into_owned();
    let new = file.resulting_text(call).unwrap_or_default();
    let mut lost = output::secrets_in(call, &old, &Agreed::default());
    lost.retain(|span| file.change != Change::Append && !new.contains(&old[span.range.clone()]));
    let is_document = listed::documents(&file.path) && !is_credentials(call, &file.path);
    let replaces = |place: &Range<usize>| {
        let (mark, line) = (&text[place.clone()], text[..place.start].rsplit('\n').next().unwrap_or_default());
        let is_prose = is_document || words::comments(line.trim_start()) || line.trim_start().starts_with("* ");
        let is_about = is_prose && text.trim() != mark || old.contains(mark);
        !is_about || lost.iter().any(|span| mark[MARK_START.len()..mark.len() - 1] == span.name)
    };
    marks(text).filter(replaces).map(|place| &text[place]).collect()
}
