//! Reading and checking files.

mod diagnostics;
mod encodings;
mod fuzz;
mod limits;
mod tables;
