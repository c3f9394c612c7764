//! Running another program so that nothing it starts outlives it.

use std::collections::VecDeque;
use std::io::{self, Read};
use std::path::PathBuf;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::{Arc, Mutex, PoisonError, mpsc};
use std::time::{Duration, Instant};

pub(super) use self::group::end_all_on_signal;

/// How much is kept of the end of a program's standard error.
const KEPT_BYTES: usize = 1500;

/// Runs a command to its end, and gives its status and the end of its standard error. There is no
/// status if it ran out of time.
pub(super) fn run(
    command: &mut Command,
    timeout: Duration,
) -> io::Result<(Option<ExitStatus>, String)> {
    let (mut child, start) = (group::spawn(command.stderr(Stdio::piped()))?, Instant::now());
    let last_words = child.stderr.take().map(keep_end).transpose();
    let has_ended = loop {
        match group::has_ended(&mut child) {
            Ok(false) if start.elapsed() < timeout => {
                std::thread::sleep(
                    (start.elapsed() / 50)
                        .clamp(Duration::from_micros(200), Duration::from_millis(50)),
                );
            }
            other => break other,
        }
    };
    group::end(&mut child);
    let status = child.wait()?;
    Ok((has_ended?.then_some(status), last_words?.map(|wait| wait()).unwrap_or_default()))
}

/// Reads a pipe on another thread, and returns a function that gives its last text.
fn keep_end(mut pipe: impl Read + Send + 'static) -> io::Result<impl FnOnce() -> String> {
    let (end, (reading, has_closed)) =
        (Arc::new(Mutex::new(VecDeque::new())), mpsc::channel::<()>());
    let shared = end.clone();
    std::thread::Builder::new().spawn(move || {
        let (_reading, mut buffer) = (reading, [0; 1 << 14]);
        while let Ok(count @ 1..) = pipe.read(&mut buffer) {
            let mut end = shared.lock().unwrap_or_else(PoisonError::into_inner);
            end.extend(&buffer[..count]);
            let excess = end.len().saturating_sub(KEPT_BYTES);
            end.drain(..excess);
        }
    })?;
    Ok(move || {
        // A process that left the group can hold the pipe open for ever.
        _ = has_closed.recv_timeout(Duration::from_secs(1));
        let mut end = end.lock().unwrap_or_else(PoisonError::into_inner);
        let cut = if end.len() == KEPT_BYTES { "..." } else { "" };
        format!("{cut}{}", String::from_utf8_lossy(end.make_contiguous()).trim())
    })
}

#[cfg(unix)]
mod group {
    use std::os::unix::process::CommandExt;
    use std::sync::Mutex;

    use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, kill_process_group, waitid};
    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

    use super::*;
    use crate::run::lock;

    /// The leaders of the process groups that are running.
    static RUNNING: Mutex<Vec<Pid>> = Mutex::new(Vec::new());

    pub fn spawn(command: &mut Command) -> io::Result<Child> {
        let mut running = lock(&RUNNING);
        command.process_group(0).spawn().inspect(|child| running.push(Pid::from_child(child)))
    }

    /// The child is left unreaped, so that its group's id cannot pass to another process.
    pub fn has_ended(child: &mut Child) -> io::Result<bool> {
        let options = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
        Ok(waitid(WaitId::Pid(Pid::from_child(child)), options)?.is_some())
    }

    pub fn end(child: &mut Child) {
        let leader = Pid::from_child(child);
        _ = kill_process_group(leader, Signal::KILL);
        // It may have moved itself to another group.
        _ = child.kill();
        lock(&RUNNING).retain(|&other| other != leader);
    }

    /// A group of its own does not hear Ctrl-C, so it is passed on.
    pub fn end_all_on_signal(scratch: PathBuf) -> io::Result<()> {
        let mut signals = signal_hook::iterator::Signals::new([SIGINT, SIGTERM, SIGHUP])?;
        let watch = move || {
            if let Some(signal) = signals.forever().next() {
                // The lock is kept to the end, so that no run starts or is reported after this.
                let running = lock(&RUNNING);
                running.iter().for_each(|&leader| _ = kill_process_group(leader, Signal::KILL));
                _ = std::fs::remove_dir_all(scratch);
                _ = signal_hook::low_level::emulate_default_handler(signal);
            }
        };
        std::thread::Builder::new().spawn(watch).map(drop)
    }
}

/// Without process groups, only the program itself is ended.
#[cfg(not(unix))]
mod group {
    use super::*;

    pub fn spawn(command: &mut Command) -> io::Result<Child> {
        command.spawn()
    }

    pub fn has_ended(child: &mut Child) -> io::Result<bool> {
        Ok(child.try_wait()?.is_some())
    }

    pub fn end(child: &mut Child) {
        _ = child.kill();
    }

    pub fn end_all_on_signal(_scratch: PathBuf) -> io::Result<()> {
        Ok(())
    }
}
