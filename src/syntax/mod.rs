//! RON to declarations with spans. Nothing here looks a name up or opens a second file.
//!
//! A declaration that cannot be read is reported and kept as `None` beside its name, so that later uses of the name
//! add no errors of their own.

pub mod bits;
pub mod blend;
pub mod depth;
pub mod edit;
pub mod expr;
pub mod field_path;
pub mod map;
mod mistakes;
pub mod node;
pub mod options;
pub mod orbit;
pub mod pass;
pub mod pipeline;
pub mod read;
pub mod render;
pub mod resource;
pub mod script;
pub mod show;
pub mod table;
mod tree;
pub mod ui;
pub mod uniform;
pub mod value;
pub mod variable;
