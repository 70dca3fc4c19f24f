//! Splits SQL into words, strings and signs. Comments are dropped, and a client's own commands end a statement.

use crate::text::cursor::Cursor;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Token {
    /// A keyword, a name or a number, in lower case. A quoted name keeps its quotes.
    Word(String),
    Text(String),
    /// What stands between `$$` and `$$`.
    Body(String),
    Sign(char),
    /// What stands between brackets.
    Group(Vec<Token>),
}

impl Token {
    pub fn word(&self) -> &str {
        if let Token::Word(word) = self { word } else { "" }
    }
}

/// Brackets nested deeper than this are plain signs.
const MAX_DEPTH: usize = 64;

/// MySQL escapes with a backslash, and begins a comment with `#`.
pub fn split(sql: &str, is_mysql: bool) -> Vec<Token> {
    let (mut tokens, mut outer) = (Vec::new(), Vec::new());
    let (mut rest, mut starts_line) = (Cursor(sql), true);
    while let Some(first) = rest.chars().next() {
        let is_in_line = |letter| letter != '\n';
        match first {
            _ if first.is_whitespace() => _ = rest.take_char(),
            _ if rest.starts_with("--") || first == '#' && is_mysql => _ = rest.take_while(is_in_line),
            // MySQL runs what stands in `/*!40000 … */`.
            '/' if rest.eat("/*!") => _ = rest.skip("0123456789"),
            '/' if rest.starts_with("/*") => _ = rest.take(rest.find("*/").map_or(rest.len(), |end| end + 2)),
            '*' if rest.eat("*/") => {}
            // `\c app`, `\g` and `.tables` are for the client.
            '\\' | '.' if (first == '\\' || starts_line) && rest[1..].starts_with(char::is_alphabetic) => {
                rest.take_while(is_in_line);
                tokens.push(Token::Sign(';'));
            }
            '\'' | '"' | '`' => {
                let escapes = is_mysql || tokens.last().is_some_and(|last| last.word() == "e");
                rest.take_char();
                let inside = quoted(&mut rest, first, escapes);
                tokens.push(if first == '\'' { Token::Text(inside) } else { Token::Word(quoted_name(&inside)) });
            }
            '(' if outer.len() < MAX_DEPTH && rest.eat("(") => outer.push(std::mem::take(&mut tokens)),
            // A bracket that was never closed must not hide the next statement.
            ')' | ';' if !outer.is_empty() => {
                rest.eat(")");
                let group = std::mem::replace(&mut tokens, outer.pop().unwrap_or_default());
                tokens.push(Token::Group(group));
            }
            _ if is_in_word(first) => {
                let token = body(&mut rest).unwrap_or_else(|| Token::Word(rest.take_while(is_in_word).to_lowercase()));
                let is_alone = || starts_line && rest.lines().next().is_none_or(|after| after.trim().is_empty());
                tokens.push(if token.word() == "go" && is_alone() { Token::Sign(';') } else { token });
            }
            _ => tokens.extend(rest.take_char().map(Token::Sign)),
        }
        starts_line = first == '\n' || starts_line && first.is_whitespace();
    }
    while let Some(mut around) = outer.pop() {
        around.push(Token::Group(tokens));
        tokens = around;
    }
    tokens
}

fn is_in_word(letter: char) -> bool {
    letter.is_alphanumeric() || matches!(letter, '_' | '$' | '@')
}

fn quoted_name(name: &str) -> String {
    format!("\"{}\"", name.to_lowercase().replace(char::is_whitespace, "_"))
}

/// Takes `$$…$$` or `$tag$…$tag$`, if that comes next.
fn body(rest: &mut Cursor) -> Option<Token> {
    let after_name = rest.strip_prefix('$')?.trim_start_matches(|it: char| it.is_ascii_lowercase() || it == '_');
    let length = rest.len() - after_name.strip_prefix('$')?.len();
    let tag = rest.take(length);
    let inside = rest.take(rest.find(tag).unwrap_or(rest.len()));
    rest.eat(tag);
    Some(Token::Body(inside.to_owned()))
}

/// Takes what follows an opening quote, up to the closing one. A doubled quote is one.
fn quoted(rest: &mut Cursor, quote: char, escapes: bool) -> String {
    let mut inside = String::new();
    while let Some(letter) = rest.take_char() {
        match letter {
            '\\' if escapes => inside.extend(rest.take_char()),
            _ if letter != quote => inside.push(letter),
            _ if rest.starts_with(quote) => inside.extend(rest.take_char()),
            _ => break,
        }
    }
    inside
}
