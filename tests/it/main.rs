//! Every integration test, in one binary, because linking wgpu is slow.

mod ant_farm;
mod backends;
mod commands;
mod data;
mod debug;
mod drawing;
mod files;
mod gallery;
mod heap;
mod hex_physics;
mod inline;
mod library;
mod running;
mod shader_library;
mod shaders;
mod short;
mod support;
