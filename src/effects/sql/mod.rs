//! SQL in a plain form, so that a short pattern can tell what a statement does.
//!
//! `WITH x AS (SELECT 1) DELETE FROM Users /* all */ WHERE 1 = 1` becomes `delete from users`. A full parser
//! would refuse most of what agents send, which mixes dialects, client commands and shell variables.

mod tokens;

use tokens::Token;

/// How often a statement may hold further statements as text.
const MAX_DEPTH: usize = 4;

#[derive(Default)]
pub struct Client {
    pub is_mysql: bool,
    /// The strings that it selects are run in turn, as when one client writes the statements for another.
    pub runs_result: bool,
}

/// The statements of texts that one client runs in turn.
pub fn statements(texts: impl IntoIterator<Item = impl AsRef<str>>, client: Client) -> Vec<String> {
    let mut statements = Statements { is_mysql: client.is_mysql, ..Statements::default() };
    for sql in texts {
        statements.add_text(sql.as_ref(), client.runs_result || sql.as_ref().contains("\\gexec"), 0);
    }
    statements.list
}

#[derive(Default)]
struct Statements {
    list: Vec<String>,
    is_mysql: bool,
    /// Where in `list` the open transaction began.
    transaction: Option<usize>,
    /// The temporary tables that earlier statements have made, and not dropped.
    temporary: Vec<String>,
}

impl Statements {
    fn add_text(&mut self, sql: &str, runs_result: bool, depth: usize) {
        if depth <= MAX_DEPTH {
            for statement in tokens::split(sql, self.is_mysql).split(|token| *token == Token::Sign(';')) {
                self.add_statement(statement, runs_result, depth);
            }
        }
    }

    fn add_statement(&mut self, whole: &[Token], runs_result: bool, depth: usize) {
        let statement = without_prefix(whole);
        let Some(verb) = statement.first().map(Token::word) else { return };
        let runs_strings = matches!(verb, "execute" | "exec") || runs_result && verb == "select";
        for token in whole.iter().filter(|_| !matches!(verb, "create" | "explain" | "prepare")) {
            match token {
                Token::Body(body) if verb == "do" => self.add_text(body, false, depth + 1),
                // The name usually follows in another string.
                Token::Text(text) if runs_strings => self.add_text(&format!("{text} name"), false, depth + 1),
                Token::Group(inner) if runs_strings || matches!(first_word(inner), "delete" | "update") => {
                    let execute = runs_strings.then(|| Token::Word("execute".to_owned()));
                    let inner: Vec<Token> = execute.into_iter().chain(inner.iter().cloned()).collect();
                    self.add_statement(&inner, false, depth);
                }
                _ => {}
            }
        }
        match verb {
            "begin" | "start" if depth == 0 => self.transaction = Some(self.list.len()),
            "commit" | "end" => self.transaction = None,
            "rollback" if statement.iter().all(|token| token.word() != "to") => {
                // Not every database can roll back a `drop`, so only changes to rows are taken out.
                let mut undone = self.list.split_off(self.transaction.take().unwrap_or(self.list.len()));
                undone.retain(|text| !["delete ", "update ", "insert "].iter().any(|verb| text.starts_with(verb)));
                self.list.append(&mut undone);
            }
            _ => {}
        }
        let text = plain(&without_idle_where(statement));
        if !self.clears_temporary_table(&text) {
            self.list.push(text);
        }
    }

    /// A temporary table hides any other of its name, so emptying or dropping it touches no stored data.
    fn clears_temporary_table(&mut self, statement: &str) -> bool {
        let words: Vec<&str> = statement.split(' ').collect();
        match words[..] {
            ["create", "temp" | "temporary", "table", name, ..] if !statement.contains(" on commit drop") => {
                self.temporary.push(name.to_owned());
                false
            }
            ["drop", "table", name] | ["drop", "table", "if", "exists", name] => {
                let position = self.temporary.iter().position(|known| known == name);
                position.map(|at| self.temporary.remove(at)).is_some()
            }
            ["truncate", name] | ["truncate", "table", name] | ["delete", "from", name] => {
                self.temporary.iter().any(|known| known == name)
            }
            // After a rollback or a rename, for example, the name may be the stored table's again.
            ["select" | "insert" | "create" | "copy" | "with", ..] => false,
            _ => {
                self.temporary.clear();
                false
            }
        }
    }
}

fn first_word(tokens: &[Token]) -> &str {
    tokens.first().map_or("", Token::word)
}

/// The statement proper, after `with …`, `explain analyze`, or `begin`, `if …` and `loop` in a procedure.
fn without_prefix(statement: &[Token]) -> &[Token] {
    const VERBS: [&str; 10] =
        ["select", "insert", "update", "delete", "merge", "drop", "truncate", "alter", "execute", "exec"];
    let from = |words: &[&str]| statement.iter().position(|it| words.contains(&it.word())).map(|at| &statement[at..]);
    let is_analyze = |token| plain(std::slice::from_ref(token)).contains("analyze");
    let proper = match first_word(statement) {
        "begin" if first_word(&statement[1..]) == "for" => Some(without_prefix(&statement[1..])),
        "for" => from(&["loop"]).map(without_prefix),
        "with" | "begin" | "if" | "else" | "while" | "loop" => from(&VERBS),
        "explain" if statement.iter().take(2).any(is_analyze) => from(&VERBS),
        _ => None,
    };
    proper.unwrap_or(statement)
}

/// Takes out a `where` that holds for every row, such as `where 1 = 1`.
fn without_idle_where(statement: &[Token]) -> Vec<Token> {
    let Some(start) = statement.iter().position(|token| token.word() == "where") else { return statement.to_vec() };
    let ends = |token: &Token| matches!(token.word(), "returning" | "order" | "limit" | "group");
    let end = statement[start..].iter().position(ends).map_or(statement.len(), |length| start + length);
    let kept = if always_holds(&statement[start + 1..end]) { start } else { end };
    [&statement[..kept], &statement[end..]].concat()
}

fn always_holds(condition: &[Token]) -> bool {
    let test_holds = |test: &[Token]| match test {
        [Token::Group(inner)] => always_holds(inner),
        [left, Token::Sign('='), right] => left == right,
        [_, like, Token::Text(pattern)] if like.word() == "like" => pattern == "%",
        [left, Token::Sign('>'), right] if left.word() != "id" => {
            matches!((left.word().parse::<u64>(), right.word().parse::<u64>()), (Ok(left), Ok(right)) if left > right)
        }
        _ => matches!(plain(test).as_str(), "true" | "1" | "id is not null" | "id > 0" | "id > = 0"),
    };
    let mut choices = condition.split(|token| token.word() == "or");
    choices.any(|choice| choice.split(|token| token.word() == "and").all(test_holds))
}

/// Single-spaced, with each string as `''` and each subquery as `()`.
fn plain(tokens: &[Token]) -> String {
    let mut text = String::new();
    for token in tokens {
        if !text.is_empty() && !text.ends_with('.') && !matches!(token, Token::Sign('.' | ',')) {
            text.push(' ');
        }
        match token {
            Token::Word(word) => text.push_str(word),
            Token::Text(_) | Token::Body(_) => text.push_str("''"),
            Token::Sign(sign) => text.push(*sign),
            Token::Group(inner) => match first_word(inner) {
                "select" | "with" | "delete" | "update" => text.push_str("()"),
                _ => text.extend(["(", &plain(inner), ")"]),
            },
        }
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(sql: &str) -> Vec<String> {
        statements([sql], Client::default())
    }

    #[test]
    fn a_statement_is_brought_into_its_plain_form() {
        assert_eq!(read("WITH x AS (SELECT 1) DELETE FROM Users -- all\nWHERE (1 = 1)"), ["delete from users"]);
        assert_eq!(
            read("UPDATE a.\"B c\" SET n = 'x; drop table y' WHERE id IN (SELECT 1)"),
            ["update a.\"b_c\" set n = '' where id in ()"]
        );
    }

    #[test]
    fn what_is_rolled_back_does_not_count() {
        assert_eq!(read("begin; delete from a; drop table b; rollback"), ["begin", "drop table b", "rollback"]);
    }

    #[test]
    fn brackets_and_quotes_that_never_close_hide_no_earlier_statement() {
        assert_eq!(read("select ((1; drop table a; select '")[1], "drop table a");
        assert_eq!(read(&"(".repeat(100_000)).len(), 1);
    }
}
