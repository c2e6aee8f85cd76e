//! Every polite way to stop a process asks the run to finish and write its outputs.

use std::sync::OnceLock;
use std::time::{Duration, Instant};

/// Shells and `timeout` pass one signal on by several routes, so a repeat within this time is the same request.
const SAME_REQUEST: Duration = Duration::from_millis(200);
/// What shells give for a process that Ctrl-C ended.
const INTERRUPTED_EXIT_CODE: i32 = 130;

static FIRST_REQUEST: OnceLock<Instant> = OnceLock::new();

/// Whether the run has been asked to stop.
pub fn interrupted() -> bool {
    FIRST_REQUEST.get().is_some()
}

fn ask_to_stop() -> Instant {
    *FIRST_REQUEST.get_or_init(Instant::now)
}

/// The first time, it asks the run to finish. The second time, it ends the process.
fn insist_on_stopping() {
    if ask_to_stop().elapsed() > SAME_REQUEST {
        super::exit(INTERRUPTED_EXIT_CODE);
    }
}

pub fn catch_interrupts() {
    _ = ctrlc::set_handler(insist_on_stopping);
    #[cfg(unix)]
    catch_unix_signals();
}

#[cfg(unix)]
fn catch_unix_signals() {
    use signal_hook::consts::{SIGHUP, SIGTERM, SIGUSR1, SIGUSR2, SIGXCPU};

    // Batch systems send the last three when a job's time is nearly up.
    let mut caught = vec![SIGTERM, SIGUSR1, SIGUSR2, SIGXCPU];
    if !ignores_hang_ups() {
        caught.push(SIGHUP);
    }
    let Ok(mut signals) = signal_hook::iterator::Signals::new(caught) else { return };
    std::thread::spawn(move || {
        for signal in signals.forever() {
            match signal {
                SIGTERM => insist_on_stopping(),
                _ => _ = ask_to_stop(),
            }
        }
    });
}

/// Whether the process runs under `nohup`. Safe Rust cannot ask that, but a child inherits the setting.
#[cfg(unix)]
fn ignores_hang_ups() -> bool {
    std::process::Command::new("/bin/sh")
        .args(["-c", "kill -HUP $$"])
        .output()
        .is_ok_and(|shell| shell.status.success())
}
