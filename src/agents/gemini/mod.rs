//! Gemini CLI: its events, its tools, and the replies that it takes.

mod setup;
mod transcript;

use serde_json::{Value, json};

use super::json::{self, text};
use super::payload::{self, Parsed, has};
use super::reply::{Limit, Reply, joined};
use super::tools::{self, Input, NATIVE_SHELL, SUBAGENT, mcp_names};
use super::{Agent, Trigger, folder_from};
use crate::world::event::{Description, Kind, Object, Phase, Search, Tool};
use crate::world::past::Ending;

const SHELL: &str = "run_shell_command";
const FETCH: &str = "web_fetch";
/// The key that steerhook adds to the input of [`FETCH`], which has its addresses only in prose.
const ADDED_KEY: &str = "url";

pub static GEMINI: Agent = Agent {
    name: "gemini",
    title: "Gemini CLI",
    folder: || Some(folder_from("GEMINI_CLI_HOME").or_else(std::env::home_dir)?.join(".gemini")),
    hooks: &[
        ("BeforeTool", Trigger::Call),
        ("AfterTool", Trigger::Output),
        ("BeforeAgent", Trigger::Prompt),
        ("AfterAgent", Trigger::Stop),
        ("SessionStart", Trigger::Start),
    ],
    // A question hangs a headless run, and a hook cannot tell whether it is in one.
    can_ask: false,
    tells_before_call: false,
    echoes_stop_reason: true,
    context_limit: Limit::Bytes(30_000),
    has_sent: |payload| match text(&payload["hook_event_name"]) {
        "SessionStart" => has(payload, "timestamp") && has(payload, "transcript_path"),
        name => name.starts_with("Before") || name.starts_with("After"),
    },
    event,
    tool,
    reply,
    transcripts: transcript::FORMAT,
    setup: &setup::SETUP,
    ..super::claude::CLAUDE
};

fn tool(name: &str, mut input: Object) -> Tool {
    if name == FETCH {
        let words = input.get("prompt").and_then(Value::as_str).unwrap_or_default().split_whitespace();
        let addresses = words.filter_map(|word| word.get(word.find("http://").or(word.find("https://"))?..));
        let addresses: Vec<Value> =
            addresses.map(|url| url.trim_end_matches(['.', ',', ')', '"', '\'']).into()).collect();
        if !addresses.is_empty() {
            input.entry(ADDED_KEY).or_insert(if let [one] = &addresses[..] { one.clone() } else { addresses.into() });
        }
    }
    let mut tool = Tool::new(name, input, describe);
    tool.know_as(&mcp_names(name.strip_prefix("mcp_").unwrap_or_default(), '_'));
    tool
}

fn describe(name: &str, input: &Object) -> Description {
    let input = Input(input);
    match name {
        SHELL => (&["Bash"], input.run(NATIVE_SHELL, Some("dir_path"), input.is_set("is_background"))),
        "write_file" => (&["Write"], tools::write("file_path", "content")),
        "replace" => (&["Edit"], tools::edit("file_path", "old_string", "new_string", input.is_set("allow_multiple"))),
        "read_file" => (&["Read"], input.read("file_path")),
        "read_many_files" => (&["Read"], input.read("include")),
        "grep_search" | "search_file_content" => {
            let search = Search {
                ignores_case: !input.is_set("case_sensitive"),
                globs: input.text(input.either("include_pattern", "include")).map(str::to_owned).into_iter().collect(),
                shows_lines: !input.is_set("names_only"),
                // With few matches it shows the lines around them unasked.
                context: input.most(&["context", "before", "after"]).unwrap_or(50),
                ..input.grep()
            };
            (&["Grep"], input.search("dir_path", search))
        }
        "glob" | "list_directory" => (&["Glob"], Vec::new()),
        FETCH => (&["WebFetch"], Vec::new()),
        "google_web_search" => (&["WebSearch"], Vec::new()),
        "activate_skill" => (&["Skill"], Vec::new()),
        "invoke_agent" => (SUBAGENT, Vec::new()),
        _ if name.starts_with("mcp_") => (&[], input.of_mcp_tool(name)),
        _ => (&[], Vec::new()),
    }
}

/// A command that fails counts as a success. Only the lines that the client adds after its output tell.
fn ending_of_command(result: &str) -> Ending {
    let is_status = |line: &str| line.starts_with("Exit Code: ");
    let Some((before, _)) = result.rsplit_once("\nProcess Group PGID: ") else {
        // Windows has no process groups. Elsewhere, the end of the result is missing.
        let otherwise = if cfg!(windows) { Ending::Succeeded } else { Ending::Unknown };
        return if result.lines().rev().take(3).any(is_status) { Ending::Failed } else { otherwise };
    };
    let last = before.lines().rfind(|line| !line.starts_with("Background PIDs: ")).unwrap_or_default();
    if is_status(last) || last.starts_with("Signal: ") { Ending::Failed } else { Ending::Succeeded }
}

/// A prompt without what hooks said at the session's start, which a headless run puts before it.
fn typed_part(prompt: &str) -> &str {
    let after_context = prompt.strip_prefix("<hook_context>").and_then(|rest| rest.split_once("</hook_context>"));
    after_context.map_or(prompt, |(_, rest)| rest.trim_start_matches('\n'))
}

fn output(payload: &mut Value, tool: &Tool) -> (Vec<String>, Ending) {
    let mut response = json::remove(payload, "tool_response");
    let content = response.get_mut("llmContent").map(|content| json::texts_under(content, |key| key == "text"));
    let texts = json::take_texts(content.unwrap_or_default());
    let ending = match tool.command() {
        _ if !response["error"].is_null() => Ending::Failed,
        Some(_) => ending_of_command(&texts.concat()),
        None => Ending::Succeeded,
    };
    (texts, ending)
}

fn event(agent: &Agent, payload: Value) -> Parsed {
    // Only the payload says where an MCP server's name ends.
    let part = |key: &str| payload["mcp_context"][key].as_str();
    let mcp_name = part("server_name").zip(part("tool_name")).map(|(server, name)| format!("mcp__{server}__{name}"));
    let words = text(&payload["prompt_response"]).to_owned();
    let Some(mut event) = payload::common_event(agent, payload, output)? else { return Ok(None) };
    match &mut event.kind {
        Kind::Tool(tool) | Kind::Output(tool, _) => tool.know_as(mcp_name.as_slice()),
        Kind::Prompt(prompt) => *prompt = typed_part(prompt).to_owned(),
        Kind::Stop { last_message, .. } => *last_message = words,
        Kind::Start { .. } => {}
    }
    event.launch_dir = payload::folder_in("GEMINI_PROJECT_DIR").or_else(|| Some(event.cwd.clone()));
    Ok(Some(event))
}

fn reply(reply: &Reply<'_>) -> Vec<Value> {
    let is_call = reply.occasion.phase == Phase::Call;
    if let Some(reason) = reply.block_or_new_output() {
        // Only the reason reaches the model, so the context goes there too.
        let (decision, reason) = (if is_call { "deny" } else { "block" }, joined(&[&reason, &reply.context]));
        return vec![json!({ "decision": decision, "reason": reason, "systemMessage": reply.notice })];
    }
    let mut input = reply.input.cloned();
    if let Some(input) = input.as_mut().filter(|_| reply.occasion.tool_name == FETCH) {
        input.remove(ADDED_KEY);
    }
    let context = if is_call { "" } else { &reply.context };
    let specific = json!({ "hookEventName": reply.occasion.hook, "tool_input": input, "additionalContext": context });
    vec![json!({ "systemMessage": reply.notice, "hookSpecificOutput": specific })]
}
