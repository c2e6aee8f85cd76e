//! The snapshots and screenshots that the viewer saves in the working folder, as `NAME-TICK` or `NAME-TICK-COPY`.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use twox_hash::XxHash3_64;

use crate::runtime::{Simulation, Snapshot};
use crate::source::FilePath;

fn main_file(simulation: &Simulation) -> FilePath {
    let loader = simulation.pipeline().loader();
    loader.sources.identity(&loader.main)
}

/// The pipeline's file name, or for a `pipeline.ron` its folder's.
fn pipeline_name(simulation: &Simulation) -> String {
    let main = main_file(simulation);
    let named = if main.file_name() == "pipeline.ron" { main.path.parent() } else { Some(&*main.path) };
    named.and_then(Path::file_stem).unwrap_or_default().to_string_lossy().into()
}

/// Tells a pipeline from others of the same name, without giving its path away.
pub fn origin(simulation: &Simulation) -> String {
    let main = main_file(simulation);
    format!("{:016x}", XxHash3_64::oneshot(main.path.as_os_str().as_encoded_bytes()))
}

/// A name that no file has yet.
pub fn fresh_name(simulation: &Simulation, extension: &str) -> PathBuf {
    let stem = format!("{}-{}", pipeline_name(simulation), simulation.ticks());
    let mut path = PathBuf::from(format!("{stem}.{extension}"));
    let mut copy = 1;
    while path.symlink_metadata().is_ok() {
        copy += 1;
        path = format!("{stem}-{copy}.{extension}").into();
    }
    path
}

/// The snapshot of this pipeline that was saved last, by this run or an earlier one.
pub fn newest_snapshot(simulation: &Simulation) -> Option<PathBuf> {
    let name = pipeline_name(simulation);
    let origin = origin(simulation);
    let mut files: Vec<_> = Path::new(".").read_dir().ok()?.flatten().collect();
    files.sort_by_cached_key(|file| Reverse(file.metadata().and_then(|metadata| metadata.modified()).ok()));
    for file in files {
        let path = PathBuf::from(file.file_name());
        let Some(tick) = tick_in_name(&path.to_string_lossy(), &name) else { continue };
        // A damaged one is returned, so that loading it says what is wrong.
        let Ok(snapshot) = Snapshot::load(&path) else { return Some(path) };
        // `life-2-100.snapshot` may be from `life-2.ron`, and another folder may have a `life.ron` too.
        if snapshot.ticks() == tick && snapshot.header.origin.is_none_or(|other| other == origin) {
            return Some(path);
        }
    }
    None
}

fn tick_in_name(file_name: &str, pipeline_name: &str) -> Option<u64> {
    let numbers = file_name.strip_prefix(pipeline_name)?.strip_prefix('-')?.strip_suffix(".snapshot")?;
    let (tick, copy) = numbers.split_once('-').unwrap_or((numbers, "1"));
    copy.parse::<u32>().ok()?;
    tick.parse().ok()
}
