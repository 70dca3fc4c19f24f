//! The rows of a transcript, read as a stream. Only the fields in use are decoded; tool output is skipped.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::{Deserializer, IgnoredAny, SeqAccess, Visitor};
use serde_json::Value;
use serde_json::value::RawValue;

use super::payload;
use crate::event::Object;

#[derive(Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Row<'a> {
    #[serde(rename = "type", borrow)]
    pub kind: Cow<'a, str>,
    #[serde(borrow)]
    pub message: Option<Message<'a>>,
    #[serde(borrow)]
    pub attachment: Option<Attachment<'a>>,
    #[serde(borrow)]
    pub cwd: Cow<'a, str>,
    #[serde(borrow)]
    pub timestamp: Cow<'a, str>,
    pub uuid: Option<&'a str>,
    pub git_branch: Option<String>,
    pub permission_mode: Option<&'a str>,
    pub is_sidechain: bool,
    pub is_meta: bool,
    is_compact_summary: bool,
    #[serde(borrow)]
    content: Option<&'a RawValue>,
    tool_denial_kind: Option<IgnoredAny>,
    permission_decision: Option<Permission>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
struct Permission {
    decision: String,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Message<'a> {
    #[serde(borrow, deserialize_with = "blocks")]
    pub content: Vec<Block<'a>>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Block<'a> {
    #[serde(rename = "type")]
    pub kind: &'a str,
    #[serde(alias = "tool_use_id")]
    pub id: &'a str,
    pub name: &'a str,
    #[serde(borrow)]
    pub input: Option<&'a RawValue>,
    #[serde(borrow)]
    pub text: Cow<'a, str>,
    #[serde(borrow)]
    content: Option<&'a RawValue>,
    is_error: Option<bool>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Attachment<'a> {
    #[serde(rename = "type")]
    pub kind: &'a str,
    #[serde(rename = "toolUseID")]
    pub tool_use_id: &'a str,
    pub hook_event: &'a str,
    pub command: Option<String>,
    #[serde(borrow)]
    stdout: Option<&'a RawValue>,
    #[serde(borrow)]
    content: Option<&'a RawValue>,
}

/// A message's content is a list of blocks, or a string that stands for one block of text.
fn blocks<'de: 'a, 'a, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Block<'a>>, D::Error> {
    struct Content;
    impl<'de> Visitor<'de> for Content {
        type Value = Vec<Block<'de>>;

        fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
            f.write_str("text or a list of blocks")
        }

        fn visit_str<E>(self, text: &str) -> Result<Self::Value, E> {
            Ok(vec![Block { kind: "text", text: text.to_owned().into(), ..Block::default() }])
        }

        fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Self::Value, A::Error> {
            Vec::deserialize(serde::de::value::SeqAccessDeserializer::new(list))
        }
    }
    deserializer.deserialize_any(Content)
}

/// Decodes a part that was skipped at first.
pub fn decode<T: serde::de::DeserializeOwned>(raw: &RawValue) -> Option<T> {
    serde_json::from_str(raw.get()).or_else(|_| serde_json::from_str(&payload::mend_surrogates(raw.get()))).ok()
}

/// A string, or the strings and text blocks of a list.
fn text_of(raw: Option<&RawValue>) -> String {
    match raw.and_then(decode) {
        Some(Value::String(text)) => text,
        Some(Value::Array(items)) => {
            items.iter().filter_map(|item| item.as_str().or(item["text"].as_str())).collect::<Vec<_>>().join("\n\n")
        }
        _ => String::new(),
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Outcome {
    Succeeded,
    Failed,
    /// It never ran.
    Refused,
}

impl<'a> Row<'a> {
    /// Gives `visit` the row on a line. `None` if the line is damaged.
    pub fn read<T>(line: &[u8], visit: impl FnOnce(&Row<'_>) -> T) -> Option<T> {
        match serde_json::from_slice(line) {
            Ok(row) => Some(visit(&row)),
            Err(_) => match serde_json::from_str(&payload::mend_surrogates(
                String::from_utf8_lossy(line).trim_start_matches('\u{FEFF}'),
            )) {
                Ok(row) => Some(visit(&row)),
                // Rows of kinds that are not known here may use the same keys for other things.
                Err(error) => {
                    (error.is_data() && serde_json::from_slice::<Object>(line).is_ok()).then(|| visit(&Row::default()))
                }
            },
        }
    }

    pub fn blocks(&self, kind: &str) -> impl Iterator<Item = &Block<'a>> {
        let content = self
            .message
            .iter()
            .filter(|_| matches!(&*self.kind, "user" | "assistant"))
            .flat_map(|message| &message.content);
        content.filter(move |block| block.kind == kind)
    }

    pub fn text(&self) -> String {
        self.blocks("text").map(|block| &*block.text).collect::<Vec<_>>().join("\n")
    }

    /// The text of a `system` row.
    pub fn notice(&self) -> String {
        text_of(self.content)
    }

    /// Whether the client records how a call was decided.
    pub fn is_from_new_client(&self) -> bool {
        self.permission_decision.is_some()
    }

    /// The prompt, if this row is one that the user typed.
    pub fn prompt(&self) -> Option<String> {
        let typed = self.kind == "user" && !self.is_meta && !self.is_sidechain && !self.is_compact_summary;
        let text = (typed && self.blocks("tool_result").next().is_none()).then(|| self.text())?;
        let tagged = |tag: &str| Some(text.split_once(&format!("<{tag}>"))?.1.split_once(&format!("</{tag}>"))?.0);
        if let Some(name) = tagged("command-name").filter(|_| text.starts_with("<command-")) {
            return Some(format!("{name} {}", tagged("command-args").unwrap_or_default()).trim_end().to_owned());
        }
        let by_client =
            ["<local-command-", "<bash-", "[Request interrupted"].iter().any(|start| text.starts_with(start));
        (!text.is_empty() && !by_client && payload::is_typed(&text)).then_some(text)
    }

    pub fn outcome(&self, result: &Block<'_>) -> Outcome {
        // Older clients record no decision, and only the text tells a refusal from a failure.
        const REFUSALS: [&str; 7] = [
            "PreToolUse:",
            "Hook PreToolUse:",
            "**[",
            "The user doesn't want",
            "<tool_use_error>",
            "Permission to use",
            "Claude requested permission",
        ];
        let said = result.content.map_or("", |content| content.get().trim_start_matches('"'));
        let rejected = self.permission_decision.as_ref().is_some_and(|permission| permission.decision == "reject");
        match result.is_error {
            Some(true)
                if rejected
                    || self.tool_denial_kind.is_some()
                    || REFUSALS.iter().any(|start| said.starts_with(start)) =>
            {
                Outcome::Refused
            }
            Some(true) => Outcome::Failed,
            _ => Outcome::Succeeded,
        }
    }
}

impl Block<'_> {
    pub fn result_text(&self) -> String {
        text_of(self.content)
    }
}

impl Attachment<'_> {
    /// What a hook printed.
    pub fn reply(&self) -> Option<Value> {
        serde_json::from_str(&text_of(self.stdout)).ok()
    }

    pub fn text(&self) -> String {
        text_of(self.content)
    }
}

/// A file's lines, one at a time. A line past the limit on payloads is cut short, and so counts as damaged.
pub struct Lines {
    reader: BufReader<File>,
    /// How many more bytes a line may begin in.
    left: u64,
    pub line: Vec<u8>,
}

impl Lines {
    pub fn open(path: &Path) -> io::Result<Lines> {
        if !path.metadata()?.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        Ok(Lines { reader: BufReader::with_capacity(1 << 16, File::open(path)?), left: u64::MAX, line: Vec::new() })
    }

    /// Only the lines that begin within these bytes.
    pub fn within(mut self, bytes: Range<u64>) -> io::Result<Lines> {
        let mut at = bytes.start;
        if at > 0 {
            at = self.reader.seek(SeekFrom::Start(at - 1))?;
            at += self.reader.by_ref().take(bytes.end - at).skip_until(b'\n')? as u64;
        }
        Ok(Lines { left: bytes.end.saturating_sub(at), ..self })
    }

    /// Moves to the next line that is not blank; `false` at the end of the file.
    pub fn advance(&mut self) -> io::Result<bool> {
        while self.left > 0 {
            self.line.clear();
            let mut len = self.reader.by_ref().take(payload::MAX_PAYLOAD as u64).read_until(b'\n', &mut self.line)?;
            if len == payload::MAX_PAYLOAD && !self.line.ends_with(b"\n") {
                len += self.reader.skip_until(b'\n')?;
            }
            self.left = if len == 0 { 0 } else { self.left.saturating_sub(len as u64) };
            if !self.line.trim_ascii().is_empty() {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// The transcripts of a session's subagents.
pub fn subagents(session: &Path) -> Vec<PathBuf> {
    let files =
        walkdir::WalkDir::new(session.with_extension("").join("subagents")).sort_by_file_name().into_iter().flatten();
    files.map(walkdir::DirEntry::into_path).filter(|path| is_transcript(path)).collect()
}

pub fn is_transcript(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "jsonl")
}

/// The kind of subagent that wrote a transcript.
pub fn agent_type(transcript: &Path) -> String {
    let about = std::fs::read(transcript.with_extension("meta.json"))
        .ok()
        .and_then(|bytes| serde_json::from_slice::<Value>(&bytes).ok());
    about.as_ref().and_then(|about| about["agentType"].as_str()).unwrap_or("general-purpose").to_owned()
}

#[cfg(test)]
mod tests {
    #[test]
    fn parts_of_any_size_give_each_line_once() {
        let (file, text) = (tempfile::NamedTempFile::new().unwrap(), "a\n\nbcdefgh\r\nij\nk");
        std::fs::write(&file, text).unwrap();
        for size in 1..=text.len() {
            let mut found = Vec::new();
            for start in (0..text.len() as u64).step_by(size) {
                let mut lines = super::Lines::open(file.path()).unwrap().within(start..start + size as u64).unwrap();
                while lines.advance().unwrap() {
                    found.push(String::from_utf8_lossy(lines.line.trim_ascii()).into_owned());
                }
            }
            assert_eq!(found, ["a", "bcdefgh", "ij", "k"], "parts of {size}");
        }
    }
}
