//! Signal handlers send the reply. A timer costs a seventh of what a watching thread would.

use std::ffi::c_int;
use std::sync::atomic::AtomicPtr;
use std::sync::atomic::Ordering::SeqCst;

use crate::bounds::DEADLINE;

const STACK: usize = 1 << 16;

/// The replies for the deadline and for a crash. Null once some reply has been taken.
static READY: AtomicPtr<[String; 2]> = AtomicPtr::new(std::ptr::null_mut());

pub fn survive_closed_pipes() {
    // SAFETY: ignoring a signal runs no code.
    unsafe { libc::signal(libc::SIGPIPE, libc::SIG_IGN) };
}

/// Sets the replies. The first call also starts the clock.
pub fn prepare(on_deadline: String, on_crash: String) {
    let old = READY.swap(Box::into_raw(Box::new([on_deadline, on_crash])), SeqCst);
    if old.is_null() {
        return arm();
    }
    // SAFETY: it came from `Box::into_raw`, and a handler that had taken it would never have returned.
    drop(unsafe { Box::from_raw(old) });
}

pub fn put_off(time: std::time::Duration) {
    // SAFETY: it only sets a timer.
    unsafe { libc::alarm((DEADLINE + time).as_secs() as _) };
}

/// From here on the hook sends its own reply.
pub fn stand_down() {
    READY.store(std::ptr::null_mut(), SeqCst);
}

pub fn crashed() -> ! {
    std::process::abort()
}

fn arm() {
    // A stack overflow leaves no room for the handler on the ordinary stack.
    let stack = Vec::<u8>::with_capacity(STACK).leak();
    // SAFETY: the structures are plain data for which zero is valid, the stack is never freed, and the handler
    // calls only `write` and `_exit`.
    unsafe {
        let mut spare: libc::stack_t = std::mem::zeroed();
        (spare.ss_sp, spare.ss_size) = (stack.as_mut_ptr().cast(), STACK);
        libc::sigaltstack(&spare, std::ptr::null_mut());
        let mut action: libc::sigaction = std::mem::zeroed();
        action.sa_sigaction = send as extern "C" fn(c_int) as usize;
        action.sa_flags = libc::SA_ONSTACK | libc::SA_RESTART;
        for signal in [libc::SIGALRM, libc::SIGABRT, libc::SIGSEGV, libc::SIGBUS] {
            libc::sigaction(signal, &action, std::ptr::null_mut());
        }
        // A file-size limit would otherwise kill the hook as it writes its cache.
        libc::signal(libc::SIGXFSZ, libc::SIG_IGN);
        libc::sigprocmask(libc::SIG_SETMASK, &action.sa_mask, std::ptr::null_mut());
    }
    put_off(std::time::Duration::ZERO);
}

extern "C" fn send(signal: c_int) {
    // SAFETY: the pointer is null or came from `Box::into_raw`, and the swap makes this its only user.
    unsafe {
        match READY.swap(std::ptr::null_mut(), SeqCst).as_ref() {
            Some(replies) => {
                let reply = &replies[usize::from(signal != libc::SIGALRM)];
                libc::write(libc::STDOUT_FILENO, reply.as_ptr().cast(), reply.len());
                libc::_exit(0);
            }
            None if signal == libc::SIGALRM => {}
            None => libc::_exit(1),
        }
    }
}
