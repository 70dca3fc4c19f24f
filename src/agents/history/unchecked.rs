//! Finds the text that a client has put before the model with no hook to see it. Only the transcript has that.

use std::collections::BTreeMap;
use std::path::Path;

use memchr::memmem::Finder;
use serde_json::Value;

use super::lines;
use crate::agents::reply::CHANGED_OUTPUT;
use crate::agents::{self, json};
use crate::bounds::MAX_LARGE_FILE;
use crate::world::disk;
use crate::world::event::Event;

/// The texts by their source. The user's hook and a project's each go on from where they stopped.
pub fn since_last_stop(event: &Event, for_project: bool) -> Option<BTreeMap<&'static str, Vec<String>>> {
    let ways = Some(agents::of(event).transcripts.unchecked).filter(|ways| !ways.is_empty())?;
    let path = event.payload.get("agent_transcript_path").and_then(Value::as_str).unwrap_or(&event.transcript_path);
    let saved = disk::state_file("shown", format!("{for_project} {path}"))?;
    let size = Path::new(path).metadata().ok()?.len();
    let read_to = disk::rows::<u64>(&saved).pop().filter(|offset| *offset <= size);
    let mut end = read_to.unwrap_or(0).max(size.saturating_sub(MAX_LARGE_FILE));

    let finders: Vec<Finder<'_>> = ways.iter().map(|way| Finder::new(way.mark)).collect();
    let mut found: BTreeMap<_, Vec<String>> = BTreeMap::new();
    let read = lines::merged(&[(Path::new(path), end)], |_, lines| {
        for (way, _) in ways.iter().zip(&finders).filter(|(_, finder)| finder.find(&lines.line).is_some()) {
            let mut row = json::parse(&lines.line).unwrap_or_default();
            let texts = row.pointer_mut(way.part).map(json::texts_of_blocks).map(json::take_texts);
            // A hook has seen these after all.
            let texts = texts.filter(|texts| !texts.iter().any(|text| text.contains(CHANGED_OUTPUT)));
            found.entry(way.source).or_default().extend(texts.unwrap_or_default());
        }
        end = if lines.line.ends_with(b"\n") { lines.end } else { end };
        Ok(true)
    });
    disk::keep(&saved, end.to_string().as_bytes());
    found.retain(|_, texts| !texts.is_empty());
    read.ok().map(|()| found)
}
