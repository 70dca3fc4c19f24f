//! The operators of `${name…}` whose result can be worked out: a default, and cutting or replacing plain text.

use super::variables::Meaning;

/// What `${name<operation>}` stands for, given what `name` does.
pub fn apply(variable: &Meaning, operation: &str) -> Meaning {
    let is_plain = !operation.contains(['$', '`', '\\', '\'', '"', '~']);
    let after_colon = operation.strip_prefix(':').unwrap_or(operation);
    let is_set = variable.complete && !variable.values.iter().any(String::is_empty);
    match after_colon.chars().next() {
        Some('?') => variable.clone(),
        Some('-' | '=') if is_set => variable.clone(),
        Some('-' | '=') => {
            let mut either = variable.or_any_other();
            if is_plain {
                either.or(&Meaning::of(&after_colon[1..]));
            }
            either
        }
        // `${TOKEN:+set}` shows only whether there is a value.
        Some('+') => Meaning::default(),
        _ if takes_few_characters(operation) => Meaning::default(),
        _ => {
            let edited: Option<Vec<String>> = variable.values.iter().map(|value| edit(value, operation)).collect();
            // What is cut from a glob is not what is cut from its matches, unless it is a fixed ending.
            let fits_globs = operation.starts_with('%') && !operation.contains('*');
            match edited.filter(|_| is_plain && (fits_globs || !variable.glob)) {
                Some(values) => Meaning { values, only_sources: false, ..variable.clone() },
                None => variable.made_unknown(),
            }
        }
    }
}

/// Whether it takes only a few characters, as `${KEY:0:4}` and `${KEY: -4}` do to tell one key from another.
fn takes_few_characters(operation: &str) -> bool {
    let count = [":0:", "::", ": -"].iter().find_map(|form| operation.strip_prefix(form));
    count.is_some_and(crate::shell::shows_little)
}

fn edit(value: &str, operation: &str) -> Option<String> {
    let sign = operation.chars().next()?;
    let rest = &operation[sign.len_utf8()..];
    let doubled = rest.starts_with(sign);
    let pattern = if doubled { &rest[sign.len_utf8()..] } else { rest };
    let is_literal = |text: &str| !text.is_empty() && !text.contains(['*', '?', '[', '(']);
    let kept = match sign {
        '%' if is_literal(pattern) => value.strip_suffix(pattern),
        '#' if is_literal(pattern) => value.strip_prefix(pattern),
        '%' => {
            let mark = pattern.strip_suffix('*').filter(|mark| is_literal(mark))?;
            let parts = if doubled { value.split_once(mark) } else { value.rsplit_once(mark) };
            parts.map(|(before, _)| before)
        }
        '#' => {
            let mark = pattern.strip_prefix('*').filter(|mark| is_literal(mark))?;
            let parts = if doubled { value.rsplit_once(mark) } else { value.split_once(mark) };
            parts.map(|(_, after)| after)
        }
        '/' => {
            let (old, new) = pattern.split_once('/').unwrap_or((pattern, ""));
            // A longer text in many places could make the value grow without bound.
            let is_simple = is_literal(old) && !old.starts_with(['#', '%']) && new.len() <= 64 && !new.contains('&');
            return is_simple
                .then(|| value.replacen(old, new, if doubled { 64 } else { 1 }))
                .filter(|_| value.matches(old).nth(64).is_none());
        }
        _ => return None,
    };
    Some(kept.unwrap_or(value).to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn plain_operators_are_worked_out() {
        let path = Meaning::of("src/api.test.ts");
        let result = |operation| apply(&path, operation).single().map(str::to_owned);
        for (operation, value) in [
            ("%.ts", "src/api.test"),
            ("%%.*", "src/api"),
            ("%/*", "src"),
            ("##*/", "api.test.ts"),
            ("#src/", "api.test.ts"),
            ("/src/lib", "lib/api.test.ts"),
            ("//./_", "src/api_test_ts"),
            (":-other", "src/api.test.ts"),
        ] {
            assert_eq!(result(operation).as_deref(), Some(value), "{operation}");
        }
        assert_eq!(result(":1:2"), None);
        assert_eq!(result("%$ending"), None);
    }
}
