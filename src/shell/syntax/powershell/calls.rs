//! The calls into .NET that are read as commands: static methods, and the downloads of a `WebClient`.

use super::tokens;
use crate::shell::syntax::tree::Span;

/// The name and the arguments of such a call, if the text from `start` on is exactly one.
pub fn words(text: &str, start: usize) -> Option<Vec<Span>> {
    let name = download(text, start).or_else(|| static_method(text, start))?;
    let (mut from, mut at) = (name.end + 1, name.end + 1);
    let mut words = vec![name];
    while at < text.len() {
        if text.as_bytes()[at] == b',' || at == text.len() - 1 {
            let argument = text[from..at].trim_start();
            let first = at - argument.len();
            words.push(first..first + argument.trim_end().len());
            from = at + 1;
        }
        at = tokens::part_end(text, at).ok()?;
    }
    words.retain(|word| !word.is_empty());
    Some(words)
}

pub fn is_download(text: &str, start: usize) -> bool {
    download(text, start).is_some()
}

/// The name in `[Type]::Method(a, b)`.
fn static_method(text: &str, start: usize) -> Option<Span> {
    let open = start + text[start..].find('(')?;
    let (kind, method) = text[start..open].strip_prefix('[')?.split_once("]::")?;
    let is_name = |name: &str| name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'.');
    (is_name(kind) && is_name(method) && closes_at_end(text, open)).then_some(start..open)
}

/// The `.DownloadString` in `(New-Object Net.WebClient).DownloadString(url)` or in `$client.DownloadString(url)`.
fn download(text: &str, start: usize) -> Option<Span> {
    let dot = match text.as_bytes().get(start)? {
        b'$' => tokens::variable_end(text, start)?,
        b'(' => tokens::part_end(text, start).ok()?,
        _ => return None,
    };
    let open = dot + text[dot..].find('(')?;
    let is_download =
        [".DownloadString", ".DownloadFile"].iter().any(|name| name.eq_ignore_ascii_case(&text[dot..open]));
    // The client is not walked, so it may hold no command but the one that makes it.
    let client = text[start..dot].to_ascii_lowercase();
    let makes_client = client.starts_with("(new-object ") && !client[1..].contains(['(', ';', '|', '&', '\n']);
    (is_download && (client.starts_with('$') || makes_client) && closes_at_end(text, open)).then_some(dot..open)
}

fn closes_at_end(text: &str, open: usize) -> bool {
    tokens::part_end(text, open).ok() == Some(text.len())
}
