//! Reading and checking files.

mod conditions;
mod declarations;
mod diagnostics;
mod encodings;
mod fuzz;
mod growth;
mod limits;
mod messages;
mod no_effect;
mod tables;
