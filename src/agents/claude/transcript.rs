//! The rows of Claude Code's transcript. Only the keys in use are decoded.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use memchr::memmem::Finder;
use serde::Deserialize;
use serde::de::{Deserializer, IgnoredAny, SeqAccess, Visitor};
use serde_json::Value;
use serde_json::value::RawValue;

use super::{CLAUDE, ending_of, is_typed};
use crate::agents::history::{Anchor, Detail, Entry, Lag, Row, Said, Transcripts, Way};
use crate::agents::json::{self, Part, decode, text, text_of};
use crate::agents::reply::{NEEDS_A_PERSON, REWRITTEN};
use crate::rules::Action;
use crate::world::event::{Phase, Tool};
use crate::world::past::Ending;

pub const FORMAT: Transcripts = Transcripts {
    folder: Some("projects"),
    lag: Lag::Results,
    row_marks: &["\"user\"", "\"assistant\"", "updatedInput", "\"call-started\""],
    row,
    unchecked: &[
        Way { source: "the changes to a file", mark: "\"edited_text_file\"", part: "/attachment/snippet" },
        // It is mentioned with `@`, or is read again after compaction.
        Way { source: "a file", mark: "\"attachment\":{\"type\":\"file\"", part: "/attachment/content" },
        Way { source: "a skill", mark: "\"isMeta\":true", part: "/message/content" },
        Way { source: "the output of your `!` command", mark: "\"content\":\"<bash-stdout>", part: "/message/content" },
    ],
    subagents,
    subagent_type,
    ..Transcripts::NONE
};

/// How the result of a call that never ran begins. Older clients record no decision, so only this tells.
const REFUSALS: [&str; 7] = [
    "PreToolUse:",
    "Hook PreToolUse:",
    "**[",
    "The user doesn't want",
    "<tool_use_error>",
    "Permission to use",
    "Claude requested permission",
];

/// A response without any of these is a plain success, which spares decoding it.
static UNUSUAL_ENDINGS: LazyLock<[Finder<'static>; 4]> = LazyLock::new(|| {
    ["backgroundTaskId", "returnCodeInterpretation", "\"interrupted\":true", "\"update\""].map(Finder::new)
});

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct Line<'a> {
    #[serde(rename = "type")]
    kind: &'a str,
    subtype: &'a str,
    message: Option<Message<'a>>,
    attachment: Option<Attachment<'a>>,
    cwd: String,
    timestamp: String,
    uuid: Option<String>,
    #[serde(deserialize_with = "present")]
    parent_uuid: Option<Option<&'a str>>,
    git_branch: Option<String>,
    permission_mode: Option<String>,
    is_sidechain: bool,
    is_meta: bool,
    is_compact_summary: bool,
    content: Part<'a>,
    tool_use_result: Part<'a>,
    tool_denial_kind: Option<IgnoredAny>,
    permission_decision: Value,
    /// These three are in a `call-started` row, which the client writes at once and the others late.
    tool_use_id: &'a str,
    name: &'a str,
    input: Value,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Message<'a> {
    #[serde(borrow, deserialize_with = "blocks")]
    content: Vec<Block<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Block<'a> {
    #[serde(rename = "type")]
    kind: &'a str,
    #[serde(alias = "tool_use_id")]
    id: &'a str,
    name: &'a str,
    input: Value,
    #[serde(borrow)]
    text: Cow<'a, str>,
    content: Part<'a>,
    is_error: Option<bool>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct Attachment<'a> {
    #[serde(rename = "type")]
    kind: &'a str,
    #[serde(rename = "toolUseID")]
    tool_use_id: &'a str,
    hook_event: &'a str,
    /// Such as `PreToolUse:Bash`.
    hook_name: &'a str,
    command: Option<String>,
    stdout: Part<'a>,
    content: Part<'a>,
}

/// Tells a key that is null from one that is absent.
fn present<'de, T: Deserialize<'de>, D: Deserializer<'de>>(deserializer: D) -> Result<Option<T>, D::Error> {
    T::deserialize(deserializer).map(Some)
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

fn tool(name: &str, input: Value) -> Tool {
    (CLAUDE.tool)(name, json::object(input))
}

/// The client puts its reminders, and what is open in the editor, into blocks of the user's own message.
fn is_added(block: &str) -> bool {
    let block = block.trim();
    block.starts_with("<system-reminder>") && block.ends_with("</system-reminder>")
        || block.starts_with("<ide_") && block.ends_with('>')
}

/// What the user typed, if they did. A slash command is stored in tags.
fn typed(text: &str) -> Option<String> {
    let tagged = |tag: &str| Some(text.split_once(&format!("<{tag}>"))?.1.split_once(&format!("</{tag}>"))?.0);
    if let Some(name) = tagged("command-name").filter(|_| text.starts_with("<command-")) {
        return Some(format!("{name} {}", tagged("command-args").unwrap_or_default()).trim_end().to_owned());
    }
    let by_client = ["<local-command-", "<bash-", "[Request interrupted"].iter().any(|start| text.starts_with(start));
    (!text.is_empty() && !by_client && is_typed(text)).then(|| text.to_owned())
}

impl Attachment<'_> {
    /// What a hook printed.
    fn reply(&self) -> Value {
        serde_json::from_str(&text_of(self.stdout)).unwrap_or_default()
    }

    /// A transcript keeps a call as the model made it. What ran instead is in the hook's reply.
    fn rewrite(&self) -> Option<Entry> {
        if self.kind != "hook_success" || !self.stdout?.get().contains("updatedInput") {
            return None;
        }
        let name = self.hook_name.strip_prefix("PreToolUse:").unwrap_or("Bash");
        let input = self.reply()["hookSpecificOutput"]["updatedInput"].as_object()?.clone();
        Some(Entry::Rewritten { id: self.tool_use_id.to_owned(), tool: (CLAUDE.tool)(name, input) })
    }

    /// What steerhook said in a hook's reply, or in one of the client's copies of a part of it.
    fn said(&self) -> Vec<Said> {
        let Some((_, trigger)) = CLAUDE.hook(self.hook_event) else { return Vec::new() };
        let (phase, content) = (trigger.phase(), text_of(self.content));
        let call = if matches!(phase, Phase::Call | Phase::Output) { self.tool_use_id } else { "" };
        let reply = self.reply();
        let specific = &reply["hookSpecificOutput"];
        let context = text(&specific["additionalContext"]);
        let of_content = if self.kind == "hook_system_message" { Action::Warn } else { Action::Allow };
        let of_reason = if specific["permissionDecision"] == "ask" { Action::Ask } else { Action::Block };
        let texts = [
            (content.as_str(), of_content),
            (context, if specific["updatedToolOutput"].is_null() { Action::Allow } else { Action::Rewrite }),
            (context.split_once(REWRITTEN).map_or("", |(rewrites, _)| rewrites), Action::Rewrite),
            (text(&reply["systemMessage"]), Action::Warn),
            (text(&reply["reason"]), Action::Block),
            (text(&specific["permissionDecisionReason"]), of_reason),
        ];
        let is_hookify =
            self.command.as_ref().is_some_and(|command| command.contains(".py") && !command.contains("steerhook"));
        let all = texts.into_iter().flat_map(|(text, action)| Said::all_in(text, phase, call, action));
        all.map(|said| Said { is_hookify, ..said }).collect()
    }
}

impl<'a> Line<'a> {
    fn blocks(&self, kind: &str) -> impl Iterator<Item = &Block<'a>> {
        self.message.iter().flat_map(|message| &message.content).filter(move |block| block.kind == kind)
    }

    fn text(&self) -> String {
        self.blocks("text").map(|block| &*block.text).collect::<Vec<_>>().join("\n")
    }

    /// Whether the call never ran.
    fn is_refused(&self, result: &Block<'_>) -> bool {
        let says_so = |text: String| REFUSALS.iter().any(|start| text.starts_with(start));
        let is_noted = self.permission_decision["decision"] == "reject" || self.tool_denial_kind.is_some();
        result.is_error == Some(true) && (is_noted || says_so(text_of(result.content)))
    }

    fn ending(&self, result: &Block<'_>) -> Option<Ending> {
        if result.is_error == Some(true) {
            return (!self.is_refused(result)).then_some(Ending::Failed);
        }
        let is_unusual = |raw: &&RawValue| UNUSUAL_ENDINGS.iter().any(|mark| mark.find(raw.get().as_bytes()).is_some());
        // The response may hold a whole file, which is skipped.
        let keys = self.tool_use_result.filter(is_unusual).and_then(|raw| serde_json::from_str(raw.get()).ok());
        let keys: BTreeMap<String, &RawValue> = keys.unwrap_or_default();
        Some(ending_of(|key| decode(keys.get(key).copied())))
    }

    fn of_user(&self, detail: Detail, row: &mut Row) {
        row.is_conversation = true;
        for result in self.blocks("tool_result") {
            let ending = self.ending(result);
            let output = if detail.outputs { text_of(result.content) } else { String::new() };
            row.is_conversation &= ending.is_some();
            row.entries.push(Entry::Result { id: result.id.to_owned(), ending, output });
        }
        if !row.entries.is_empty() {
            return;
        }
        let text = self.text();
        if self.is_meta && text.lines().next().is_some_and(|first| first.contains(" hook ")) {
            row.is_conversation = false;
        }
        let own_words: Vec<&str> =
            self.blocks("text").map(|block| &*block.text).filter(|text| !is_added(text)).collect();
        match typed(&own_words.join("\n")).filter(|_| !self.is_meta && !self.is_sidechain && !self.is_compact_summary) {
            // `/rewind` leaves the abandoned rows in the file. The next prompt names an earlier row as its parent.
            Some(prompt) => {
                let anchor = |parent: Option<&str>| Anchor { key: "uuid", value: parent.map(str::to_owned), nth: 1 };
                row.entries.extend(self.parent_uuid.filter(|_| self.uuid.is_some()).map(anchor).map(Entry::GoesOnFrom));
                row.entries.push(Entry::Prompt(prompt));
            }
            None => row.entries.push(Entry::Resumed(self.is_meta && text.starts_with("Stop hook"))),
        }
    }

    fn of_assistant(&mut self, row: &mut Row) {
        row.is_conversation = true;
        if self.blocks("text").next().is_some() {
            row.entries.push(Entry::Words(self.text()));
        }
        let blocks = self.message.iter_mut().flat_map(|message| &mut message.content);
        for call in blocks.filter(|block| block.kind == "tool_use") {
            row.entries.push(Entry::Call { id: call.id.to_owned(), tool: tool(call.name, call.input.take()) });
        }
    }

    /// Reads steerhook's own messages back, by their headings.
    fn add_said(&self, row: &mut Row) {
        row.entries.extend(self.attachment.iter().flat_map(Attachment::said).map(Entry::Said));
        for result in self.blocks("tool_result").filter(|result| self.is_refused(result)) {
            let text = &text_of(result.content);
            // A denial has the client's words before it. A question that nobody could be asked has none.
            let is_bare = text.starts_with("**[");
            if is_bare && (!self.permission_decision.is_null() || text.contains(NEEDS_A_PERSON)) {
                let questions = Said::all_in(text, Phase::Call, result.id, Action::Ask).into_iter();
                row.entries.extend(questions.map(|said| Entry::Said(Said { unanswered: true, ..said })));
            } else if is_bare || text.starts_with("PreToolUse:") {
                row.add_said(text, Phase::Call, result.id, Action::Block);
            }
        }
        if self.is_meta && self.kind == "user" && self.text().starts_with("Stop hook feedback") {
            row.add_said(&self.text(), Phase::Stop, "", Action::Block);
        }
        // A rejected prompt has no row but the one that rejects it.
        if self.kind == "system" && text_of(self.content).starts_with("UserPromptSubmit") {
            row.entries.push(Entry::Rejected);
            row.add_said(&text_of(self.content), Phase::Prompt, "", Action::Block);
        }
    }
}

fn row(bytes: &[u8], detail: Detail) -> serde_json::Result<Row> {
    let mut line: Line<'_> = serde_json::from_slice(bytes)?;
    let mut row = Row::default();
    match line.kind {
        "user" => line.of_user(detail, &mut row),
        "assistant" => line.of_assistant(&mut row),
        "call-started" => {
            let tool = tool(line.name, line.input.take());
            row.entries.push(Entry::Started { id: line.tool_use_id.to_owned(), tool });
        }
        "system" if line.subtype == "compact_boundary" => row.entries.push(Entry::Start("compact")),
        _ => row.entries.extend(line.attachment.as_ref().and_then(Attachment::rewrite)),
    }
    if detail.messages {
        line.add_said(&mut row);
    }
    Ok(Row {
        id: line.uuid.unwrap_or_default(),
        time: line.timestamp,
        cwd: line.cwd,
        branch: line.git_branch,
        permission_mode: line.permission_mode.unwrap_or_default(),
        in_subagent: line.is_sidechain,
        ..row
    })
}

fn subagents(session: &Path) -> Vec<PathBuf> {
    let folder = session.with_extension("").join("subagents");
    let files = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().flatten();
    files.map(walkdir::DirEntry::into_path).filter(|path| path.extension() == Some("jsonl".as_ref())).collect()
}

fn subagent_type(transcript: &Path) -> String {
    let about = std::fs::read(transcript.with_extension("meta.json")).unwrap_or_default();
    json::parse(&about).unwrap_or_default()["agentType"].as_str().unwrap_or("general-purpose").to_owned()
}
