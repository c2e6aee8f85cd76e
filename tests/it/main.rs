//! Every integration test, in one binary, because linking wgpu is slow.

mod commands;
mod files;
mod inline;
mod running;
mod support;
