//! `path`, `fs`, `env` and `loss`: a read-only view of the machine.

use std::io::{self, ErrorKind};

use mlua::{Error, Result, Value, Variadic};
use serde_json::json;

use super::{Texts, listed, unknown};
use crate::effects::file_kinds;
use crate::facts::loss::{self, Place, Stake};
use crate::lua::{Vm, hints};
use crate::text::diagnostic::remedy;
use crate::text::paths;
use crate::world::Entry;

/// A path, and the folder that it starts from.
type Based = (String, Option<String>);

pub fn member(vm: &Vm, name: &str) -> Result<Value> {
    match name {
        "path.join" => vm.function(|_, parts: Variadic<String>| {
            Ok(paths::normalize(&parts.iter().fold(String::new(), |path, part| paths::join(&path, part))))
        }),
        "path.resolve" => vm.function(|vm, (path, base): Based| Ok(vm.resolve(&path, base.as_deref()))),
        "path.real" => vm.function(|vm, (path, base): Based| vm.visible(&vm.absolute(&path, base.as_deref()))),
        "path.is_within" => vm.function(|vm, (path, folder): (String, String)| {
            Ok(paths::is_within(&vm.resolve(&path, None), &vm.resolve(&folder, None)))
        }),
        "path.matches" => vm.function(|vm, (path, glob): (String, String)| {
            let (path, glob) = (paths::normalize(&path), paths::expand_home(&glob, vm.call.host.files.home()));
            hints::for_glob(&glob).map_or(Ok(()), |fault| Err(Error::runtime(fault)))?;
            let name = Some(paths::basename(&path)).filter(|_| !glob.contains('/'));
            let forms = [Some(path.as_str()), paths::relative(&path, vm.project()), name];
            Ok(forms.into_iter().flatten().any(|form| fast_glob::glob_match(&glob, form)))
        }),
        "path.basename" => vm.function(|vm, path: String| vm.value(paths::basename(&paths::portable(&path)))),
        "path.dirname" => vm.function(|vm, path: String| {
            let path = paths::normalize(&path);
            vm.value(paths::parent(&path).unwrap_or(if paths::is_absolute(&path) { &path } else { "." }))
        }),
        "path.extension" => vm.function(|vm, path: String| vm.value(std::path::Path::new(&path).extension())),
        "path.has_kind" => vm.function(|vm, (path, kind): (String, String)| {
            if !file_kinds::ALL.contains(&kind.as_str()) {
                return Err(Error::runtime(format!(
                    "`{kind}` is no kind; {}",
                    remedy(&kind, &file_kinds::ALL, "use one of")
                )));
            }
            Ok(file_kinds::has(&vm.call, &vm.resolve(&path, None), &kind))
        }),
        "path.home" => vm.function(|vm, ()| vm.value(vm.call.host.files.home())),

        "fs.exists" => vm.function(|vm, path| Ok(entry(vm, path)?.is_some())),
        "fs.is_dir" => vm.function(|vm, path| Ok(entry(vm, path)? == Some(Entry::Folder))),
        "fs.can_read" => vm.function(|vm, path: String| Ok(vm.readable(&path).is_ok())),
        "fs.read" => vm.function(|vm, path: String| {
            let bytes = if_present(&path, vm.call.host.files.read(&vm.readable(&path)?))?;
            let text = bytes.as_deref().map(|bytes| bytes.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(bytes));
            text.map(|text| vm.lua.create_string(text)).transpose()
        }),
        "fs.list" => vm.function(|vm, path: String| {
            let mut names = if_present(&path, vm.call.host.files.list(&vm.in_bounds(&path)?))?;
            names.iter_mut().for_each(|names| names.sort());
            Ok(names)
        }),

        "env.get" => vm.function(|vm, name: String| match vm.confined_to() {
            Some(_) => Err(Error::runtime("a project's rule may not read environment variables")),
            None => Ok(vm.call.host.files.variable(&name)),
        }),

        "loss.at" => vm.function(|vm, (paths, base): (Texts, Option<String>)| {
            let paths: Vec<String> = listed(paths).iter().map(|path| vm.absolute(path, base.as_deref())).collect();
            paths.iter().try_for_each(|path| vm.visible(path).map(drop))?;
            loss::at(&vm.call, &paths).map(|lost| stake(vm, &lost)).transpose()
        }),
        "loss.on_branch" => vm.function(|vm, folder| {
            vm.note_look_at_files();
            let lost = vm.repository(folder)?.and_then(|root| loss::on_branch(&*vm.call.host.git, &root));
            lost.map(|lost| stake(vm, &lost)).transpose()
        }),
        "loss.place" => vm.function(|vm, (path, base): (Option<String>, Option<String>)| {
            let located = path.map(|path| vm.call.host.files.locate(&vm.absolute(&path, base.as_deref())));
            Ok(located.map_or("unknown".to_owned(), |path| Place::of(&vm.call, &path).name()))
        }),
        _ => unknown(name),
    }
}

pub fn stake(vm: &Vm, stake: &Stake) -> Result<Value> {
    vm.json(&json!({ "kind": stake.kind.name(), "summary": stake.summary, "items": stake.items }))
}

fn entry(vm: &Vm, path: String) -> Result<Option<Entry>> {
    Ok(vm.call.host.files.entry(&vm.in_bounds(&path)?))
}

/// Where there is nothing of the kind that was asked for, it is `nil`. Any other failure is an error.
fn if_present<T>(path: &str, outcome: io::Result<T>) -> Result<Option<T>> {
    outcome.map(Some).or_else(|error| match error.kind() {
        ErrorKind::NotFound | ErrorKind::NotADirectory | ErrorKind::IsADirectory => Ok(None),
        _ => Err(Error::runtime(format!("cannot read {path}: {error}"))),
    })
}
