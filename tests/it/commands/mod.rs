//! The real binary.

mod bit_fields;
mod data;
mod deadline;
mod debugging;
mod docs;
mod faults;
mod import;
mod lsp;
mod outputs;
pub mod process;
mod replay;
mod sharing;
mod signals;
mod splits;
mod sweep;
mod tools;
mod video;
mod watching;
mod window;
mod workbench;
