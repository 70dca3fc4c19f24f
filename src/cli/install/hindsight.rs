//! A quick look at what the rules in force would have stopped in the user's latest sessions.

use std::cmp::Reverse;
use std::rc::Rc;
use std::sync::mpsc::{self, Sender};
use std::time::{Duration, Instant};

use crate::agents;
use crate::agents::history::archive::{self, Selection};
use crate::cli::out::{self, BOLD, count, paint};
use crate::effects::Call;
use crate::engine::verdict::Hit;
use crate::engine::{self, Options};
use crate::facts::secrets;
use crate::load;
use crate::rules::Action;
use crate::session::replay::Replay;

const PATIENCE: Duration = Duration::from_millis(1500);
const SHOWN: usize = 4;

/// The strongest rule that would have stopped a call, and that call in a few words.
type Caught = (Hit, String);

/// Sends what becomes of each call, the newest session first.
fn replay(calls: &Sender<Option<Caught>>) {
    let rules = load::installed(&crate::cli::cwd());
    let folders = agents::ALL.into_iter().filter_map(|agent| agent.transcript_folder());
    let mut sessions: Vec<_> = folders.flat_map(|folder| archive::find(&folder)).collect();
    sessions.sort_by_cached_key(|session| Reverse(session.files[0].metadata().and_then(|it| it.modified()).ok()));
    let judge = |call: &Rc<Call>| {
        let Some(tool) = call.event.tool().filter(|_| call.event.is_before_call()) else { return Default::default() };
        let verdict = engine::judge_call(&rules, call, Options::default());
        let hit = verdict.hits.iter().filter(|hit| hit.action >= Action::Ask).max_by_key(|hit| hit.action);
        let subject =
            || tool.command().map_or(format!("{} {}", tool.name, tool.path().unwrap_or_default()), str::to_owned);
        let _ = calls.send(hit.map(|hit| (hit.clone(), secrets::redact(call, &subject()))));
        verdict
    };
    let replay = Replay { rules: &rules, selection: &Selection::default(), judge: &judge, progress: &|_| () };
    // One that cannot be read is passed over. `steerhook replay` reports it.
    sessions.iter().for_each(|session| drop(replay.session(session)));
}

/// `None` if there are no past calls. A look that takes too long is left behind, and ends with the process.
pub fn of_past_sessions() -> Option<String> {
    let (deadline, (sender, calls)) = (Instant::now() + PATIENCE, mpsc::channel());
    std::thread::Builder::new().stack_size(8 << 20).spawn(move || replay(&sender)).ok()?;
    let next = || calls.recv_timeout(deadline.checked_duration_since(Instant::now())?).ok();
    let seen: Vec<Option<Caught>> = std::iter::from_fn(next).collect();
    let opening = format!("Of {} in your latest sessions,", count(std::num::NonZero::new(seen.len())?, "call"));
    let mut caught: Vec<Caught> = seen.into_iter().flatten().collect();
    if caught.is_empty() {
        return Some(format!("{opening} these rules would have stopped none."));
    }
    let mut text = format!("{opening} judged by today's files, these rules would have stopped {}:\n", caught.len());
    caught.sort_by(|(a, _), (b, _)| (b.action, &a.rule).cmp(&(a.action, &b.rule)));
    caught.dedup_by(|(a, _), (b, _)| a.rule == b.rule);
    for (hit, subject) in caught.iter().take(SHOWN) {
        text += &format!("  {}  {}\n", paint(BOLD, &hit.rule), out::brief(subject, 60));
    }
    Some(text + "`steerhook replay` shows all of it.")
}
