//! Runs plans on a device. It knows nothing of files or of time: it is handed recordings.

mod adapter;
mod bandwidth;
mod deadline;
mod device;
mod encode;
mod encoder;
mod engine;
mod fit;
mod flight;
mod guards;
mod image;
mod info;
mod internal;
mod kernels;
#[cfg(test)]
pub mod like_metal;
mod memory;
mod opengl;
mod pacing;
mod receipts;
mod render_state;
mod screen;
mod substitute;
mod timing;
mod transfer;
#[cfg(test)]
mod translation_tests;
mod turns;
mod uniform_layout;

pub use adapter::{adapters, instance};
pub use bandwidth::copy_bandwidth;
pub use device::Gpu;
pub use encode::color_attachment;
pub use engine::Engine;
pub use fit::check_fit;
pub use kernels::Kernels;
pub use memory::Memory;
pub use timing::{Interval, Timings};
pub use transfer::Download;
