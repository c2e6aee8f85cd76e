//! The workbench: a running pipeline with its controls, its editor and its tools.
//!
//! It has two sides that share only what is in [`protocol`]. The interface in [`ui`] sends requests and draws the
//! status; the [`session`] owns the simulation. Neither blocks, or knows of windows, threads or the disk. Those are
//! all in [`native`], which runs the session on a thread of its own, so that a slow tick never holds up the controls.
//! [`page`] has both sides on one thread, with their files in memory, for a browser.

#[cfg(feature = "cli")]
mod native;
pub mod page;
mod painter;
mod protocol;
mod session;
mod ui;

#[cfg(feature = "cli")]
pub use native::{FrameTimes, Options, run, time_frames};
