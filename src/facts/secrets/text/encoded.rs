//! Lets a search see through a terminal's colours, through escapes and through base64.

use std::borrow::Cow;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::{Evidence, Span, is_base64, long_runs, run_end, urls};

/// The signs that may part a name from its value, each with its escapes in JSON, URLs and HTML.
const ESCAPES: [(&str, &[&str]); 14] = [
    ("\n", &["\\n"]),
    ("\r", &["\\r"]),
    ("\t", &["\\t"]),
    ("\"", &["\\\"", "\\\\\\\"", "\\u0022", "%22", "&quot;", "&#34;"]),
    ("'", &["\\u0027", "&#39;", "&#x27;", "&apos;"]),
    ("=", &["\\u003d", "\\u003D", "%3D", "%3d"]),
    ("&", &["\\u0026", "%26", "&amp;"]),
    ("://", &["%3A%2F%2F", "%3a%2f%2f"]),
    (":", &["%3A", "%3a"]),
    ("/", &["\\/"]),
    ("<", &["\\u003c", "&lt;"]),
    (">", &["\\u003e", "&gt;"]),
    ("@", &["%40"]),
    (" ", &["%20"]),
];
/// How a colour code begins: as it is, and as JSON and source code write it.
const COLOURS: [&str; 4] = ["\u{1b}[", "\\u001b[", "\\x1b[", "\\033["];

/// What `find` finds in the text once that is plain, and in the texts that it has in base64.
pub fn search(text: &str, find: impl Fn(&str) -> Vec<Span>) -> Vec<Span> {
    let (plain, cuts) = plain(text);
    let (mut found, mut read_to) = (find(&plain), 0);
    // All the data of a secret of Kubernetes is secret, whatever its names.
    let is_kind = |at: usize| plain[..at].ends_with("kind: ") || plain[..at].ends_with("\"kind\": \"");
    let is_all_secret = plain.len() > 40 && memchr::memmem::find_iter(plain.as_bytes(), "Secret").any(is_kind);
    let shortest = if is_all_secret { 12 } else { 24 };
    for mut run in long_runs(&plain, shortest, is_base64) {
        if run.start < read_to || decoded(&plain[run.start..][..shortest]).is_none() {
            continue;
        }
        // `base64` breaks its lines at 76 characters, and others at 64.
        let mut line = run.clone();
        while matches!(line.len(), 60 | 64 | 76) && plain[line.end..].starts_with('\n') {
            line = line.end + 1..run_end(&plain, line.end + 1, is_base64);
            run.end = if line.is_empty() { run.end } else { line.end };
        }
        read_to = run_end(&plain, run.end, |byte| byte == b'=');
        let inside = decoded(&plain[run.clone()].replace('\n', "")).map(|text| find(&text)).unwrap_or_default();
        let name = inside.first().map(|span| span.name.as_str()).or(is_all_secret.then_some("SECRET"));
        found.extend(name.map(|name| Span::new(run.start..read_to, name, Evidence::Context)));
    }
    let in_text = |at: usize| at + cuts[..cuts.partition_point(|cut| cut.0 <= at)].last().map_or(0, |cut| cut.1);
    for Span { range, .. } in &mut found {
        let (start, last) = (in_text(range.start), in_text(range.end - 1));
        *range = start..last + escape_at(&text[text.floor_char_boundary(last)..]).map_or(1, |(length, _)| length);
    }
    found
}

/// Its length, and what it stands for.
fn escape_at(rest: &str) -> Option<(usize, &'static str)> {
    let colour = || {
        let start = COLOURS.iter().find(|start| rest.starts_with(**start))?.len();
        let end = run_end(rest, start, |byte| byte.is_ascii_digit() || matches!(byte, b';' | b':'));
        rest[end..].starts_with(['m', 'K']).then_some((end + 1, ""))
    };
    let mut listed = ESCAPES.iter().flat_map(|(sign, escapes)| escapes.iter().map(move |escape| (escape, *sign)));
    listed.find(|(escape, _)| rest.starts_with(**escape)).map(|(escape, sign)| (escape.len(), sign)).or_else(colour)
}

/// With the place after each escape, and by how much the text has shrunk by then.
pub fn plain(text: &str) -> (Cow<'_, str>, Vec<(usize, usize)>) {
    let (bytes, mut plain, mut cuts, mut copied) = (text.as_bytes(), String::new(), Vec::new(), 0);
    let mut places: Vec<usize> = memchr::memchr3_iter(0x1b, b'\\', b'%', bytes).collect();
    places.extend(
        memchr::memchr_iter(b'&', bytes)
            .filter(|at| matches!(bytes.get(at + 1), Some(b'q' | b'a' | b'l' | b'g' | b'#'))),
    );
    places.sort_unstable();
    for at in places {
        if let Some((length, sign)) = escape_at(&text[at..]).filter(|_| at >= copied)
            && !(bytes[at] == b'%' && urls::is_in_password(text, at))
        {
            plain.extend([&text[copied..at], sign]);
            copied = at + length;
            cuts.push((plain.len(), copied - plain.len()));
        }
    }
    (if cuts.is_empty() { text.into() } else { (plain + &text[copied..]).into() }, cuts)
}

/// `None` unless it stands for text.
fn decoded(base64: &str) -> Option<String> {
    let bytes = STANDARD.decode([base64, &"AAA"[..(4 - base64.len() % 4) % 4]].concat()).ok()?;
    let bytes = &bytes[..base64.len() * 3 / 4];
    let is_text = bytes.iter().take(18).all(|byte| byte.is_ascii_graphic() || byte.is_ascii_whitespace());
    is_text.then(|| String::from_utf8_lossy(bytes).into_owned())
}
