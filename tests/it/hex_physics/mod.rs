//! The hex physics, and the two library shaders that it brought.

mod harness;
mod laws;
mod model;
mod model_spells;
mod object;

mod conservation;
mod determinism;
mod interaction;
mod library;
mod manual;
mod merging;
mod random_worlds;
mod released;
mod scenes;
mod skipping;
mod spells;
mod tables;
