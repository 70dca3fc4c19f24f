//! A hook's output, before it is put in any agent's words: what is decided, and who is told what.

mod fit;
mod held;

pub use fit::{Limit, paragraphs, shortened};
pub use held::Held;
use serde_json::Value;

use super::Agent;
use crate::engine::verdict::{Hit, Verdict};
use crate::rules::{Action, allow_command};
use crate::text::diagnostic::harmless;
use crate::world::event::{Capabilities, Event, Kind, Object, Phase};

/// Begins the note of what a rewrite made of a call.
pub const REWRITTEN: &str = "The call was rewritten to:";
/// Comes before a new output that the agent takes for an error.
pub const CHANGED_OUTPUT: &str = "The call ran, and this is not its error. steerhook changed its output to:";
/// Ends a question in a run that nobody watches.
pub const NEEDS_A_PERSON: &str = "A person must approve this call. If it was refused, nobody could be asked: do not \
                                  retry it or look for another way to do the same, and tell the user what is waiting.";
/// Begins the reason of a blocked stop for an agent that sends it back as a prompt, which is then known by it.
const STOP_FEEDBACK: &str = "Stop hook feedback from steerhook:";
/// How much new output is given to an agent that takes it for an error, and so does not shorten it.
const MAX_OUTPUT_AS_ERROR: usize = 40_000;
/// What the clients pass on whole, of a denial's reason and of a message to the user.
const REASON_LIMIT: Limit = Limit::Bytes(30_000);
const USER_LIMIT: Limit = Limit::Utf16(10_000);

/// What a reply depends on besides the verdict.
#[derive(Debug, Clone)]
pub struct Occasion {
    pub(crate) agent: &'static Agent,
    /// The agent's own name for the event.
    pub(crate) hook: &'static str,
    pub(crate) phase: Phase,
    pub(crate) can: Capabilities,
    pub(crate) unattended: bool,
    /// The hook may print a message for the user on a line before its reply.
    pub(crate) may_show_progress: bool,
    /// The agent has been sent back to work once in this turn, which is enough.
    pub(crate) repeated_stop: bool,
    /// The agent's own name for the tool.
    pub(crate) tool_name: String,
    /// After a call: its response with the texts taken out.
    pub(crate) response: Value,
}

impl Occasion {
    pub(crate) fn of(event: &Event) -> Occasion {
        let agent = super::of(event);
        let usual = || agent.hooks.iter().find(|(_, trigger)| trigger.phase() == event.phase());
        let (hook, _) = agent.hook(event.hook).or(usual().copied()).unwrap_or(agent.hooks[0]);
        let has_texts = event.output().is_some_and(|output| !output.texts.is_empty());
        Occasion {
            can: event.can,
            unattended: event.unattended,
            repeated_stop: matches!(event.kind, Kind::Stop { repeated: true, .. }),
            tool_name: event.tool().map(|tool| tool.own_name.clone()).unwrap_or_default(),
            response: event.payload.get("tool_response").filter(|_| has_texts).cloned().unwrap_or_default(),
            ..Occasion::unread(agent, hook)
        }
    }

    /// For an event of which only the name is known. A name that is not the agent's stands for a tool call.
    pub(crate) fn unread(agent: &'static Agent, name: &str) -> Occasion {
        let (hook, trigger) = agent.hook(name).unwrap_or(agent.hooks[0]);
        let phase = trigger.phase();
        Occasion {
            agent,
            hook,
            phase,
            can: Capabilities { ask: phase == Phase::Call && agent.can_ask, tell: true, ..Capabilities::default() },
            unattended: false,
            may_show_progress: false,
            repeated_stop: false,
            tool_name: String::new(),
            response: Value::Null,
        }
    }
}

#[derive(Debug)]
pub struct Reply<'a> {
    pub occasion: &'a Occasion,
    /// A block, a question or an approval. A block denies the call, rejects the prompt, or sends the agent back to work.
    pub decision: Option<Action>,
    /// Why it is blocked, or the question.
    pub reason: String,
    /// What else the model is told.
    pub context: String,
    /// What else the user is told.
    pub notice: String,
    /// How the user can get past a block. The notice or the reason has this already.
    pub way_through: String,
    /// The call's new input.
    pub input: Option<&'a Object>,
    /// The new texts of the call's output.
    pub output: Option<&'a [String]>,
}

/// An `allow` that has no message says nothing, and counts as nothing.
pub fn speaks(hit: &Hit) -> bool {
    hit.action != Action::Allow || !hit.message.is_empty()
}

/// The messages of the rules that took one of these actions, each under its rule's name.
fn messages(verdict: &Verdict, actions: &[Action]) -> Vec<String> {
    let headed = |hit: &Hit| format!("**[{}]**\n{}", hit.rule, hit.message).trim_end().to_owned();
    verdict.hits.iter().filter(|hit| actions.contains(&hit.action) && speaks(hit)).map(headed).collect()
}

/// How the user can get past the blocks. One of steerhook's own has no file, and no way past.
fn way_through(verdict: &Verdict) -> Option<String> {
    let blocks = || verdict.hits.iter().filter(|hit| hit.action == Action::Block);
    let mut commands: Vec<String> = blocks().map(|hit| format!("`{}`", allow_command(&hit.rule))).collect();
    commands.dedup();
    let has_way = !commands.is_empty() && blocks().all(|hit| !hit.path.as_os_str().is_empty());
    has_way.then(|| format!("To let it through once, the user can run {} in a terminal.", commands.join(" and ")))
}

impl<'a> Reply<'a> {
    pub fn new(verdict: &'a Verdict, occasion: &'a Occasion) -> Reply<'a> {
        use Action::{Allow, Approve, Ask, Block, Rewrite, Warn};
        // Each of these is a list of paragraphs.
        let said = |actions: &[Action]| messages(verdict, actions);
        let failed = |stops_call: bool| -> Vec<String> {
            verdict.failures.iter().filter(|failure| failure.asks == stops_call).map(ToString::to_string).collect()
        };
        let way_through = Vec::from_iter(way_through(verdict));
        let mut rewrites = said(&[Rewrite]);
        rewrites.extend(verdict.rewritten.as_ref().map(|_| format!("{REWRITTEN}\n{}", verdict.became)));
        let (mut decision, mut reason) = (None, Vec::new());
        let mut context = [rewrites.clone(), said(&[Warn, Allow])].concat();
        let mut notice = [rewrites, said(&[Warn])].concat();
        let mut failures = [failed(true), failed(false)].concat();

        match (occasion.phase, verdict.action()) {
            (Phase::Call, Some(Ask)) if occasion.can.ask => {
                decision = Some(Ask);
                reason = [said(&[Ask]), failed(true)].concat();
                failures = failed(false);
                // The model gets a question only if nobody can be asked, and then as the call's result.
                if occasion.unattended {
                    reason.push(NEEDS_A_PERSON.to_owned());
                } else {
                    context = [reason.clone(), context].concat();
                }
            }
            (Phase::Call, Some(Block | Ask)) => {
                decision = Some(Block);
                reason = said(&[Block]);
                if reason.is_empty() || !occasion.can.ask {
                    reason = [said(&[Block, Ask]), failed(true)].concat();
                }
                notice = [said(&[Block, Warn]), way_through.clone()].concat();
            }
            (Phase::Call, _) => decision = verdict.hits.iter().any(|hit| hit.action == Approve).then_some(Approve),
            (Phase::Output, _) => {
                context = [said(&[Block]), context].concat();
                notice = [said(&[Block]), notice, way_through.clone()].concat();
                if verdict.output.is_some() {
                    context.extend(failures.iter().cloned());
                }
            }
            (Phase::Prompt, Some(Block)) => {
                decision = Some(Block);
                reason = [said(&[Block]), way_through.clone()].concat();
                context.clear();
            }
            // Any context on a stop would start another turn, so all but a block goes to the user.
            (Phase::Stop, Some(Block)) if !occasion.repeated_stop => {
                decision = Some(Block);
                reason.extend(occasion.agent.echoes_stop_reason.then(|| STOP_FEEDBACK.to_owned()));
                reason.extend(said(&[Block]));
                notice = [std::mem::take(&mut context), way_through.clone()].concat();
            }
            (Phase::Stop, _) => notice = [said(&[Block]), std::mem::take(&mut context)].concat(),
            _ => {}
        }

        let for_terminal = |paragraphs: Vec<String>| paragraphs.iter().map(|text| harmless(text)).collect::<Vec<_>>();
        if decision == Some(Ask) || occasion.phase == Phase::Prompt {
            reason = for_terminal(reason);
        }
        if !occasion.can.tell {
            context.clear();
        }
        Reply {
            occasion,
            decision,
            reason: fit::paragraphs(&reason, REASON_LIMIT),
            context: fit::paragraphs(&context, occasion.agent.context_limit),
            notice: fit::paragraphs(&for_terminal([notice, failures, verdict.notices.clone()].concat()), USER_LIMIT),
            way_through: way_through.concat(),
            input: verdict.rewritten.as_ref().filter(|_| decision != Some(Block)),
            output: verdict.output.as_deref().filter(|texts| occasion.can.rewrite && !texts.is_empty()),
        }
    }

    /// What the hook prints.
    pub fn to_json(&self) -> String {
        let agent = self.occasion.agent;
        let lines = if self.is_only_for_user() && self.notice.is_empty() { Vec::new() } else { (agent.reply)(self) };
        let json: String = lines.into_iter().filter_map(without_empty_parts).map(|line| format!("{line}\n")).collect();
        if json.is_empty() { agent.silence.to_owned() } else { json }
    }

    /// It changes nothing, and tells the model nothing.
    pub fn is_only_for_user(&self) -> bool {
        self.decision.is_none() && self.input.is_none() && self.output.is_none() && self.context.is_empty()
    }

    pub fn for_agent(&self) -> String {
        let hears_reason = self.is_block() && self.occasion.phase != Phase::Prompt;
        joined(&[if hears_reason { &self.reason } else { "" }, &self.context])
    }

    pub fn for_user(&self) -> String {
        let hears_reason = self.decision == Some(Action::Ask) || self.occasion.phase == Phase::Prompt;
        joined(&[if hears_reason { &self.reason } else { "" }, &self.notice])
    }

    /// The reason of a block or else the new output, for an agent that can change an output only by blocking it.
    pub fn block_or_new_output(&self) -> Option<String> {
        let Some(texts) = self.output else { return self.is_block().then(|| self.reason.clone()) };
        let output = shortened(&joined(&texts.iter().map(String::as_str).collect::<Vec<_>>()), MAX_OUTPUT_AS_ERROR);
        Some(format!("{CHANGED_OUTPUT}\n{output}"))
    }

    pub fn is_block(&self) -> bool {
        self.decision == Some(Action::Block)
    }

    /// An agent's word for the decision.
    pub fn decided(&self, block: &'static str, ask: &'static str, approve: &'static str) -> Option<&'static str> {
        self.decision.map(|decision| match decision {
            Action::Block => block,
            Action::Ask => ask,
            _ => approve,
        })
    }
}

/// The client puts other hooks' reasons on lines before it.
pub fn is_stop_reason(prompt: &str) -> bool {
    prompt.lines().any(|line| line == STOP_FEEDBACK)
}

/// As paragraphs.
pub fn joined(texts: &[&str]) -> String {
    texts.iter().copied().filter(|text| !text.is_empty()).collect::<Vec<_>>().join("\n\n")
}

/// One `null` makes a client ignore a whole reply, a denial included, so what is null or empty is left out. So is a
/// `hookSpecificOutput` that has only the event's name.
pub fn without_empty_parts(mut reply: Value) -> Option<Value> {
    let is_said = |_: &String, value: &mut Value| !value.is_null() && value != "";
    if let Some(Value::Object(specific)) = reply.get_mut("hookSpecificOutput") {
        specific.retain(is_said);
        if specific.len() == 1 {
            reply["hookSpecificOutput"] = Value::Null;
        }
    }
    let object = reply.as_object_mut()?;
    object.retain(is_said);
    (!object.is_empty()).then_some(reply)
}
