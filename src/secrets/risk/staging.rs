//! The credential files that `git add` or `git commit` would stage.

use crate::call::Call;
use crate::host::{Entry, Host, glob};
use crate::secrets::files::cache::Cache;
use crate::secrets::files::class::{self, Class, is_credential_file};
use crate::secrets::files::holder::{Holder, is_tracked};
use crate::secrets::files::listings::with_holders_only;
use crate::secrets::files::places;
use crate::secrets::label;
use crate::shell::Command;
use crate::{loss, paths};

/// How many entries are listed for one `git add`, before git is asked instead.
const MAX_LISTED: usize = 10_000;

pub fn staged(call: &Call, index: usize, command: &Command) -> Vec<String> {
    let arguments = command.arguments();
    let is_add = arguments.matches("add|stage");
    if !(is_add || arguments.matches("commit"))
        || command.remote
        || arguments.has_flag(&["--dry-run"])
        || is_add && arguments.has_flag(&["-n"])
    {
        return Vec::new();
    }
    let is_wanted = |path: &str| must_not_be_staged(call, path);
    let folder = command.cwd.as_deref().unwrap_or(&call.event.cwd);
    // Each set of paths has a cache of its own, and one that names only source needs none.
    let places: Vec<&str> = arguments.operands().skip(1).filter(|name| !class::is_source(name)).collect();
    let added = |host: &Host| loss::staging::added(call, host, index, &is_wanted);
    let added = if is_add && (!places.is_empty() || arguments.operands().count() == 1) {
        let cache = Cache::of(&call.host, folder, &format!("add {}", places.join(" ")));
        with_holders_only(&call.host, &cache, MAX_LISTED, added)
    } else {
        added(&call.host)
    };
    let mut names = match added {
        Ok(paths) => paths.iter().map(|path| label(call, path)).collect(),
        Err(_) => vec!["files that could not be checked".to_owned()],
    };
    // One that is named outright counts even if it is not there yet, unless git has it and this stages its removal.
    for name in arguments.operands().skip(1).filter(|name| is_add && !name.starts_with(':') && !class::is_source(name))
    {
        let path = paths::resolve(folder, name);
        let is_named = match call.host.files.entry(&path) {
            _ if glob::is_glob(name) => places::aims_at_credentials(&path, call.host.files.home()),
            Some(Entry::Folder) => false,
            Some(Entry::File) => is_wanted(&path),
            None => is_credential_file(&path, call.host.files.home()) && !is_tracked(call, &path),
        };
        if is_named {
            names.push(label(call, &path));
        }
    }
    names
}

fn must_not_be_staged(call: &Call, path: &str) -> bool {
    let Some(holder) = Holder::at(call, path) else { return false };
    let is_credentials = holder.class == Class::Credentials;
    // A team's defaults are meant to be committed, and so is a manifest with placeholders that git already has.
    let may_be_meant = class::may_be_shared(&holder.name()) || class::is_data(&holder.name()) && is_tracked(call, path);
    if is_credentials && !may_be_meant {
        return true;
    }
    match holder.read(call) {
        Ok(contents) => !contents.secrets.is_empty() && !holder.is_shared(call, &contents),
        Err(_) => is_credentials,
    }
}
