//! Each stage as a DAG of passes over versions of resources, and what follows from it: which passes are dead, when
//! transients are in use, and in what order passes run. It knows nothing of GPUs.

mod checks;
mod dag;
pub mod flow;
mod lints;
mod liveness;
mod order;
pub mod quote;
#[cfg(test)]
pub mod testing;

pub use dag::{Dag, Edge, Node, Version, dag};
pub use flow::{accesses, sequence};
pub use lints::check;
pub use liveness::{Lifetimes, dead_passes, lifetimes};
pub use order::Order;
