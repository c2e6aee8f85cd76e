//! The public API, as a host program uses it.

mod analysis;
mod arrays;
mod description;
mod files;
mod non_blocking;
mod projects;
mod released;
