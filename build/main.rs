//! Does at build time what the hook would otherwise do on every tool call.

#![allow(clippy::print_stdout, reason = "that is how a build script speaks to Cargo")]

mod link;
mod programs;

use std::error::Error;
use std::path::{Path, PathBuf};
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    for input in ["build", "lua", "programs", "rules", "plugin"] {
        println!("cargo::rerun-if-changed={input}");
    }
    let out = PathBuf::from(env::var("OUT_DIR")?);
    compile_modules(&out.join("lua"))?;
    programs::compile(&out)?;
    Ok(link::arrange(&out)?)
}

/// Compiles the bundled Lua modules, since parsing them would take longer than running them. A release
/// leaves out their debug information, which would double the time to load them.
fn compile_modules(out: &Path) -> Result<(), Box<dyn Error>> {
    let lua = mlua::Lua::new();
    if out.exists() {
        fs::remove_dir_all(out)?;
    }
    for entry in walkdir::WalkDir::new("lua/steerhook") {
        let source = entry?.into_path();
        if source.extension().is_some_and(|extension| extension == "lua") {
            let name = source.strip_prefix("lua")?;
            let chunk = lua.load(fs::read(&source)?).set_name(format!("={}", name.display()));
            fs::create_dir_all(out.join(name).with_file_name(""))?;
            fs::write(out.join(name), chunk.into_function()?.dump(env::var("PROFILE")? == "release"))?;
        }
    }
    Ok(())
}
