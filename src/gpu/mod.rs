//! Runs plans on a device. It knows nothing of files or of time: it is handed recordings.

mod adapter;
mod device;
mod encode;
mod engine;
mod fit;
mod flight;
mod internal;
mod kernels;
mod memory;
mod screen;
mod timing;
mod transfer;

pub use adapter::{adapters, backend_name, instance};
pub use device::Gpu;
pub use encode::color_attachment;
pub use engine::Engine;
pub use fit::check_fit;
pub use kernels::Kernels;
pub use memory::Memory;
pub use timing::{Interval, Timings, copy_bandwidth};
pub use transfer::Download;
