//! The fields that a condition can test, and their values on a call.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::{Call, File, Subject, file_kinds, own_files};
use crate::shell::View;
use crate::text::paths;
use crate::world::event::{Change, DEFAULT_AGENT, Kind};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Field {
    /// Whichever is the main field of the subject.
    Main,
    Command,
    CommandRaw,
    CommandView(View),
    NewText,
    OldText,
    AddedText,
    ResultingText,
    FilePath,
    Change,
    SteerhookFile,
    FileKind,
    Output,
    Source,
    Agent,
    LastPrompt,
    FilesRead,
    ReadOnly,
    Sql,
    InlineCode,
    /// Kinds of things that steerhook has worked out about the call.
    Finding(Finding),
    Prompt,
    LastMessage,
    ToolName,
    Cwd,
    Project,
    Branch,
    PermissionMode,
    AgentType,
    Transcript,
    CommandsRun,
    FilesChanged,
    /// A key of the tool's input.
    Input,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Finding {
    Losses,
    Lost,
    SecretsShown,
    SecretsAtRisk,
    SecretsFound,
}

pub const FIELDS: [(&str, Field); 41] = [
    ("command", Field::Command),
    ("command_raw", Field::CommandRaw),
    ("command_code", Field::CommandView(View::Code)),
    ("command_literal", Field::CommandView(View::Literal)),
    ("command_expanded", Field::CommandView(View::Expanded)),
    ("new_text", Field::NewText),
    ("content", Field::NewText),
    ("old_text", Field::OldText),
    ("added_text", Field::AddedText),
    ("resulting_text", Field::ResultingText),
    ("file_path", Field::FilePath),
    ("change", Field::Change),
    ("steerhook_file", Field::SteerhookFile),
    ("file_kind", Field::FileKind),
    ("output", Field::Output),
    ("source", Field::Source),
    ("user_prompt", Field::Prompt),
    ("prompt", Field::Prompt),
    ("last_message", Field::LastMessage),
    ("last_assistant_message", Field::LastMessage),
    ("reason", Field::LastMessage),
    ("tool_name", Field::ToolName),
    ("cwd", Field::Cwd),
    ("project", Field::Project),
    ("branch", Field::Branch),
    ("permission_mode", Field::PermissionMode),
    ("agent", Field::Agent),
    ("agent_type", Field::AgentType),
    ("transcript", Field::Transcript),
    ("commands_run", Field::CommandsRun),
    ("files_changed", Field::FilesChanged),
    ("files_read", Field::FilesRead),
    ("last_prompt", Field::LastPrompt),
    ("read_only", Field::ReadOnly),
    ("sql_statements", Field::Sql),
    ("inline_code", Field::InlineCode),
    ("losses", Field::Finding(Finding::Losses)),
    ("lost", Field::Finding(Finding::Lost)),
    ("secrets_shown", Field::Finding(Finding::SecretsShown)),
    ("secrets_at_risk", Field::Finding(Finding::SecretsAtRisk)),
    ("secrets_found", Field::Finding(Finding::SecretsFound)),
];

/// The keys of Claude Code's file tools. Rules that use them hold for every agent.
const COMMON_KEYS: [&str; 4] = ["file_path", "content", "old_string", "new_string"];

impl Field {
    pub fn named(name: &str) -> Field {
        FIELDS.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map_or(Field::Input, |(_, field)| *field)
    }

    /// Which field `pattern` reads here. Any other field is itself.
    pub fn on(self, call: &Call, subject: Subject<'_>) -> Field {
        match (self, subject) {
            (Field::Main, Subject::Command) => Field::Command,
            (Field::Main, Subject::File(file)) if file.writes => Field::NewText,
            (Field::Main, Subject::File(_)) => Field::FilePath,
            (Field::Main, Subject::Whole) if call.event.output().is_some() => Field::Output,
            (field, _) => field,
        }
    }

    /// It holds lines of text, each of which `^` and `$` can anchor to.
    pub fn has_lines(self) -> bool {
        matches!(self, Field::NewText | Field::OldText | Field::AddedText | Field::ResultingText | Field::Output)
    }

    /// It comes from the session's history, which is the dearest thing to read.
    pub fn is_history(self) -> bool {
        matches!(
            self,
            Field::Transcript | Field::CommandsRun | Field::FilesChanged | Field::FilesRead | Field::LastPrompt
        )
    }
}

type Texts<'a> = Vec<Cow<'a, str>>;

fn each<'a>(texts: impl IntoIterator<Item: Into<Cow<'a, str>>>) -> Texts<'a> {
    texts.into_iter().map(Into::into).collect()
}

impl Call {
    /// The texts that a field stands for; `None` if the call lacks it. `name` is the field as the rule wrote it.
    pub fn field<'a>(&'a self, subject: Subject<'a>, field: Field, name: &str) -> Option<Texts<'a>> {
        let event = &self.event;
        let file = if let Subject::File(file) = subject { Some(file) } else { None };
        let one = |text: &'a str| vec![Cow::from(text)];
        let texts = match field.on(self, subject) {
            Field::Main => Some(each(self.whole())),
            Field::Command | Field::CommandRaw => self.command().map(one),
            Field::CommandView(view) => self.script().map(|it| each([it.line.marks.view(&it.line.text, view)])),
            Field::NewText => file.and_then(|file| Some(vec![file.new_text(self)?])),
            Field::OldText => file.and_then(|file| Some(vec![file.old_text(self)?])),
            Field::AddedText => file.and_then(|file| Some(vec![file.added_text(self)?])),
            Field::ResultingText => file.and_then(|file| Some(vec![file.resulting_text(self)?])),
            Field::FilePath => self.files_of(subject).map(|files| each(files.iter().flat_map(|file| file.forms(self)))),
            Field::Change => file.map(|file| one(file.change.name())),
            Field::SteerhookFile => file.map(|file| one(own_files::kind(self, file).unwrap_or_default())),
            Field::FileKind => file.map(|file| each(file_kinds::of(self, file))),
            Field::Output => event.output().map(|output| each(&output.texts)),
            Field::Prompt => self.prompt().map(one),
            Field::LastMessage => self.last_message().map(one),
            Field::Source => self.start_source().map(one),
            Field::ToolName if event.agent == DEFAULT_AGENT => event.tool().map(|tool| one(&tool.name)),
            Field::ToolName => event.tool().map(|tool| each(tool.names())),
            Field::Cwd => Some(one(&event.cwd)),
            Field::Project => Some(one(self.project())),
            Field::Branch => Some(each([self.branch_of(file)])),
            Field::PermissionMode => Some(one(&event.permission_mode)),
            Field::Agent => Some(one(event.agent)),
            Field::AgentType => Some(one(&event.agent_type)),
            Field::Sql => Some(each(self.sql())),
            Field::InlineCode => Some(each(self.inline_code())),
            // The engine asks the history and the findings itself.
            Field::Transcript | Field::LastPrompt | Field::CommandsRun | Field::FilesChanged | Field::FilesRead => None,
            Field::Input | Field::ReadOnly | Field::Finding(_) => None,
        };
        let common = || Some(vec![self.common_input(file?, name.trim_start_matches("input."))?]);
        texts.or_else(|| self.input_texts(name)).or_else(common)
    }

    /// Each of [`COMMON_KEYS`] that the tool's input lacks, with what it would hold for this file.
    pub fn common_inputs<'a>(&'a self, file: &'a File) -> impl Iterator<Item = (&'static str, Cow<'a, str>)> {
        let is_missing = |key: &&str| self.event.tool().is_some_and(|tool| !tool.input.contains_key(*key));
        COMMON_KEYS.into_iter().filter(is_missing).filter_map(|key| Some((key, self.common_input(file, key)?)))
    }

    fn common_input<'a>(&'a self, file: &'a File, key: &str) -> Option<Cow<'a, str>> {
        if self.event.agent == DEFAULT_AGENT || file.from_shell {
            return None;
        }
        match (key, file.change) {
            ("file_path", _) => Some(file.path.as_str().into()),
            ("content", Change::Create | Change::Replace) | ("new_string", Change::Edit) => file.new_text(self),
            ("old_string", Change::Edit) => file.old_text(self),
            _ => None,
        }
    }

    /// The files whose paths `file_path` holds. After a call, those are all that it named.
    fn files_of<'a>(&'a self, subject: Subject<'a>) -> Option<&'a [File]> {
        match subject {
            Subject::File(file) => Some(std::slice::from_ref(file)),
            _ if self.event.output().is_none() => None,
            _ if self.writes().is_empty() => Some(self.reads()).filter(|files| !files.is_empty()),
            _ => Some(self.writes()),
        }
    }

    /// A path from the session's history: absolute, and from the project.
    pub fn past_forms<'a>(&self, path: &'a str) -> impl Iterator<Item = &'a str> + use<'a> {
        let started_in = Some(self.session_project()).filter(|root| *root != self.project());
        let from_start = started_in.and_then(|root| paths::relative(path, root));
        std::iter::once(path).chain(paths::relative(path, self.project())).chain(from_start)
    }

    /// The branch of the repository that holds the file or, with no file, the working folder.
    fn branch_of(&self, file: Option<&File>) -> String {
        let git = &self.host.git;
        let root = git.root(file.map_or(&self.event.cwd, |file| &file.path));
        root.and_then(|root| git.branch(&root)).unwrap_or_default()
    }

    pub fn prompt(&self) -> Option<&str> {
        if let Kind::Prompt(prompt) = &self.event.kind { Some(prompt) } else { None }
    }

    pub fn last_message(&self) -> Option<&str> {
        if let Kind::Stop { last_message, .. } = &self.event.kind { Some(last_message) } else { None }
    }

    pub fn start_source(&self) -> Option<&str> {
        if let Kind::Start { source } = &self.event.kind { Some(source) } else { None }
    }

    /// A key of the tool's input, with dots for what is inside it. A list gives each of its items.
    fn input_texts(&self, name: &str) -> Option<Texts<'_>> {
        let input = &self.event.tool()?.input;
        let name = name.strip_prefix("input.").unwrap_or(name);
        let value = input.get(name).or_else(|| {
            let mut keys = name.split('.');
            let first = input.get(keys.next()?)?;
            keys.try_fold(first, |value, key| value.get(key).or_else(|| value.get(key.parse::<usize>().ok()?)))
        })?;
        let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
        let texts = items.iter().map(|item| item.as_str().map_or_else(|| item.to_string().into(), Cow::from));
        (!value.is_null()).then(|| texts.collect())
    }
}
