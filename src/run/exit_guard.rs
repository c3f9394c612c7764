//! Naming the run when a model ends the whole process, so that `exit(0)` cannot look like a pass.

#![allow(unsafe_code)]

use std::cell::Cell;
use std::fmt::{self, Write};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, Once};

use super::runner::lock;
use super::worker::{Crew, Worker};

const SIGNAL_STACK_BYTES: usize = 96 << 10;

static ACTIVE: Mutex<Vec<Arc<Crew>>> = Mutex::new(Vec::new());

thread_local! {
    /// The address of this thread's worker. It has no destructor, so it outlives `exit`'s clean-up.
    static WORKER: Cell<usize> = const { Cell::new(0) };
}

/// Watches a crew for as long as it lives.
pub(super) struct Guard(Arc<Crew>);

impl Guard {
    pub fn new(crew: &Arc<Crew>) -> Self {
        static INSTALLED: Once = Once::new();
        // SAFETY: both handlers have the signatures that these calls expect, and never unwind.
        INSTALLED.call_once(|| unsafe {
            libc::atexit(on_exit);
            let earlier = libc::signal(libc::SIGABRT, on_abort as *const () as libc::sighandler_t);
            if earlier != libc::SIG_DFL {
                libc::signal(libc::SIGABRT, earlier);
            }
        });
        lock(&ACTIVE).push(crew.clone());
        Self(crew.clone())
    }
}

impl Drop for Guard {
    fn drop(&mut self) {
        lock(&ACTIVE).retain(|crew| !Arc::ptr_eq(crew, &self.0));
    }
}

/// Says, until dropped, which worker this thread is.
pub(super) struct Mark {
    outer_worker: usize,
    outer_stack: libc::stack_t,
    /// After a stack overflow, handlers run on this. The standard library's is too small to report from.
    _signal_stack: Vec<u8>,
}

pub(super) fn mark_thread(worker: &Worker) -> Mark {
    let mut signal_stack = Vec::<u8>::with_capacity(SIGNAL_STACK_BYTES);
    let own = libc::stack_t {
        ss_sp: signal_stack.as_mut_ptr().cast(),
        ss_flags: 0,
        ss_size: SIGNAL_STACK_BYTES,
    };
    let mut outer_stack = libc::stack_t { ss_flags: libc::SS_DISABLE, ..own };
    // SAFETY: the mark owns the memory, and puts the earlier stack back before it frees it.
    unsafe { libc::sigaltstack(&own, &mut outer_stack) };
    Mark {
        outer_worker: WORKER.replace(std::ptr::from_ref(worker).addr()),
        outer_stack,
        _signal_stack: signal_stack,
    }
}

impl Drop for Mark {
    fn drop(&mut self) {
        WORKER.set(self.outer_worker);
        // SAFETY: this is the stack that the thread had before, or none.
        unsafe { libc::sigaltstack(&self.outer_stack, std::ptr::null_mut()) };
    }
}

extern "C" fn on_exit() {
    if report("called exit") {
        // SAFETY: `_exit` may be called at any time. 101 is the status of a failed test.
        unsafe { libc::_exit(101) }
    }
}

// When this returns, `abort` goes on to end the process.
extern "C" fn on_abort(signal: libc::c_int) {
    report("aborted");
    // SAFETY: both calls are allowed in a signal handler.
    unsafe {
        libc::signal(signal, libc::SIG_DFL);
        libc::raise(signal);
    }
}

/// Names this thread's run or, on a thread that the model started, every run in progress.
/// It does not allocate, and waits for no lock for long. Returns whether a test was running.
fn report(event: &str) -> bool {
    let Some(active) = (0..1_000_000).find_map(|_| ACTIVE.try_lock().ok()) else { return true };
    let own = WORKER.get();
    for crew in active.iter() {
        for worker in crew
            .workers
            .iter()
            .filter(|&worker| own == 0 || own == std::ptr::from_ref(worker).addr())
        {
            if let Some(run) = crew.run_of(worker) {
                let (test, step) = (&crew.test, worker.step.0.load(Relaxed));
                _ = writeln!(
                    RawStderr,
                    "\n{test}: RED, the process {event} during {run}, step {step}"
                );
            }
        }
    }
    !active.is_empty()
}

struct RawStderr;

impl Write for RawStderr {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        // SAFETY: the pointer and length come from one live string.
        unsafe { libc::write(libc::STDERR_FILENO, text.as_ptr().cast(), text.len()) };
        Ok(())
    }
}
