//! The checks that a `read_only` in the table can name, for what phrases cannot express.

use std::net::Ipv4Addr;

use super::vocabulary::Check;
use super::{Arguments, Role, is_plain_setting, sed};
use crate::shell::inline::{awk, jq, python};
use crate::shell::{is_in_name, listed};

impl Arguments<'_> {
    pub(super) fn passes(&self, check: Check) -> bool {
        let scripts: Vec<&str> = self.with_role(Role::Pattern).collect();
        let first_operand = self.operands.first().map_or(usize::MAX, |operand| operand.word);
        match check {
            // BSD's takes its first operand for the script, even if `-e` follows.
            Check::Sed => {
                let is_late = self.values().any(|value| value.role == Role::Pattern && value.word > first_operand);
                !scripts.is_empty() && !is_late && sed::only_prints(&scripts.join("\n"))
            }
            Check::Awk => !scripts.is_empty() && scripts.into_iter().all(awk::only_prints),
            Check::Jq => scripts.into_iter().chain(self.flag_values(&["--jq"])).all(jq::stays_in_its_input),
            Check::Python => self.with_role(Role::Source).all(python::only_prints),
            Check::Sqlite => self.with_role(Role::Query).all(only_asks),
            Check::Probe => self.with_role(Role::Url).all(is_probe),
            Check::Template => matches!(self.flag_values(&["--format"])[..], [text] if shows_no_setting(text)),
            Check::OptionsFirst => self.flags.iter().all(|flag| flag.word < first_operand),
            Check::Variables => self
                .operands()
                .all(|operand| operand.split_once('=').is_some_and(|(name, value)| is_plain_setting(name, value))),
        }
    }
}

/// Whether an address only asks a nearby server if it is up. What any other page does or shows is not known.
fn is_probe(url: &str) -> bool {
    let address = url.strip_prefix("http://").or_else(|| url.strip_prefix("https://")).unwrap_or(url);
    let (server, path) = address.split_once('/').unwrap_or((address, ""));
    let (host, port) = server.split_once(':').unwrap_or((server, ""));
    let is_near = host == "localhost" || host.parse().is_ok_and(|ip: Ipv4Addr| ip.is_loopback() || ip.is_private());
    let page = path.trim_end_matches('/');
    let page = ["api/v1/", "api/", "v1/"].iter().find_map(|start| page.strip_prefix(start)).unwrap_or(page);
    is_near && port.bytes().all(|byte| byte.is_ascii_digit()) && listed::health_pages(page)
}

/// Whether a template for `docker inspect` keeps to fields that hold no setting. A lone `.` or `$` is the whole record.
fn shows_no_setting(template: &str) -> bool {
    let names = template.split(|letter| !is_in_name(letter) && letter != '.' && letter != '$');
    let mut fields = names.filter(|name| name.starts_with(['.', '$']));
    template.contains("{{") && fields.all(listed::container_fields)
}

/// Whether text for sqlite3 only asks: for the schema, or for named columns that do not sound like secrets.
fn only_asks(text: &str) -> bool {
    let text = text.trim().to_lowercase();
    if text.starts_with('.') {
        return !text.contains('\n') && text.split(' ').next().is_some_and(listed::sqlite_commands);
    }
    // A semicolon in a string only makes one more part that must pass.
    let mut statements = text.split(';').map(str::trim).filter(|statement| !statement.is_empty());
    !text.lines().any(|line| line.starts_with('.')) && statements.all(is_question)
}

fn is_question(statement: &str) -> bool {
    let squeezed: String = statement.split_whitespace().collect();
    if let Some(pragma) = squeezed.strip_prefix("pragma") {
        return pragma.split('(').next().is_some_and(listed::sqlite_pragmas);
    }
    let names_its_columns = !squeezed.replace("count(*)", "").contains('*');
    squeezed.starts_with("select") && names_its_columns && !listed::risky_queries(&squeezed)
}
