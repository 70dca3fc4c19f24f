//! Asks Linux to read the program from the disk in pages of 2 MiB. It stays cached in them, so that each later hook
//! call maps a few pages and not nine hundred.
//!
//! What has been read in small pages stays in those. So this runs before any other Rust, and `build/link.rs` keeps the
//! code that runs earlier still away from the rest.
#![allow(unsafe_code, reason = "it runs before `main`, and asks the linker where the program lies")]

unsafe extern "C" {
    /// The first byte of the program, and the end of its code.
    static __ehdr_start: u8;
    static etext: u8;
}

#[used]
#[unsafe(link_section = ".init_array.00001")]
static AT_START: extern "C" fn() = ask;

#[unsafe(link_section = ".text.start")]
extern "C" fn ask() {
    let (start, end) = (&raw const __ehdr_start, &raw const etext);
    // SAFETY: this advice changes no contents. A system that cannot follow it returns an error.
    unsafe { libc::madvise(start.cast_mut().cast(), end.addr() - start.addr(), libc::MADV_HUGEPAGE) };
}
