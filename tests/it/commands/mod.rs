//! The real binary.

mod data;
mod docs;
mod faults;
mod process;
mod replay;
mod tools;
mod watching;
mod window;
