//! A second thread that looks at the stamps of a large rules folder, since that is most of such a call's time.
//!
//! It goes through the files from the first on, and the loader from the last back, until they meet. The loader never
//! waits: if the thread is slow to start, or stops at a changed file, the loader simply gets to those files itself.

use std::borrow::Cow;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread::{Builder, JoinHandle};

use super::stamp::Stamps;

/// With fewer files, starting a thread takes longer than it saves.
pub const WORTHWHILE: usize = 200;

/// A file, and the digest that its stamp had when it was read.
pub struct Watched {
    pub path: Cow<'static, str>,
    pub digest: u64,
}

impl Watched {
    fn is_unchanged(&self, stamps: &Stamps) -> bool {
        stamps.of(&self.path).digest == self.digest
    }
}

pub struct Lookout {
    /// How many of the first files it has found unchanged.
    passed: Arc<AtomicUsize>,
}

impl Lookout {
    pub fn start(folder: &Path, files: impl Iterator<Item = Watched> + Send + 'static) -> Option<Lookout> {
        let passed = Arc::new(AtomicUsize::new(0));
        let (folder, counter) = (folder.to_owned(), passed.clone());
        let look = move || {
            // Two threads would contend for one handle of the folder.
            let Some(stamps) = Stamps::open(&folder) else { return };
            for (position, _) in files.take_while(|file| file.is_unchanged(&stamps)).enumerate() {
                counter.store(position + 1, Ordering::Relaxed);
            }
        };
        let thread = Builder::new().stack_size(64 << 10).spawn(look).ok()?;
        move_to_another_core(&thread);
        Some(Lookout { passed })
    }

    fn has_passed(&self, position: usize) -> bool {
        position < self.passed.load(Ordering::Relaxed)
    }
}

/// `files` are those that the lookout was given, if there is one.
pub fn are_unchanged(files: &[Watched], stamps: &Stamps, lookout: Option<Lookout>) -> bool {
    for (position, file) in files.iter().enumerate().rev() {
        if lookout.as_ref().is_some_and(|lookout| lookout.has_passed(position)) {
            break;
        }
        if !file.is_unchanged(stamps) {
            return false;
        }
    }
    true
}

/// Linux may leave a new thread waiting behind its parent for longer than the whole call takes.
#[cfg(target_os = "linux")]
#[allow(unsafe_code, reason = "the standard library cannot place a thread")]
fn move_to_another_core(thread: &JoinHandle<()>) {
    use std::os::unix::thread::JoinHandleExt;
    // SAFETY: the set is plain data for which zero is valid, and its size is the one given. The handle keeps the
    // thread's id valid.
    unsafe {
        let mut cores: libc::cpu_set_t = std::mem::zeroed();
        if libc::sched_getaffinity(0, size_of_val(&cores), &mut cores) == 0
            && let Ok(own) = usize::try_from(libc::sched_getcpu())
        {
            libc::CPU_CLR(own, &mut cores);
            libc::pthread_setaffinity_np(thread.as_pthread_t() as _, size_of_val(&cores), &cores);
        }
    }
}

#[cfg(not(target_os = "linux"))]
fn move_to_another_core(_: &JoinHandle<()>) {}
