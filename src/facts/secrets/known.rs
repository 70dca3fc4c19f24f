//! Finds the secret values that this machine holds in a text: those of the environment, of the project's credential
//! files, of those in the folders where the call ran, and of those that it read.
//!
//! Each hook process reads the values afresh, and a replay reads them once for a session. They are never stored.

use std::cell::{LazyCell, OnceCell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::rc::Rc;
use std::time::SystemTime;

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::{Deserialize, Serialize};

use super::files::{self, Cache, Class, Holder, classify, settled_date};
use super::text::names::{Meaning, meaning};
use super::text::pairs::settings;
use super::text::settings::{Format, secrets_of_variable};
use super::text::values::{self, has, is_odd, is_random, is_symbol};
use super::text::{Evidence, Span, encoded, is_word_byte};
use crate::bounds::MAX_LISTED_FOR_SECRETS;
use crate::effects::Call;
use crate::text::paths;
use crate::world::event::{Effect, Kind};
use crate::world::{self, Ignored};

/// Up to this many texts are looked for one by one, which is quicker than building an automaton of them.
const FEW: usize = 200;
/// At how many places of a text a value is looked for that has been cut short.
const MAX_CUTS: usize = 200;
/// The user may add a file at any time, most often near the top. So the dates of this many folders are always checked.
const WATCHED: usize = 10;
const TOOLS_THAT_READ: [&str; 6] = ["Glob", "LS", "WebFetch", "WebSearch", "TodoWrite", "ToolSearch"];

/// A secret that this machine holds.
struct Value {
    name: String,
    text: String,
    reach: Reach,
}

/// Where in a text a value is taken for the secret.
#[derive(Clone, Copy, PartialEq)]
enum Reach {
    Anywhere,
    AsWholeWord,
    /// It could be ordinary text, as `plum`, `rabbitmq` and `local-dev` could.
    AfterName,
}

impl Value {
    /// `None` if it is no secret after all. `is_also_plain` says whether an everyday setting has the same value.
    fn new(call: &Call, name: &str, text: &str, is_also_plain: impl Fn() -> bool) -> Option<Value> {
        let meaning = meaning(&call.config.secrets, name);
        let is_mixed = text.len() >= 7 && has(text, |byte| byte.is_ascii_digit() || is_symbol(byte));
        let is_phrase = text.len() >= 8 && text.bytes().skip(1).any(|byte| !byte.is_ascii_lowercase());
        // The name of a model, of a ticket or of a key's file.
        let is_short_words = (8..=20).contains(&text.len())
            && text.split(['-', '_', '.']).all(|word| word.len() <= 7)
            && !has(text, is_symbol);
        let is_commit = text.len() == 40 && values::is_hexadecimal(text) && meaning < Meaning::Key;
        let reach = if text.len() < 4 || is_commit || values::is_well_known(text) || values::is_placeholder(text) {
            return None;
        } else if is_mixed && !is_odd(text, 4) && (meaning == Meaning::Key && is_short_words || is_also_plain()) {
            Reach::AfterName
        } else if is_mixed && (text.len() >= 16 || has(text, u8::is_ascii_alphabetic)) || is_odd(text, 5) {
            Reach::Anywhere
        } else if meaning == Meaning::Key {
            return None;
        } else if text.len() >= 20 || is_phrase && !values::is_for_development(text) {
            // A local database's password is often the name of the project or of the database.
            if call.project().contains(text) || is_also_plain() { Reach::AfterName } else { Reach::AsWholeWord }
        } else {
            Reach::AfterName
        };
        Some(Value { name: name.to_owned(), text: text.to_owned(), reach })
    }

    /// As it is, and escaped for JSON, for a shell and for a URL. A value that is unlike other text also in base64.
    fn forms(&self) -> BTreeSet<String> {
        let value = &self.text;
        let escaped = |plain: &str, escape: fn(char) -> String| -> String {
            let is_plain = |sign: char| sign.is_ascii_alphanumeric() || "_-.".contains(sign) || plain.contains(sign);
            value.chars().map(|sign| if is_plain(sign) { sign.to_string() } else { escape(sign) }).collect()
        };
        // The file may have `\$`, `\"` or, in an address, `%40` where the program gets the plain sign.
        let loaded = [value.clone(), value.replace("\\$", "$").replace("\\\"", "\""), percent_decoded(value)];
        let mut forms = BTreeSet::from(loaded);
        // Longer base64 is decoded. It encodes three bytes at a time, so a value has three forms, by what stands before
        // it, and the bytes at its ends are encoded together with their neighbours.
        let short = forms.iter().filter(|form| (9..18).contains(&form.len()) && self.reach == Reach::Anywhere);
        let shifted = short.flat_map(|form| [0, 1, 2].map(|skipped| &form.as_bytes()[skipped..]));
        forms.extend(shifted.map(|bytes| STANDARD.encode(&bytes[..bytes.len() / 3 * 3])).collect::<Vec<_>>());
        if !value.bytes().all(is_word_byte) {
            let json = serde_json::Value::from(value.as_str()).to_string();
            let in_url = |sign: char| sign.to_string().bytes().map(|byte| format!("%{byte:02X}")).collect();
            let json = &json[1..json.len() - 1];
            // Python and PHP keep their JSON to ASCII.
            let in_ascii =
                |unit: u16| if unit < 128 { char::from(unit as u8).into() } else { format!("\\u{unit:04x}") };
            forms.extend([json.to_owned(), json.encode_utf16().map(in_ascii).collect()]);
            forms.insert(escaped("/:@+=%", |sign| format!("\\{sign}")));
            // Libraries differ on which signs they leave in a URL, and a form has `+` for a blank.
            forms.extend(["~", "~/", "~!*'()"].map(|plain| escaped(plain, in_url)));
            forms.insert(escaped("~ ", in_url).replace(' ', "+"));
            // One setting may hold a list of keys, or a key after its scheme.
            forms.extend(value.split([',', ' ']).filter(|part| is_random(part)).map(str::to_owned));
        }
        // The text is searched with its escapes undone, but for those in the password of an address.
        forms.into_iter().flat_map(|form| [encoded::plain(&form).0.into_owned(), form]).collect()
    }

    fn stands_at(&self, call: &Call, text: &str, place: &Range<usize>) -> bool {
        let is_edge = |byte: Option<&u8>| !byte.is_some_and(|byte| is_word_byte(*byte));
        let is_word = is_edge(text.as_bytes()[..place.start].last()) && is_edge(text.as_bytes().get(place.end));
        let follows_name = || {
            let from = text.ceil_char_boundary(place.start.saturating_sub(80));
            let pair = settings(&text[from..place.end]).find(|pair| from + pair.range.start == place.start);
            pair.is_some_and(|pair| pair.name == self.name || meaning(&call.config.secrets, pair.name) >= Meaning::Key)
        };
        self.reach == Reach::Anywhere || is_word && (self.reach == Reach::AsWholeWord || follows_name())
    }
}

/// It is unchanged unless all its `%` begin an escape of a visible sign.
fn percent_decoded(text: &str) -> String {
    let mut pieces = text.split('%');
    let first = pieces.next().unwrap_or_default().to_owned();
    let decoded = pieces.try_fold(first, |mut decoded, piece| {
        let (digits, rest) = piece.split_at_checked(2)?;
        let sign = u8::from_str_radix(digits, 16).ok().filter(|byte| (b' '..=b'~').contains(byte))?;
        decoded.push(char::from(sign));
        Some(decoded + rest)
    });
    decoded.filter(|decoded| decoded.len() >= 4).unwrap_or_else(|| text.to_owned())
}

pub struct Known {
    paths: BTreeSet<String>,
    /// Each way in which a value may be printed.
    forms: Vec<(String, Rc<Value>)>,
    automaton: Option<AhoCorasick>,
    public: OnceCell<BTreeSet<String>>,
}

/// What has been read so far, by the project and the further files of a call.
#[derive(Default)]
struct ByPlace(RefCell<BTreeMap<Place, Rc<Known>>>);
type Place = (String, Vec<String>);

impl Known {
    pub fn of(call: &Call) -> Rc<Known> {
        let find = || {
            let (further, kept) = (files_of_call(call), call.host.kept.once(ByPlace::default));
            let place = (call.project().to_owned(), further.clone());
            let read = || Known::read(call, files_of_project(call).into_iter().chain(further).collect());
            kept.0.borrow_mut().entry(place).or_insert_with(read).clone()
        };
        Rc::clone(&call.once(find))
    }

    fn read(call: &Call, paths: BTreeSet<String>) -> Rc<Known> {
        let (lists, mut values) = (&call.config.secrets, Vec::new());
        for (name, value) in call.host.files.variables() {
            let parts = secrets_of_variable(lists, &name, &value).into_iter();
            values.extend(parts.filter_map(|part| Value::new(call, &name, &value[part], || false)));
        }
        let now = paths.iter().filter_map(|path| Some((path, Holder::at(call, path)?.values(call)?)));
        let earlier = call.record.get().map(|record| record.earlier_credentials()).unwrap_or_default();
        let earlier = earlier
            .iter()
            .filter_map(|(path, bytes)| Some((path, Holder::at(call, path)?.earlier_values(call, bytes)?)));
        for (path, contents) in now.chain(earlier) {
            let plain = settings(&contents.text).filter(|pair| meaning(lists, pair.name) < Meaning::Key);
            let plain = LazyCell::new(|| plain.map(|pair| pair.value).collect::<BTreeSet<_>>());
            for (span, text) in contents.values() {
                let name = if span.name.is_empty() { paths::basename(path) } else { &span.name };
                values.extend(Value::new(call, name, text, || plain.contains(text)));
            }
        }
        let with_value = |value: Rc<Value>| value.forms().into_iter().map(move |form| (form, value.clone()));
        let forms: Vec<_> = values.into_iter().map(Rc::new).flat_map(with_value).collect();
        let quickest_to_build = Some(AhoCorasickKind::NoncontiguousNFA);
        let build = || AhoCorasick::builder().kind(quickest_to_build).build(forms.iter().map(|(form, _)| form)).ok();
        let automaton = (forms.len() > FEW).then(build).flatten();
        Rc::new(Known { paths, forms, automaton, public: OnceCell::new() })
    }

    /// Whether the value is in a template, in a team's defaults or the like.
    pub fn is_public(&self, call: &Call, value: &str) -> bool {
        let of_file = |path: &String| Holder::public_values(call, path).unwrap_or_default();
        self.public.get_or_init(|| self.paths.iter().flat_map(of_file).collect()).contains(value)
    }

    /// Where the values are in a text, in no particular order.
    pub fn find(&self, call: &Call, text: &str) -> Vec<Span> {
        let places_of = |index: usize| memchr::memmem::find_iter(text.as_bytes(), &self.forms[index].0);
        let places: Vec<(usize, usize)> = match &self.automaton {
            Some(all) => all.find_overlapping_iter(text).map(|hit| (hit.pattern().as_usize(), hit.start())).collect(),
            None => (0..self.forms.len()).flat_map(|index| places_of(index).map(move |at| (index, at))).collect(),
        };
        let whole = places.into_iter().map(|(index, at)| (&self.forms[index].1, at..at + self.forms[index].0.len()));
        let spans = whole.chain(self.cut_short(text)).filter_map(|(value, place)| {
            let counts = value.stands_at(call, text, &place) && !self.is_public(call, &value.text);
            counts.then(|| Span::new(place, &value.name, Evidence::Known))
        });
        spans.collect()
    }

    /// The start of a value before `...`, and its end after that, as a test runner leaves them. Less than a third may
    /// be what all keys of a kind begin with.
    fn cut_short(&self, text: &str) -> Vec<(&Rc<Value>, Range<usize>)> {
        let cuts = ["...", "…"].map(|dots| memchr::memmem::find_iter(text.as_bytes(), dots).map(|at| at..at + 3));
        let near = |cut: &Range<usize>| {
            text.ceil_char_boundary(cut.start.saturating_sub(12))..text.floor_char_boundary(cut.end + 12)
        };
        let mut found = Vec::new();
        for cut in cuts.into_iter().flatten().filter(|cut| is_odd(&text[near(cut)], 2)).take(MAX_CUTS) {
            for (form, value) in self.forms.iter().filter(|(_, value)| value.reach == Reach::Anywhere) {
                let parts = form.char_indices().map(|(at, _)| form.split_at(at));
                let head = parts.clone().rev().map(|(head, _)| head).find(|head| text[..cut.start].ends_with(head));
                let tail = parts.map(|(_, tail)| tail).find(|tail| text[cut.end..].starts_with(tail));
                let (head, tail) = (head.map_or(0, str::len), tail.map_or(0, str::len));
                let place = cut.start - head..cut.end + tail;
                if head + tail >= 8.max(form.len() / 3) && is_odd(&text[place.clone()], 3) {
                    found.push((value, place));
                }
            }
        }
        found
    }
}

/// Whether a credentials file may have been made or changed by this call or, at a start or a prompt, before it.
pub fn may_have_changed_files(call: &Call) -> bool {
    let Some(tool) = call.event.tool() else {
        return matches!(call.event.kind, Kind::Start { .. } | Kind::Prompt(_)) && !call.event.hook.is_empty();
    };
    match (call.script(), &tool.effects[..]) {
        (Some(script), _) => call.readers().commands.len() < script.line.peeled().count(),
        (None, []) => !TOOLS_THAT_READ.contains(&tool.name.as_str()),
        (None, [Effect::Read { .. } | Effect::Search(_)]) => false,
        _ => call.writes().iter().any(|it| classify(call, &it.path) != Class::Plain || it.path.ends_with("ignore")),
    }
}

/// The credentials files beneath a folder, and the dates of the folders that show whether the list is stale.
#[derive(Default, PartialEq, Serialize, Deserialize)]
struct Listing {
    watched: Vec<(String, Option<SystemTime>)>,
    paths: Vec<String>,
}

/// A look through the project costs one `stat` a folder. So its result is saved, and serves until files may have
/// changed.
fn files_of_project(call: &Call) -> Vec<String> {
    let cache = Cache::of(call, call.project(), "files");
    let is_unchanged = |(folder, date): &(String, _)| call.host.files.changed_at(folder) == *date;
    let mut saved = cache.load::<Listing>().unwrap_or_default();
    if saved.watched.is_empty() || may_have_changed_files(call) || !saved.watched.iter().all(is_unchanged) {
        let found = list_holders(call, call.project(), !is_home_or_above(call));
        if found != saved {
            cache.save(&found);
        }
        saved = found;
    }
    saved.paths
}

fn list_holders(call: &Call, folder: &str, goes_deeper: bool) -> Listing {
    let mut watched = vec![(folder.to_owned(), settled_date(call, folder))];
    let (mut paths, _) = files::paths_beneath(call, folder, MAX_LISTED_FOR_SECRETS, Ignored::Last, |visit| {
        let is_folder = visit.kind == world::Kind::Folder && visit.name != ".git";
        if is_folder && goes_deeper && watched.len() < WATCHED && !visit.name.starts_with('.') {
            watched.push((visit.path.to_owned(), settled_date(call, visit.path)));
        }
        goes_deeper || !is_folder
    });
    // Each is read after each call, so those that have no values, and are not likely to get any, are left out.
    let matters = |holder: Holder| holder.format() == Format::Env || holder.values(call).is_some();
    paths.retain(|path| Holder::at(call, path).map_or_else(|| classify(call, path) == Class::Public, matters));
    Listing { watched, paths }
}

/// In a home folder, what lies deeper belongs to other projects.
fn is_home_or_above(call: &Call) -> bool {
    files::lies_above_stores(call, call.project())
}

/// The files that the call read, and those of the folders where it ran that the look through the project leaves out. A
/// program most often prints what it loaded from its own folder.
fn files_of_call(call: &Call) -> Vec<String> {
    let project = call.project();
    let is_left_out = |folder: &&str| {
        let mut above = paths::ancestors(folder).take_while(|above| *above != project);
        !paths::is_within(folder, project)
            || above.any(|above| is_home_or_above(call) || files::is_foreign(above, project))
    };
    let mut folders =
        Vec::from_iter(call.commands().iter().filter_map(|it| it.cwd.as_deref()).chain([&*call.event.cwd]));
    folders.dedup();
    let beside = folders.into_iter().filter(is_left_out).flat_map(|folder| list_holders(call, folder, false).paths);
    let read = call.reads().iter().filter(|file| classify(call, &file.path) != Class::Plain);
    beside.chain(read.map(|file| file.path.clone())).collect()
}
