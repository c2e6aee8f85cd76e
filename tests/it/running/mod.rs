//! Pipelines running, through the library.

mod checks;
mod compute;
mod includes;
mod loops;
mod memory;
mod reload;
mod render;
mod schedule;
mod snapshots;
