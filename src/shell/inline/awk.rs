//! What is sure of an awk program: that it only prints, and which parts of its input it prints.

use super::{is_in_name, listed};
use crate::shell::programs::sed::{after_regex, after_text};

/// After these words a slash begins a regex, and after any other it divides.
const BEFORE_A_VALUE: [&str; 7] = ["print", "printf", "return", "case", "in", "else", "do"];

/// Whether it writes no file, starts no command, and reads only its input.
pub fn only_prints(program: &str) -> bool {
    let Some(code) = without_literals(program) else { return false };
    let has_pipe = code.replace("||", "").contains('|');
    let reaches_out = code.split(|c| !is_in_name(c)).any(listed::risky_in_awk);
    !has_pipe && !reaches_out && !code.contains(['@', '\\']) && !redirects(&code)
}

/// The regex that a line must match for the program's one rule to print anything of it, as in `/^PORT=/ { print $2 }`.
pub fn selection(program: &str) -> Option<&str> {
    let inside = program.trim_start().strip_prefix('/')?;
    let rest = after_regex(inside, '/')?;
    let code = without_literals(rest)?;
    let action = code.trim().strip_prefix('{').and_then(|it| it.strip_suffix('}'));
    let is_one_rule =
        code.trim().is_empty() || action.is_some_and(|it| !it.contains(['{', '}']) && !it.contains("getline"));
    is_one_rule.then(|| &inside[..inside.len() - rest.len() - 1])
}

/// Whether its one rule prints no part of a line but `$1`.
pub fn prints_only_first_field(program: &str) -> bool {
    let code = without_literals(program).unwrap_or_default().replace(' ', "");
    let Some((test, action)) = code.trim_end().strip_suffix('}').and_then(|it| it.split_once('{')) else {
        return false;
    };
    let is_first = |field: &str| field.strip_prefix('1').is_some_and(|rest| !rest.starts_with(char::is_numeric));
    let prints_line = action.split([';', '\n']).any(|statement| statement.ends_with("print"));
    let is_one_rule = !test.contains([';', '\n']) && !action.contains(['{', '}']) && !action.contains("getline");
    is_one_rule && !prints_line && action.split('$').skip(1).all(is_first)
}

/// Whether a `>` follows `print` outside its brackets, or a `<` follows `getline`.
fn redirects(code: &str) -> bool {
    let (mut in_print, mut in_getline, mut depth) = (false, false, 0);
    let mut last_sign = ' ';
    for (at, sign) in code.char_indices() {
        let begins = |keyword: &str| code.get(at..).is_some_and(|rest| rest.starts_with(keyword));
        // A statement goes on after a comma or an operator, even on the next line.
        let goes_on = depth > 0 || matches!(last_sign, ',' | '&' | '|' | '?' | ':');
        match sign {
            'p' if !in_print && begins("print") => (in_print, depth) = (true, 0),
            'g' if begins("getline") => in_getline = true,
            '(' => depth += 1,
            ')' => depth -= 1,
            '>' if in_print && depth <= 0 => return true,
            '<' if in_getline => return true,
            ';' | '}' => (in_print, in_getline) = (false, false),
            '\n' if !goes_on => in_print = false,
            _ => {}
        }
        if !sign.is_whitespace() {
            last_sign = sign;
        }
    }
    false
}

/// The program without comments, and with its strings and regexes emptied. `None` if that is in doubt.
fn without_literals(program: &str) -> Option<String> {
    let (mut code, mut rest) = (String::new(), program);
    while let Some(at) = rest.find(['"', '/', '#']) {
        let (plain, marked) = rest.split_at(at);
        let (mark, inside) = marked.split_at(1);
        code.push_str(plain);
        let before = code.trim_end_matches([' ', '\t']);
        let word_before = before.rsplit(|c| !is_in_name(c)).next().unwrap_or_default();
        let follows_value = before.ends_with(|c| is_in_name(c) || matches!(c, ')' | ']' | '"' | '.'));

        if mark == "#" {
            rest = inside.trim_start_matches(|c| c != '\n');
        } else if mark == "\"" {
            rest = after_text(inside, '"')?;
            code.push_str("\"\"");
        } else if follows_value && !BEFORE_A_VALUE.contains(&word_before) {
            // After `if (…)` it would begin a regex, which matters only if a quote or a comment could hide in that.
            let may_be_regex = before.ends_with(')') || word_before == "length";
            let as_regex = inside.split_once('/').map_or("", |(regex, _)| regex);
            if may_be_regex && !as_regex.contains('\n') && as_regex.contains(['"', '#']) {
                return None;
            }
            rest = inside;
            code.push('/');
        } else {
            // Versions of awk differ on `a++ / b`, and on a slash in `[…]`.
            rest = after_text(inside, '/')?;
            if before.ends_with("++") || before.ends_with("--") || after_regex(inside, '/')?.len() != rest.len() {
                return None;
            }
            code.push_str("\"\"");
        }
    }
    Some(code + rest)
}
