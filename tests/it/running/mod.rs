//! Pipelines running, through the library.

mod caches;
mod checks;
mod compute;
mod computed;
mod includes;
mod loops;
mod memory;
mod reload;
mod render;
mod schedule;
mod snapshots;
mod splits;
mod threads;
