//! Source text in another language. It is data, unless it starts processes.
//!
//! That language is not parsed. A string literal, or a list of them, right after a call that starts a process
//! is taken for a command, which is how a one-off script usually spells it.

use super::state::Walk;
use crate::shell::marks::{DECORATION, FOREIGN, OUTER};
use crate::shell::text::Text;

const APPLESCRIPT_CALL: &str = "do shell script";
const SIGNS: [&str; 18] = [
    "os.system",
    "os.popen",
    "os.exec",
    "os.spawn",
    "subprocess",
    "pty.spawn",
    "child_process",
    "execSync",
    "Bun.spawn",
    "Bun.$",
    "Deno.Command",
    "shell_exec",
    "passthru",
    "proc_open",
    "IO.popen",
    "Open3",
    APPLESCRIPT_CALL,
    "%x(",
];
/// Signs only as whole names: `system("…")` in Perl, Ruby, PHP or awk, but not `platform.system()`.
const BARE_SIGNS: [&str; 6] = ["system(", "system \"", "system '", "qx(", "qx{", "qx/"];
const CALLS: [&str; 15] = [
    "system",
    "popen",
    "Popen",
    "run",
    "call",
    "check_call",
    "check_output",
    "getoutput",
    "exec",
    "execSync",
    "execFileSync",
    "spawn",
    "spawnSync",
    "shell_exec",
    "passthru",
];

fn starts_processes(source: &str) -> bool {
    let bare = |(at, _): (usize, &str)| !source[..at].ends_with(|c: char| c.is_alphanumeric() || c == '.' || c == '_');
    SIGNS.iter().any(|sign| source.contains(sign)) || BARE_SIGNS.iter().any(|sign| source.match_indices(sign).any(bare))
}

impl Walk<'_> {
    pub(super) fn foreign_source(&mut self, text: &Text) {
        let source = text.as_str();
        if !starts_processes(source) {
            return;
        }
        self.mark_code(text);
        self.mark(text, text.all(), 0, FOREIGN);
        for (open, _) in source.match_indices('(') {
            let name =
                source[..open].rsplit(|c: char| !c.is_ascii_alphanumeric() && c != '_').next().unwrap_or_default();
            if CALLS.contains(&name) {
                let command = self.literals(text, open + 1);
                self.subshell(|walk| walk.run(&command));
            }
        }
        for (at, call) in source.match_indices(APPLESCRIPT_CALL) {
            let command = self.literals(text, at + call.len());
            self.subshell(|walk| walk.run(&command));
        }
    }

    /// The string literals from `at` on, joined as the words of a command.
    fn literals(&mut self, text: &Text, mut at: usize) -> Text {
        let source = text.as_str();
        let mut command = Text::default();
        loop {
            let gap = at;
            at += source[at..].bytes().take_while(|byte| b" \t\n,[f".contains(byte)).count();
            let Some(quote) = source[at..].chars().next().filter(|quote| "'\"`".contains(*quote)) else {
                return command;
            };
            let Some(len) = source[at + 1..].find([quote, '\n']) else { return command };
            if command.len() > 0 {
                // The plain spelling reads `"git", "reset"` as `git reset`.
                let blank = text.written(gap..gap + 1).next();
                self.mark(text, gap - 1..at + 1, 0, DECORATION);
                self.mark(text, gap..gap + 1, DECORATION | OUTER, 0);
                self.line.marks.respelt.extend(blank.clone().map(|blank| (blank.start, b' ')));
                command.stand_in(" ", blank.map(|blank| blank.start));
            }
            command.copy(text, at + 1..at + 1 + len);
            at += len + 2;
        }
    }
}
