//! The simulation's thread until there is a simulation: the window is open while the files may still be broken.

use std::sync::mpsc::RecvTimeoutError;
use std::time::Instant;

use super::{Clock, Display, FRAME, Messenger, Worker};
use crate::driver::Observer;
use crate::runtime::block_on;
use crate::viewer::Options;
use crate::viewer::link::{Back, Request, Wishes};
use crate::watch::Watcher;
use crate::{Error, Gpu, Launch, Result, Severity};

pub fn run(launch: Launch, mut options: Options, gpu: Gpu, back: Back, observer: &mut dyn Observer) -> Result<()> {
    let mut loader = launch.loader();
    let first_build = match loader.load_and_remember().and_then(|pipeline| block_on(pipeline.prepare(&gpu))) {
        Err(error) if !can_be_mended(&error) => return Err(error),
        build => build,
    };
    let watcher = Watcher::start(gpu.clone(), loader);
    let user = Messenger { back, say: options.say };
    let mut wishes = Wishes::default();
    let mut paused = false;

    let mut build = Some(first_build);
    let prepared = loop {
        match build {
            Some(Ok(prepared)) => break prepared,
            Some(Err(error)) => {
                gpu.health()?;
                user.problem(&error);
            }
            None => {}
        }
        match user.back.requests.recv_timeout(FRAME) {
            Ok(request) => {
                match request {
                    Request::Wishes(new) => wishes = new,
                    Request::TogglePause => paused = !paused,
                    _ => {}
                }
                user.back.update(|status| {
                    status.handled += 1;
                    status.paused = paused;
                });
            }
            Err(RecvTimeoutError::Timeout) if !(options.interrupted)() => {}
            Err(_) => return Ok(()),
        }
        build = watcher.poll().map(|build| build.outcome);
    };

    let resumes_unscripted = launch.resumes_unscripted();
    let mut driver = block_on(launch.start_with(&gpu, prepared))?;
    if resumes_unscripted {
        block_on(driver.release_inputs())?;
    }
    let worker = Worker {
        last_snapshot: options.snapshot_file.take(),
        options,
        driver,
        observer,
        user,
        gpu,
        watcher,
        wishes,
        clock: Clock::default(),
        display: Display::default(),
        next_mark: Instant::now(),
        paused,
        steps: 0,
        saved_preset: None,
    };
    worker.run()
}

/// A mistake in the arguments has no place in a file, so no edit could mend it.
fn can_be_mended(error: &Error) -> bool {
    let Error::Invalid(diagnostics) = error else { return false };
    diagnostics.iter().any(|diagnostic| diagnostic.severity == Severity::Error && !diagnostic.spans.is_empty())
}
