//! Checks a command from another program: `cargo run --example embed -- 'git push -f'`.

use std::io::Write;

use steerhook::{Event, Rules};

fn main() -> anyhow::Result<()> {
    let command = std::env::args().nth(1).unwrap_or_else(|| "git push -f".to_owned());
    let rules = Rules::from_paths(&[concat!(env!("CARGO_MANIFEST_DIR"), "/examples/no-force-push.md")])?;
    let payload = serde_json::json!({ "tool_name": "Bash", "tool_input": { "command": command } });
    let Some(event) = Event::from_payload(payload.to_string().as_bytes())? else { return Ok(()) };

    let (verdict, mut out) = (rules.evaluate(event), std::io::stdout());
    for hit in &verdict.hits {
        writeln!(out, "{} by {}: {}", hit.action.name(), hit.rule, hit.message)?;
    }
    for failure in &verdict.failures {
        writeln!(out, "{failure}")?;
    }
    Ok(())
}
