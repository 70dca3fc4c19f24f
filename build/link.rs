//! Links the binary statically where that is possible. The hook starts afresh on every tool call, and loading
//! shared libraries is slow: this saves half of a call.
//!
//! `-C target-feature=+crt-static` can only come from Cargo's configuration, which `cargo install --git`
//! ignores, and it fails outright on a system without a static C library. This has neither fault.

use std::collections::HashSet;
use std::path::Path;
use std::process::Command;
use std::{env, fs, io};

/// The libraries that Rust's standard library asks for as shared ones.
const SHARED: [&str; 7] = ["c", "m", "dl", "rt", "util", "pthread", "gcc_s"];

pub fn arrange(out: &Path) -> io::Result<()> {
    println!("cargo::rerun-if-env-changed=STEERHOOK_DYNAMIC");
    let variable = |name| env::var(name).unwrap_or_default();
    let native_glibc = variable("TARGET") == variable("HOST") && variable("TARGET").ends_with("-linux-gnu");
    let instrumented = ["sanitizer", "instrument-coverage", "crt-static"]
        .iter()
        .any(|flag| variable("CARGO_ENCODED_RUSTFLAGS").contains(flag));
    let pass = |arguments: &[String]| arguments.iter().for_each(|one| println!("cargo::rustc-link-arg-bins={one}"));
    // With musl the program is static already. It may be for another machine, so no probe can run.
    if variable("TARGET").ends_with("-linux-musl") && variable("PROFILE") == "release" {
        pass(&order_arguments(out)?);
    }
    if !native_glibc || instrumented {
        return Ok(());
    }
    let statically = variable("STEERHOOK_DYNAMIC").is_empty().then(|| static_arguments(out)).transpose()?;
    let in_order = (variable("PROFILE") == "release").then(|| order_arguments(out)).transpose()?;
    let in_large_pages = in_order.is_some().then(large_page_arguments);
    for arguments in [statically, in_order, in_large_pages].into_iter().flatten() {
        if runs_when_linked(out, &variable("RUSTC"), &arguments)? {
            pass(&arguments);
        }
    }
    Ok(())
}

/// Lays the program out so that a hook call maps few pages.
///
/// The constants and the functions that the hook runs lie side by side, from the start of a large page on. The C library
/// lies at the far end, since its start-up runs before `src/large_pages.rs` can ask for large pages.
fn order_arguments(out: &Path) -> io::Result<Vec<String>> {
    let listed = include_str!("hot-functions.txt").lines();
    let (members, functions): (Vec<_>, Vec<_>) = listed.partition(|name| name.ends_with(".o"));
    // Another compiler gives the names other hashes. Without them, a name also takes in its cold namesakes.
    let unhashed = functions.iter().filter_map(|name| Some(format!("{}17h*", name.rsplit_once("17h")?.0)));
    let respelt = functions.iter().filter_map(|name| in_later_mangling(name));
    let mut seen = HashSet::new();
    let names = functions.iter().map(|name| name.to_string()).chain(unhashed).chain(respelt);
    let names = names.filter(|name| seen.insert(name.clone()));
    let hot: String = names.map(|name| format!("*(.text.{name} .text.unlikely.{name})\n")).collect();
    let hot_in_c: String = members.iter().map(|member| format!("*libc.a:{member}(.text .text.*)\n")).collect();
    let layout = format!(
        "SECTIONS {{
            .text.hot : ALIGN(2M) {{ *.rcgu.o(.rodata .rodata.*) {hot} }}
        }} INSERT BEFORE .text;
        SECTIONS {{
            .init : {{ KEEP(*(SORT_NONE(.init))) }}
            .fini : {{ KEEP(*(SORT_NONE(.fini))) }}
            .text.start : {{ *(.text.start) *crt*.o(.text .text.*) {hot_in_c} *.a:*(.text .text.*) }}
        }} INSERT AFTER .text;"
    );
    let script = out.join("order.ld");
    fs::write(&script, layout)?;
    Ok(vec![format!("-T{}", script.display())])
}

/// Later compilers spell a symbol in another way, in which its last two names still stand with their lengths:
/// `_ZN4walk4Walk6nested17h…E` gives `_R*4Walk*6nested*`.
fn in_later_mangling(symbol: &str) -> Option<String> {
    let (mut rest, mut names) = (symbol.strip_prefix("_ZN")?, Vec::new());
    while let Ok(length) = rest[..rest.find(|letter: char| !letter.is_ascii_digit())?].parse::<usize>() {
        let part;
        (part, rest) = rest.trim_start_matches(|letter: char| letter.is_ascii_digit()).split_at_checked(length)?;
        // Of `<a::Type<T> as Trait>` and `<impl a::Type>`, that is the type.
        let path = part.trim_start_matches("_$LT$").trim_start_matches("impl$u20$").split('$').next()?;
        names.extend(path.rsplit("..").next().filter(|name| !matches!(*name, "" | "_")));
    }
    let [.., outer, own, _hash] = names[..] else { return None };
    Some(format!("_R*{}{outer}*{}{own}*", outer.len(), own.len()))
}

/// Lets the system map the program in a few large pages. It saves 16% to 20% of a call.
fn large_page_arguments() -> Vec<String> {
    // Only a file that is written in one piece is cached in large pages. lld 22 does that when it is given this
    // option, though the name says the opposite.
    let written_whole = "-Wl,--mmap-output-file";
    // With the constants and the code in one segment, addresses line up with those pages.
    let one_segment = "-Wl,--no-rosegment";
    vec![written_whole.to_owned(), one_segment.to_owned()]
}

/// Puts linker scripts in the way of the shared libraries, each of which names the static ones.
fn static_arguments(out: &Path) -> io::Result<Vec<String>> {
    let folder = out.join("static");
    fs::create_dir_all(&folder)?;
    for name in SHARED {
        fs::write(
            folder.join(format!("lib{name}.so")),
            "GROUP(-l:libc.a -l:libm.a -l:libpthread.a -l:libdl.a -l:libgcc_eh.a -l:libgcc.a)\n",
        )?;
    }
    Ok(vec![format!("-L{}", folder.display()), "-static".to_owned(), "-no-pie".to_owned()])
}

/// Proves the arguments on a small program, so that a system where they do not work gets an ordinary binary.
fn runs_when_linked(out: &Path, rustc: &str, arguments: &[String]) -> io::Result<bool> {
    let (source, program) = (out.join("probe.rs"), out.join("probe"));
    fs::write(&source, "fn main() { assert!(std::thread::spawn(|| panic!()).join().is_err()); }")?;
    let link = arguments.iter().map(|argument| format!("-Clink-arg={argument}"));
    let flags = env::var("CARGO_ENCODED_RUSTFLAGS").unwrap_or_default();
    let linker = env::var("RUSTC_LINKER").ok().map(|linker| format!("-Clinker={linker}"));
    let succeeds = |command: &mut Command| command.output().is_ok_and(|output| output.status.success());
    let mut compile = Command::new(rustc);
    compile.arg(&source).arg("-o").arg(&program).args(flags.split_terminator('\x1f')).args(linker).args(link);
    Ok(succeeds(&mut compile) && succeeds(&mut Command::new(&program)))
}
