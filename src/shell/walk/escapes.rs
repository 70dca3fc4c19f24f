//! Backslash escapes in the style of C, as `$'…'`, `echo -e` and `printf` read them.

/// The character that the escape at the start of `text` stands for, and the escape's length.
pub fn decode(text: &str) -> Option<(char, usize)> {
    let rest = text.strip_prefix('\\')?;
    let number = |skip: usize, radix: u32, most: usize| {
        let digits = rest[skip..].chars().take(most).take_while(|digit| digit.is_digit(radix)).count();
        let code = u32::from_str_radix(&rest[skip..skip + digits], radix).ok()?;
        Some((char::from_u32(code)?, 1 + skip + digits))
    };
    let simple = match rest.chars().next()? {
        'x' => return number(1, 16, 2),
        'u' => return number(1, 16, 4),
        'U' => return number(1, 16, 8),
        '0'..='7' => return number(0, 8, 3),
        'n' => '\n',
        't' => '\t',
        'r' => '\r',
        'a' => '\x07',
        'b' => '\x08',
        'e' | 'E' => '\x1b',
        'f' => '\x0c',
        'v' => '\x0b',
        same @ ('\\' | '\'' | '"' | '?') => same,
        _ => return None,
    };
    Some((simple, 2))
}
