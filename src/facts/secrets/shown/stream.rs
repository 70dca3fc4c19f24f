//! Text with secrets in it, on its way from one command to the next.
//!
//! Where the text can be seen, a stream has its real lines, and a filter is tried on them. What cannot be seen is
//! stood in for by one made-up line, so that `cut -d= -f1` can be tried on that as well.
//!
//! For `ssh box cat .env | cut -d= -f1`, the file is on another machine, so the stream has only the [`Guess`]
//! `NAME=q7Zk…`. `cut` leaves `NAME`, in which nothing of the value is left, and so the stream holds no secret any
//! more.

use std::rc::Rc;

use crate::facts::secrets::files::Contents;
use crate::facts::secrets::{Kind, Secret};

/// The value in a made-up line.
const STAND_IN: &str = "q7Zk2Lw9Xc4Vb6Nm1Rt8Ys3Pd5Fg0Hj7Ua2Ei9Oo";
/// A filter that leaves fewer of a secret's characters than this has hidden it.
const TELLING_LENGTH: usize = 9;

#[derive(Clone)]
pub struct Stream {
    pub kind: Kind,
    /// The file, the variable or the command that it comes from.
    pub origin: Rc<str>,
    pub lines: Rc<[Line]>,
    pub guess: Option<Guess>,
    /// No filter has changed it.
    pub is_whole: bool,
    /// The lines have passed a filter that could not be tried, so they may have been left out.
    pub is_doubtful: bool,
    /// That filter may have joined or rewritten them, as `paste -s` does, so a later one is not sure to hide a secret.
    pub is_reshaped: bool,
}

#[derive(Clone)]
pub struct Line {
    pub text: String,
    pub secrets: Vec<Held>,
}

#[derive(Clone)]
pub struct Held {
    /// Empty for a line of a key.
    pub name: String,
    pub value: String,
}

/// The made-up line.
#[derive(Clone)]
pub struct Guess {
    pub text: String,
    pub about: About,
    /// It is taken for a secret. Otherwise it is only a reason not to approve.
    pub is_sure: bool,
}

/// What a made-up line stands for, which decides what a search makes of it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum About {
    /// One value, such as a token.
    Value,
    /// Settings that cannot be seen from here.
    Unseen,
    /// A credentials file that is named outright, and so is guarded whatever its real lines are.
    Named,
    /// A credentials file that a search or a listing comes across.
    Reached,
    /// The variables that the agent's shell has and this process lacks.
    Environment,
}

impl Guess {
    pub fn value(is_sure: bool) -> Guess {
        Guess { text: STAND_IN.to_owned(), about: About::Value, is_sure }
    }

    /// A name, the sign and a value. Where there are real lines, those show whether a filter hides every secret, so the
    /// name is one that any such filter would hide.
    pub fn setting(about: About, sign: &str, is_sure: bool) -> Guess {
        let name = if about == About::Unseen { "NAME" } else { "API_TOKEN_PASSWORD_SECRET_KEY" };
        Guess { text: [name, sign, STAND_IN].concat(), about, is_sure }
    }
}

/// Whether a text still holds a telling part of a secret.
pub fn gives_away(text: &str, value: &str) -> bool {
    let holds = |part: &[u8]| memchr::memmem::find(text.as_bytes(), part).is_some();
    let end = &value.as_bytes()[value.len().saturating_sub(TELLING_LENGTH)..];
    holds(end) || value.as_bytes().windows(TELLING_LENGTH).step_by(3).take(32).any(holds)
}

/// The same for a line that a filter has rewritten, which may have spread a secret out, as `sed 's/./& /g'` does.
fn is_left_in(line: &str, value: &str) -> bool {
    let mut rest = line.bytes();
    gives_away(line, value) || value.len() > 2 * TELLING_LENGTH && value.bytes().all(|byte| rest.any(|it| it == byte))
}

impl Stream {
    pub fn new(kind: Kind, origin: &str, lines: Vec<Line>, guess: Option<Guess>) -> Stream {
        Stream {
            kind,
            origin: origin.into(),
            lines: lines.into(),
            guess,
            is_whole: true,
            is_doubtful: false,
            is_reshaped: false,
        }
    }

    /// One secret whose text is not known.
    pub fn of_value(kind: Kind, origin: &str, is_sure: bool) -> Stream {
        Stream::new(kind, origin, Vec::new(), Some(Guess::value(is_sure)))
    }

    /// Settings that cannot be looked into.
    pub fn unseen(kind: Kind, origin: &str, is_sure: bool) -> Stream {
        Stream::new(kind, origin, Vec::new(), Some(Guess::setting(About::Unseen, "=", is_sure)))
    }

    /// The same secrets as the end of a line that begins with `before`, so that filters can be tried on that line.
    pub fn in_line(&self, before: &str) -> Stream {
        let held = self.secrets(None).into_iter().map(|secret| Held { name: secret.name, value: STAND_IN.to_owned() });
        self.with(vec![Line { text: [before, STAND_IN].concat(), secrets: held.collect() }], None)
    }

    /// The same lines, of which any may be printed and in any order.
    pub fn in_part(self) -> Stream {
        Stream { is_whole: false, ..self }
    }

    /// The same stream after a filter.
    pub fn with(&self, lines: Vec<Line>, guess: Option<Guess>) -> Stream {
        let guess = guess.or_else(|| self.is_reshaped.then(|| Guess::value(false)));
        Stream { lines: lines.into(), guess, is_whole: false, ..self.clone() }
    }

    /// Changes the text of every line, and forgets the secrets that are no longer in it.
    pub fn edited(&self, edit: impl Fn(&str) -> String) -> Stream {
        let mut lines = self.lines.to_vec();
        for line in &mut lines {
            line.text = edit(&line.text);
            line.secrets.retain(|held| is_left_in(&line.text, &held.value));
        }
        let guess = self.guess.clone().map(|guess| Guess { text: edit(&guess.text), ..guess });
        self.with(lines, guess.filter(|guess| is_left_in(&guess.text, STAND_IN)))
    }

    /// The same stream in a form that no later filter can be tried on, as after `base64`.
    pub fn scrambled(&self) -> Stream {
        self.with(Vec::new(), self.may_hold_secret().then(|| Guess::value(self.holds_secret())))
    }

    pub fn holds_secret(&self) -> bool {
        self.guess.as_ref().is_some_and(|guess| guess.is_sure) || !self.is_doubtful && self.held().next().is_some()
    }

    pub fn may_hold_secret(&self) -> bool {
        self.guess.is_some() || self.held().next().is_some()
    }

    fn held(&self) -> impl Iterator<Item = &Held> {
        self.lines.iter().flat_map(|line| &line.secrets)
    }

    /// Whether it is all of a file of settings. A file that holds only a token is one value.
    pub fn is_whole_file(&self) -> bool {
        let is_one_value = self.lines.len() == 1 && self.held().all(|held| held.name.is_empty());
        self.is_whole && !is_one_value && self.guess.as_ref().is_some_and(|guess| guess.about != About::Value)
    }

    pub fn is_from_file(&self) -> bool {
        matches!(self.kind, Kind::File | Kind::Search)
    }

    /// The secrets that it surely holds. Whoever prints a whole file or environment is told of that, and not its parts.
    pub fn secrets(&self, command: Option<usize>) -> Vec<Secret> {
        let file = self.is_from_file().then(|| self.origin.to_string());
        let secret = |name: &str| Secret { kind: self.kind, name: name.to_owned(), file: file.clone(), command };
        let held = self.held().filter(|_| !self.is_doubtful);
        let parts =
            Vec::from_iter(held.map(|held| secret(if held.name.is_empty() { &self.origin } else { &held.name })));
        let is_sure = self.guess.as_ref().is_some_and(|guess| guess.is_sure);
        if is_sure && (self.is_whole || parts.is_empty()) { vec![secret(&self.origin)] } else { parts }
    }
}

/// A file's lines, each with the secrets or parts of them that it holds.
pub fn lines_of(contents: &Contents) -> Vec<Line> {
    let line = |text: &str| Line { text: text.trim_end_matches('\r').to_owned(), secrets: Vec::new() };
    let mut lines: Vec<Line> = contents.text.lines().map(line).collect();
    let breaks: Vec<usize> = memchr::memchr_iter(b'\n', contents.text.as_bytes()).collect();
    for (span, value) in contents.values() {
        let first = breaks.partition_point(|at| *at < span.range.start);
        for (line, part) in lines.iter_mut().skip(first).zip(value.split('\n').map(str::trim)) {
            line.secrets.extend((!part.is_empty()).then(|| Held { name: span.name.clone(), value: part.to_owned() }));
        }
    }
    lines
}
