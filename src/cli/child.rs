//! Running another program so that nothing it starts outlives it.

use std::io;
use std::path::PathBuf;
use std::process::{Child, Command, ExitStatus};
use std::time::{Duration, Instant};

pub(super) use self::group::end_all_on_signal;

/// Runs a command to its end. There is no status if it ran out of time.
pub(super) fn run(command: &mut Command, timeout: Duration) -> io::Result<Option<ExitStatus>> {
    let (mut child, start) = (group::spawn(command)?, Instant::now());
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
    Ok(has_ended?.then_some(status))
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
