//! The `steerhook` binary.

// Rust's own start-up reads `/proc/self/maps` to find the stack, which costs a tenth of a hook call. With glibc
// the arguments are available without it.
#![cfg_attr(all(target_os = "linux", target_env = "gnu"), no_main)]

#[cfg(target_os = "linux")]
mod large_pages;

#[cfg(windows)]
#[global_allocator]
static ALLOCATOR: steerhook::cli::Allocator = steerhook::cli::Allocator;

#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[allow(unsafe_code, reason = "this is the only `main` in the program")]
#[unsafe(no_mangle)]
extern "C" fn main() -> std::ffi::c_int {
    steerhook::cli::main().into()
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
fn main() -> std::process::ExitCode {
    // The main thread has only 1 MiB of stack on Windows, which deeply nested input would overflow.
    let run = || std::thread::Builder::new().stack_size(8 << 20).spawn(steerhook::cli::main).ok()?.join().ok();
    if cfg!(windows) { run().unwrap_or(1) } else { steerhook::cli::main() }.into()
}
