//! Finds the value that goes with a name, in any syntax. It needs no text to be well formed.
//!
//! Whatever stands between the two is taken as one gap, so `DB_PASSWORD=x`, `"password": "x"`, `--password x` and
//! `<password>x</password>` are all one case. The value may also stand further on in the sentence, in a field
//! `value` of the record, or below the name in a table.

use std::ops::Range;

use super::values::{has, is_odd, is_random};
use super::{alphabet, line_before, long_runs, run_end, run_start, words};

/// How far from a name its value may be.
const REACH: usize = 240;
const BLANKS: [char; 3] = [' ', '\t', '\u{A0}'];
const QUOTES: [char; 3] = ['"', '\'', '`'];

pub struct Pair<'a> {
    pub name: &'a str,
    pub value: &'a str,
    /// Where the value is, without its quotes.
    pub range: Range<usize>,
    pub is_quoted: bool,
    pub link: Link,
}

impl<'a> Pair<'a> {
    /// For a value that is a part of `text`. One that is given to its name stands alone, as if it were quoted.
    fn within(text: &'a str, name: &Range<usize>, value: &'a str, link: Link) -> Pair<'a> {
        let start = value.as_ptr().addr() - text.as_ptr().addr();
        let is_quoted = link == Link::Given;
        Pair { name: &text[name.clone()], value, range: start..start + value.len(), is_quoted, link }
    }
}

/// How surely the value belongs to the name.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Link {
    /// Other words stand between them: `the password for root is x`.
    Far,
    /// It comes next: `token x`, `token: Some("x")`.
    Near,
    /// It is given to the name: `token=x`, `--token x`, `name: token, value: x`.
    Given,
}

pub fn is_name_byte(byte: u8) -> bool {
    static BYTES: [bool; 256] = alphabet(b"_-.");
    BYTES[usize::from(byte)]
}

/// Each name that is given a value, also inside another's value. A token is no name, since its text must not come out.
pub fn settings(text: &str) -> impl Iterator<Item = Pair<'_>> {
    // Reading on from each dash of `- - - …` would take quadratic time.
    let is_near_a_word = |name: &Range<usize>| text[name.start..].chars().take(32).any(char::is_alphanumeric);
    let pairs = long_runs(text, 1, is_name_byte).filter(is_near_a_word).filter_map(|name| following(text, name));
    pairs.filter(|pair| pair.link == Link::Given && pair.name.len() <= 80 && !is_random(pair.name))
}

/// The value that comes next after a name.
pub fn following(text: &str, name: Range<usize>) -> Option<Pair<'_>> {
    let (before, word) = (&text[..name.start], &text[name.clone()]);
    let gap = text[name.end..].split(char::is_alphanumeric).next().unwrap_or_default();
    let rest = gap.trim_start_matches(QUOTES).trim_start_matches([']', ')']).trim_start_matches(BLANKS);
    // `--token x`, `"--token", "x"`, fish's `set -gx NAME x` and `define('NAME', 'x')` need no sign, and a tag has its
    // own.
    let is_option = word.starts_with('-') || words::SETTERS.iter().any(|setter| before.ends_with(setter));
    let after_tag = rest.strip_prefix('>').filter(|rest| before.ends_with('<') && !rest.starts_with(' '));
    let after_sign = [":=", "=>", "=", ":", "："].iter().find_map(|sign| rest.strip_prefix(sign)).or(after_tag);
    let after_sign = rest.strip_prefix(":-").filter(|_| before.ends_with("${")).or(after_sign);
    let last_word =
        || line_before(text, name.start, REACH).rsplit([' ', '"', '\'', ',', '=']).next().unwrap_or_default();
    // A value may begin with signs, so the gap ends at its first sign if that gives the value, or else at its last
    // blank.
    let given = after_sign.or(is_option.then(|| rest.trim_start_matches(',')));
    let given = given.map(|rest| rest.trim_start_matches(BLANKS)).filter(|rest| !rest.contains([' ', '\n']));
    let (head, link) = match given {
        _ if rest.starts_with("://") || rest.starts_with("::") || before.ends_with("://") => return None,
        _ if before.ends_with(':') && words::resource_names(last_word()) => return None,
        Some(head) if !head.get(1..).is_some_and(|inner| inner.contains(QUOTES)) => (head, Link::Given),
        _ => {
            let last = gap.rfind([' ', '\t', '\n', '>', ',', '|', '[', '.', '"', '\'', '`'])?;
            let is_far = gap.contains('\n') && !gap.contains([':', '=']);
            (&gap[last + usize::from(!gap[last..].starts_with(QUOTES))..], if is_far { Link::Far } else { Link::Near })
        }
    };
    let quote = head.chars().next().filter(|first| QUOTES.contains(first));
    let start = name.end + gap.len() - head.len() + usize::from(quote.is_some());
    // In `Authorization: Bearer x`, the value is the second word.
    let scheme = ["Bearer ", "Basic "].into_iter().find(|scheme| text[start..].starts_with(scheme));
    let start = start + scheme.map_or(0, str::len);
    let value = value_at(text, start, quote);
    let is_cell = link != Link::Given && (before.ends_with('|') || gap.starts_with('|'));
    let value = value.split_once('|').filter(|_| is_cell).map_or(value, |(cell, _)| cell);
    // What begins the next line, or the next option, is a name of its own.
    let is_name = gap.contains('\n') && value.trim_end_matches('=').contains(['=', ':']) || gap.starts_with(" --");
    let pair = Pair { name: word, value, range: start..start + value.len(), is_quoted: quote.is_some(), link };
    (!is_name && !value.is_empty()).then_some(pair)
}

/// The second of two strings that a function is given, as in `login("ann", "x")` and `auth=("ann", "x")`.
pub fn after_user<'a>(text: &'a str, name: &Range<usize>) -> Option<Pair<'a>> {
    let user = text[name.end..].trim_start_matches([' ', '=']).strip_prefix('(')?.strip_prefix(QUOTES)?;
    let (_, rest) = user[..user.floor_char_boundary(REACH)].split_once(QUOTES)?;
    let rest = rest.strip_prefix(',')?.trim_start();
    let start = rest.strip_prefix(QUOTES)?.as_ptr().addr() - text.as_ptr().addr();
    let value = value_at(text, start, rest.chars().next());
    Some(Pair::within(text, name, value, Link::Given))
}

fn value_at(text: &str, start: usize, quote: Option<char>) -> &str {
    let bytes = text.as_bytes();
    let is_end = |at: &usize| match (quote, &bytes[*at..]) {
        (_, [b'\n' | b'\r', ..]) => true,
        (Some(quote), rest) => char::from(rest[0]) == quote && bytes[at - 1] != b'\\',
        (_, [..=b' ' | b'"' | b'\'' | b'`', ..] | [b'<', b'/', ..]) => true,
        // The next parameter of a URL, of a connection string, or of a record on one line.
        (_, [sign @ (b'&' | b';' | b','), ..]) => {
            let next = &text[at + 1..run_end(text, at + 1, |byte| is_name_byte(byte) || byte == b' ')];
            text[at + 1 + next.len()..].starts_with(['=', ':'])
                && (*sign == b';' || !is_odd(next, 1))
                && (next.len() > 2 || at - start > 20)
        }
        // Reading on from each name in `a=a=a=…` would take quadratic time.
        (_, rest) => at - start > REACH && rest[0].is_ascii_punctuation() && !b"_-.+/%".contains(&rest[0]),
    };
    let value = &text[start..(start..text.len()).find(is_end).unwrap_or(text.len())];
    let is_trailer = |sign: char| ",;)]}>|".contains(sign) || sign == '.' && !value.ends_with("...");
    if quote.is_some() { value } else { value.trim_end_matches(is_trailer) }
}

/// The values in a name's sentence that have no name of their own, and the value of its record.
pub fn nearby<'a>(text: &'a str, name: &Range<usize>) -> Vec<Pair<'a>> {
    static IN_VALUE: [bool; 256] = alphabet(b"!@#$%^&*+-()_=");
    let from = text.ceil_char_boundary(name.start.saturating_sub(REACH / 2));
    let start = memchr::memrchr3(b'{', b'<', b'\n', &text.as_bytes()[from..name.start]).map_or(from, |at| from + at);
    let record = &text[start..text.floor_char_boundary(name.end + REACH)];
    let may_be_value = |run: &str| (has(run, u8::is_ascii_digit) || has(run, u8::is_ascii_uppercase)) && is_odd(run, 5);
    if !long_runs(record, 12, |byte| IN_VALUE[usize::from(byte)]).any(|run| may_be_value(&record[run])) {
        return Vec::new();
    }
    let is_cookie = text[name.clone()].to_ascii_lowercase().ends_with("cookie");
    let (mut pairs, mut link) = (Vec::new(), Link::Near);
    for word in long_runs(record, 1, is_name_byte).map(|word| start + word.start..start + word.end) {
        let label = text[word.clone()].to_ascii_lowercase();
        let between = text.get(name.end..word.start).unwrap_or("\n");
        let is_filler = words::fillers(&label) || label.parse::<u8>().is_ok();
        link = if is_filler || word.start <= name.start { link } else { Link::Far };
        let Some(pair) = following(text, word.clone()).filter(|_| word != *name) else { continue };
        // In `for root@db: x`, the colon gives the value to no name.
        let gap = &text[word.end..pair.range.start];
        let is_colon = gap.trim_start_matches(['`', ')']).starts_with(':') && gap.contains([' ', '\n']);
        let is_prose = is_colon && between.starts_with(' ') && !between.contains(['=', ',', ':']);
        let is_unnamed = is_filler || is_prose || !gap.contains(['=', ':', '\n']);
        let is_closed = between.matches('}').count() > between.matches('{').count();
        let is_value_field = words::value_fields(&label) && !text[..word.start].ends_with('/');
        if word.start > name.start && (matches!(&*label, "name" | "key") && !is_unnamed || is_closed) {
            break;
        } else if is_value_field || is_cookie && !between.contains('\n') {
            pairs.push(pair);
        } else if word.start < name.start {
            pairs.extend((is_unnamed && pair.is_quoted).then_some(Pair { link: Link::Far, ..pair }));
        } else if is_unnamed && (link == Link::Near || !between.contains('\n')) {
            pairs.extend((!words::plain_endings(&label) && !label.ends_with("id")).then_some(Pair { link, ..pair }));
        }
    }
    pairs
}

/// The values in a name's column: in a table that a program prints, and in the rows of a database's dump.
pub fn column<'a>(text: &'a str, name: &Range<usize>) -> Vec<Pair<'a>> {
    let (cells, link) = printed(text, name).unwrap_or_else(|| (dumped(text, name).unwrap_or_default(), Link::Given));
    cells.into_iter().map(|value| Pair::within(text, name, value, link)).collect()
}

/// The run of such bytes around a name, as far as it is within reach.
fn around(text: &str, name: &Range<usize>, reach: usize, bytes: &[bool; 256]) -> Range<usize> {
    let (from, belongs) = (text.ceil_char_boundary(name.start.saturating_sub(reach)), |byte| bytes[usize::from(byte)]);
    let end = run_end(&text[..text.floor_char_boundary(name.end + reach)], name.end, belongs);
    from + run_start(&text[from..], name.start - from, belongs)..end
}

/// The cells below a name in the head of a table, whose columns are parted by bars, commas, tabs or several blanks.
fn printed<'a>(text: &'a str, name: &Range<usize>) -> Option<(Vec<&'a str>, Link)> {
    static IN_HEAD: [bool; 256] = alphabet("_-. \t|│,\"\r".as_bytes());
    let Range { start, end } = around(text, name, REACH, &IN_HEAD);
    if text.as_bytes().get(end) != Some(&b'\n') || start > 0 && text.as_bytes()[start - 1] != b'\n' {
        return None;
    }
    let bar = ["|", "│", "\t", ","].into_iter().find(|bar| text[start..end].contains(bar)).unwrap_or("  ");
    let cells = |line: &'a str| {
        let cells = line.split(bar).map(|cell| cell.trim().trim_matches('"'));
        cells.filter(|cell| bar != "  " || !cell.is_empty()).collect::<Vec<_>>()
    };
    let (head, name) = (cells(&text[start..end]), &text[name.clone()]);
    let is_named = |cell: &&str| {
        cell.rsplit_once(name).is_some_and(|(_, rest)| matches!(rest, "" | " value" | " Value" | " VALUE"))
    };
    let column = head.iter().position(is_named)?;
    // A word alone on its line may be anything, unless it is under a rule.
    let link = if head.len() > 1 || text[end..].starts_with("\n--") { Link::Near } else { Link::Far };
    let rows = text[end + 1..].lines().skip_while(|line| !line.contains(char::is_alphanumeric)).map(cells);
    let rows = rows.take_while(|row| {
        row.len() == head.len() && (row[column].len() < 3 || is_odd(row[column], 3) || row[column] == "NULL")
    });
    // A row that holds the name may be a head too, and has its own turn.
    Some((rows.map(|row| row[column]).take_while(|value| !is_named(value)).collect(), link))
}

/// The values for a name in SQL's list of columns: `(id, token) VALUES (1, 'x')`, or `(id, token) FROM stdin;` and
/// lines.
fn dumped<'a>(text: &'a str, name: &Range<usize>) -> Option<Vec<&'a str>> {
    static IN_LIST: [bool; 256] = alphabet(b"_ \t\r\n,\"`[]");
    let list = around(text, name, 8 * REACH, &IN_LIST);
    let rest = text.get(list.end..)?.strip_prefix(')').filter(|_| text[..list.start].ends_with('('))?.trim_start();
    let column = text[list.start..name.start].matches(',').count();
    let after = |word: &str| rest.split_at_checked(word.len()).filter(|(start, _)| start.eq_ignore_ascii_case(word));
    if let Some((_, lines)) = after("from stdin") {
        let tabs = text[list].matches(',').count();
        let rows = lines.lines().skip(1).take_while(|line| line.matches('\t').count() == tabs && !line.ends_with(';'));
        return Some(rows.filter_map(|row| row.split('\t').nth(column)).collect());
    }
    let (mut rest, mut values) = (after("values")?.1, Vec::new());
    while let Some(row) = rest.trim_start_matches([',', ' ', '\t', '\r', '\n']).strip_prefix('(') {
        let (cells, after_row) = tuple(row);
        let quoted = cells.get(column).and_then(|cell| cell.trim().trim_start_matches(['N', 'E']).get(1..));
        values.extend(quoted.and_then(|quoted| quoted.rsplit_once(['\'', '"'])).map(|(value, _)| value));
        rest = after_row;
    }
    Some(values)
}

/// The cells of a row as they are written, up to its closing bracket, and the text after that.
fn tuple(row: &str) -> (Vec<&str>, &str) {
    let (mut cells, mut start, mut depth, mut is_quoted) = (Vec::new(), 0, 0, false);
    let ends_in_values = |text: &[u8]| text.last_chunk::<6>().is_some_and(|end| end.eq_ignore_ascii_case(b"values"));
    for (at, sign) in row.match_indices(['\'', '(', ')', ',', ';']) {
        match sign {
            "'" if !row[..at].ends_with('\\') => is_quoted = !is_quoted,
            // The row was never closed. Reading on from each of many would take quadratic time.
            "(" if ends_in_values(row.as_bytes()[..at].trim_ascii_end()) => break,
            _ if is_quoted => {}
            "(" => depth += 1,
            ")" if depth > 0 => depth -= 1,
            ")" => return ([cells, vec![&row[start..at]]].concat(), &row[at + 1..]),
            "," if depth == 0 => {
                cells.push(&row[start..at]);
                start = at + 1;
            }
            ";" => break,
            _ => {}
        }
    }
    (cells, "")
}
