//! Runs plans on a device. It knows nothing of files or of time: it is handed recordings.

mod adapter;
mod bandwidth;
mod browser;
mod context_lock;
mod deadline;
mod debug;
mod device;
mod draw;
mod encode;
mod encoder;
mod engine;
mod errors;
mod fit;
mod fusion;
mod guards;
mod image;
mod internal;
mod kernels;
#[cfg(test)]
pub mod like_metal;
mod loop_bounding;
mod memory;
mod multisample;
mod opengl;
mod outbox;
mod pacing;
mod pass_counter;
mod render_state;
mod screen;
mod submissions;
mod substitute;
mod timing;
mod transfer;
#[cfg(test)]
mod translation_tests;
mod uniform_layout;
mod waiting;

pub use bandwidth::copy_bandwidth;
pub use device::Gpu;
pub use engine::Engine;
pub use fit::check_fit;
pub use kernels::Kernels;
pub use memory::Memory;
pub use timing::{Interval, Timings};
pub use transfer::Download;
pub use waiting::block_on;
