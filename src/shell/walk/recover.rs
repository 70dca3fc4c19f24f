//! Text that the parser rejects. Two of its gaps are bridged; anything else is all code, cut into the pieces
//! that could be commands, so that a stray quote hides nothing from a rule.

use super::printout::Printout;
use super::state::Walk;
use crate::shell::syntax::{self, Error};
use crate::shell::text::Text;

impl Walk<'_> {
    pub fn recover(&mut self, text: &Text, error: Error) -> Printout {
        match error {
            Error::TooDeep => {
                self.give_up();
                return Printout::default();
            }
            // A list means the same to a rule as a chain. Words are read from `text`, so quoted `&&` is kept.
            Error::LongChain => {
                let unchained = text.as_str().replace("&&", "; ").replace("||", "; ");
                if let Ok(script) = syntax::parse(&unchained, self.scope.dialect) {
                    let output = self.parsed(text, &script);
                    self.proved = self.scope.after;
                    return output;
                }
            }
            Error::Syntax => {
                if let Some(output) = close_heredocs(text).and_then(|mended| self.try_script(&mended)) {
                    return output;
                }
            }
        }
        self.line.incomplete = true;
        self.nested(|walk| walk.salvage(text));
        Printout::default()
    }

    fn salvage(&mut self, text: &Text) {
        self.scope.all_code = true;
        let source = text.as_str();
        let separators = source.match_indices([';', '&', '|', '\n', '(', ')', '`']).map(|(at, _)| at);
        for range in text.between(0, separators) {
            let keywords = ["if ", "then ", "elif ", "else ", "while ", "until ", "do ", "{ "];
            let mut rest = source[range.clone()].trim_start();
            while let Some(after) = keywords.iter().find_map(|keyword| rest.strip_prefix(keyword)) {
                rest = after.trim_start();
            }
            let piece = text.slice(range.end - rest.len()..range.end);
            if !rest.is_empty() && self.try_script(&piece).is_none() {
                let marks = rest.match_indices(['\'', '"', '\\', '$', '<', '>', '{', '}']).map(|(at, _)| at);
                let mut unquoted = Text::default();
                piece.between(0, marks).for_each(|part| unquoted.copy(&piece, part));
                self.try_script(&unquoted);
            }
        }
    }

    /// Walks the text if it parses.
    fn try_script(&mut self, text: &Text) -> Option<Printout> {
        let script = syntax::parse(text.as_str(), self.scope.dialect).ok()?;
        Some(self.parsed(text, &script))
    }
}

/// Bash lets the `)` of a substitution follow a heredoc's delimiter on its line. The parser needs a line between.
fn close_heredocs(text: &Text) -> Option<Text> {
    let source = text.as_str();
    let (mut mended, mut copied, mut at) = (Text::default(), 0, 0);
    while let Some(found) = source[at..].find("<<") {
        let rest = source[at + found + 2..].trim_start_matches(['-', ' ', '\'', '"', '\\']);
        let name = rest.split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap_or_default();
        at = source.len() - rest.len();
        let closing = format!("\n{name}");
        let mut ends = rest.match_indices(&closing).map(|(start, _)| start + closing.len());
        let Some(end) = ends.find(|end| rest[*end..].starts_with(['\n', ')'])) else { break };
        at += end;
        if rest[end..].starts_with(')') {
            mended.copy(text, copied..at);
            mended.stand_in("\n", None);
            copied = at;
        }
    }
    mended.copy(text, copied..source.len());
    (copied > 0).then_some(mended)
}
