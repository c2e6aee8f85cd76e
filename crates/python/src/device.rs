//! The devices of this process. Each is opened once, so that all its simulations share compiled shaders.

use std::sync::{Mutex, OnceLock, PoisonError};

use passgraph::{Error, Gpu, Result};

/// Each with the name that it was asked for by.
static DEVICES: Mutex<Vec<(Option<String>, Gpu)>> = Mutex::new(Vec::new());
/// The process that has loaded the driver.
static OWNER: OnceLock<u32> = OnceLock::new();

/// Whether this process is a fork of one that had loaded the driver.
pub fn is_forked() -> bool {
    OWNER.get().is_some_and(|owner| *owner != std::process::id())
}

/// A driver's threads do not survive a fork, and a call into it would wait for them for ever.
pub fn check_process() -> Result<()> {
    if *OWNER.get_or_init(std::process::id) == std::process::id() {
        return Ok(());
    }
    Err(Error::Gpu(
        "this process was forked from one that had used the GPU, so it cannot use it\n\
         help: start workers with mp_context=multiprocessing.get_context(\"spawn\")"
            .into(),
    ))
}

pub fn device(adapter: Option<String>) -> Result<Gpu> {
    check_process()?;
    let mut devices = DEVICES.lock().unwrap_or_else(PoisonError::into_inner);
    devices.retain(|(_, gpu)| !gpu.is_lost());
    if let Some((_, gpu)) = devices.iter().find(|(name, _)| *name == adapter) {
        return Ok(gpu.clone());
    }
    let gpu = adapter.as_deref().map_or_else(Gpu::new, Gpu::named)?;
    devices.push((adapter, gpu.clone()));
    Ok(gpu)
}
