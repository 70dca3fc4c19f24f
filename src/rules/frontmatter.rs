//! Frontmatter as people type it: YAML, except that a pattern is taken as written.
//!
//! Each key is read on its own. So one fault leaves the other keys readable, every problem has its line, and a
//! plain `key: value` needs no YAML parser.

use serde_json::Value;

use super::yaml::{self, Error};

/// A line and its number.
pub type Numbered<'a> = (usize, &'a str);

pub struct Document<'a> {
    pub head: Vec<Numbered<'a>>,
    /// The first line of the body and its text; `None` if the frontmatter never ends.
    pub body: Option<Numbered<'a>>,
}

/// `None` if the text does not begin with frontmatter.
pub fn split(text: &str) -> Option<Document<'_>> {
    let mut offset = 0;
    let mut lines = text.split_inclusive('\n').enumerate().map(|(n, line)| {
        offset += line.len();
        (n + 1, line.trim_end_matches(['\n', '\r']), offset)
    });
    let opening =
        lines.by_ref().map(|(_, line, _)| line.trim_start_matches('\u{FEFF}').trim()).find(|line| !line.is_empty());
    opening.filter(|line| *line == "---")?;
    let mut head = Vec::new();
    for (number, line, end) in lines {
        if line.trim_end() == "---" {
            return Some(Document { head, body: Some((number + 1, &text[end..])) });
        }
        head.push((number, line));
    }
    Some(Document { head, body: None })
}

/// A key, the rest of its line, and the lines that continue it.
#[derive(Debug, Clone)]
pub struct Entry<'a> {
    pub key: String,
    pub line: usize,
    pub inline: &'a str,
    pub more: Vec<Numbered<'a>>,
}

fn indent(line: &str) -> usize {
    line.bytes().map_while(|byte| (byte == b' ').then_some(1).or((byte == b'\t').then_some(4))).sum()
}

fn is_blank(line: &str) -> bool {
    line.trim().is_empty() || line.trim_start().starts_with('#')
}

fn entry<'a>(number: usize, line: &'a str) -> Option<Entry<'a>> {
    let (key, inline) = line.split_once(':')?;
    let key = key.trim().trim_matches(['"', '\'']);
    let named =
        !key.is_empty() && key.chars().all(|c| c.is_alphanumeric() || "_-. ".contains(c)) && !key.starts_with('-');
    named.then(|| Entry { key: key.to_lowercase(), line: number, inline: inline.trim(), more: Vec::new() })
}

/// The entries among `lines`, and the lines that belong to none. Keys stand in the column of the first.
pub fn entries<'a>(lines: &[Numbered<'a>]) -> (Vec<Entry<'a>>, Vec<usize>) {
    let column = lines.iter().find(|(_, line)| !is_blank(line)).map_or(0, |(_, line)| indent(line));
    let (mut found, mut strays) = (Vec::<Entry<'a>>::new(), Vec::new());
    for &(number, line) in lines {
        let continues =
            indent(line) > column || line.trim().is_empty() || line.trim_start().starts_with(['-', ']', '}']);
        match found.last_mut() {
            Some(last) if continues => last.more.push((number, line)),
            _ if is_blank(line) => {}
            _ => match entry(number, line) {
                Some(entry) => found.push(entry),
                None => strays.push(number),
            },
        }
    }
    (found, strays)
}

impl<'a> Entry<'a> {
    fn filled(&self) -> impl Iterator<Item = &Numbered<'a>> {
        self.more.iter().filter(|(_, line)| !is_blank(line))
    }

    /// Where a value of one line stands: after the key, or else below it.
    fn first_value(&self) -> &'a str {
        let below = self.filled().next().filter(|_| without_comment(self.inline).is_empty());
        without_comment(below.map_or(self.inline, |(_, line)| line.trim()))
    }

    fn fault(&self, message: &str) -> Error {
        Error { line: self.line, message: message.to_owned() }
    }

    pub fn is_block_scalar(&self) -> bool {
        let header = without_comment(self.inline);
        header.starts_with(['|', '>'])
            && header.bytes().skip(1).all(|byte| b"+-123456789".contains(&byte))
            && self.more.iter().any(|(_, line)| !line.trim().is_empty())
    }

    pub fn value(&self) -> Result<Value, Error> {
        let mut text = format!("key: {}", self.inline);
        let mut last = self.line;
        for (number, line) in &self.more {
            text.extend(std::iter::repeat_n('\n', number - std::mem::replace(&mut last, *number)));
            text.extend([&" ".repeat(indent(line)), line.trim_start_matches([' ', '\t'])]);
        }
        let parsed =
            yaml::parse(&text).map_err(|error| Error { line: (self.line + error.line - 1).min(last), ..error });
        parsed.map(|mut map| map["key"].take())
    }

    /// An ordinary value: a comment may follow it.
    pub fn text(&self) -> Result<String, Error> {
        match self.filled().next() {
            None if !self.is_block_scalar() => {
                Ok(unquote(self.inline).unwrap_or_else(|| without_comment(self.inline).to_owned()))
            }
            _ => yaml::text(&self.value()?).ok_or_else(|| self.fault("it takes one value, not a list or a map")),
        }
    }

    /// A pattern or code: unquoted, it runs to the end of its line.
    pub fn verbatim(&self) -> Result<String, Error> {
        let as_typed = |text: &str| unquote(text).unwrap_or_else(|| text.to_owned());
        let lines: Vec<_> = self.filled().collect();
        match lines[..] {
            _ if self.is_block_scalar() => Ok(self.text()?.trim_end_matches('\n').to_owned()),
            [] => Ok(as_typed(self.inline)),
            [(_, next)] if self.inline.is_empty() && !next.trim_start().starts_with("- ") => Ok(as_typed(next.trim())),
            _ if self.inline.starts_with(['"', '\'']) && unquote(self.inline).is_none() => self.text(),
            _ => Err(self.fault("it runs over several lines; write `|` after the colon, or line up the next key")),
        }
    }

    /// The items of a list with one `- item` a line, each as typed. `None` for any other value.
    pub fn items(&self) -> Option<Vec<String>> {
        self.filled().next().filter(|_| without_comment(self.inline).is_empty())?;
        let item = |(_, line): &Numbered<'_>| {
            let text = line.trim().strip_prefix("- ")?.trim_start();
            Some(unquote(text).unwrap_or_else(|| without_comment(text).to_owned()))
        };
        self.filled().map(item).collect()
    }

    pub fn list(&self) -> Result<Vec<String>, Error> {
        if let Some(items) = self.items() {
            return Ok(items);
        }
        // Plain words in brackets need no YAML parser, which would also stumble on a leading `*`.
        let inside = without_comment(self.inline).strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
        if let Some(words) =
            inside.filter(|words| self.filled().next().is_none() && !words.contains(['"', '\'', '[', '{']))
        {
            return Ok(words.split(',').map(str::trim).filter(|word| !word.is_empty()).map(str::to_owned).collect());
        }
        if !self.inline.starts_with('[') && self.filled().next().is_none() {
            return self.text().map(|text| vec![text]);
        }
        yaml::texts(&self.value()?).ok_or_else(|| self.fault("it takes a list of words"))
    }

    /// The items of a list of maps, each with its line.
    pub fn maps(&self) -> Result<Vec<(usize, Vec<Entry<'a>>)>, Error> {
        let is_item = |line: &str| line.trim_start().starts_with('-');
        let column = self.filled().next().map_or(0, |(_, line)| indent(line));
        if self.filled().next().is_some_and(|(_, line)| !is_item(line)) {
            return Err(self.fault("it takes a list, each item beginning with `- `"));
        }
        let items = self.more.chunk_by(|_, (_, next)| !(is_item(next) && indent(next) <= column));
        items.filter(|item| is_item(item[0].1)).map(|item| Ok((item[0].0, map(item)?))).collect()
    }
}

/// The entries of one `- key: value` item.
fn map<'a>(item: &[Numbered<'a>]) -> Result<Vec<Entry<'a>>, Error> {
    let (number, first) = item[0];
    let mut rest = first.trim_start()[1..].trim_start();
    let fault = |line| Error { line, message: "this line is not `key: value`".to_owned() };
    let column = indent(first) + first.trim_start().len() - rest.len();
    let mut found = Vec::new();
    // hookify lets a condition stand on one line. The pattern runs to the end, commas and all.
    while !is_blank(rest) {
        let mut next = entry(number, rest).ok_or_else(|| fault(number))?;
        let is_short = matches!(next.key.as_str(), "field" | "operator");
        let (value, later) = next.inline.split_once(',').filter(|_| is_short).unwrap_or((next.inline, ""));
        (next.inline, rest) = (value.trim(), later.trim());
        found.push(next);
    }
    let takes_more = found.last().is_some_and(|last| last.inline.is_empty() || last.inline.starts_with(['|', '>']));
    let starts_key = |(_, line): &Numbered<'_>| !is_blank(line) && (!takes_more || indent(line) <= column);
    let (continued, others) = item[1..].split_at(item[1..].iter().position(starts_key).unwrap_or(item.len() - 1));
    if let Some(last) = found.last_mut() {
        last.more = continued.to_vec();
    }
    let (others, strays) = entries(others);
    found.extend(others);
    strays.first().map_or(Ok(found), |line| Err(fault(*line)))
}

pub fn without_comment(text: &str) -> &str {
    let comment = text.match_indices('#').find(|(at, _)| *at == 0 || text[..*at].ends_with([' ', '\t']));
    comment.map_or(text, |(at, _)| text[..at].trim_end())
}

/// The inside of a matching pair of quotes, which a comment may follow.
fn unquote(text: &str) -> Option<String> {
    let quote = text.chars().next().filter(|quote| matches!(quote, '"' | '\''))?;
    let closes = |at: &usize| {
        let after = &text[at + 1..];
        after.is_empty() || after.starts_with([' ', '\t']) && after.trim_start().starts_with('#')
    };
    // As YAML reads it, or else up to the last quote: people leave the quotes inside unescaped.
    let mut marks = text.bytes().enumerate().skip(1).peekable();
    let mut strict = None;
    while let Some((at, byte)) = marks.next() {
        if byte == b'\\' && quote == '"'
            || byte == b'\'' && quote == '\'' && marks.peek().is_some_and(|(_, next)| *next == b'\'')
        {
            marks.next();
        } else if char::from(byte) == quote {
            strict = Some(at);
            break;
        }
    }
    let last = || text.rmatch_indices(quote).map(|(at, _)| at).filter(|at| *at > 0).find(closes);
    let close = strict.filter(closes).or_else(last)?;
    let inside = &text[1..close];
    Some(if quote == '\'' { inside.replace("''", "'") } else { undouble(inside).unwrap_or_else(|| inside.to_owned()) })
}

/// Halves doubled backslashes; `None` if an escape such as `\s` shows that the author did not double them.
fn undouble(inside: &str) -> Option<String> {
    let (mut out, mut characters) = (String::new(), inside.chars());
    while let Some(character) = characters.next() {
        match (character == '\\').then(|| characters.next()) {
            None => out.push(character),
            Some(Some(escaped @ ('\\' | '"'))) => out.push(escaped),
            Some(Some(kept @ ('/' | 'n' | 't' | 'r' | 'u' | 'x'))) => out.extend(['\\', kept]),
            Some(_) => return None,
        }
    }
    Some(out)
}

/// A rule's text with `enabled` set, and every other byte as it was.
pub fn with_enabled(text: &str, enabled: bool) -> Option<String> {
    let head = split(text)?.head;
    let offset = |part: &str| part.as_ptr().addr() - text.as_ptr().addr();
    let (found, mut text) = (entries(&head).0, text.to_owned());
    let switches: Vec<_> = found.iter().filter(|entry| entry.key == "enabled").map(Entry::first_value).collect();
    for value in switches.iter().rev() {
        let blank = if value.is_empty() && text[..offset(value)].ends_with(':') { " " } else { "" };
        text.replace_range(offset(value)..offset(value) + value.len(), &format!("{blank}{enabled}"));
    }
    if switches.is_empty() {
        let (_, first) = head.iter().find(|(_, line)| !is_blank(line)).or(head.first())?;
        let (indent, end) =
            (&first[..first.len() - first.trim_start().len()], if text.contains("\r\n") { "\r\n" } else { "\n" });
        text.insert_str(offset(first), &format!("{indent}enabled: {enabled}{end}"));
    }
    Some(text)
}
