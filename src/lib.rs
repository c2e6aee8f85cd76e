//! GPU simulations as files.
//!
//! A RON file declares passes, textures, buffers and uniforms, and plain WGSL does the work. passgraph checks every
//! binding, works out barriers and double-buffering, and runs it all on wgpu.
//!
//! ```
//! use passgraph::{Gpu, Pipeline, Simulation};
//!
//! let ron = r#"Pipeline(
//!     version: 1,
//!     uniforms: {"gain": U32(default: 1)},
//!     buffers: {"totals": Buffer(count: 4)},
//!     tick: [Compute(name: "add", shader: "add.wgsl", over: "totals")],
//! )"#;
//! let wgsl = "
//!     @group(0) @binding(0) var<uniform> gain: u32;
//!     @group(0) @binding(1) var<storage, read_write> totals: array<u32>;
//!     @compute @workgroup_size(4)
//!     fn add(@builtin(global_invocation_id) id: vec3u) { totals[id.x] += id.x * gain; }";
//!
//! let pipeline = Pipeline::memory("add.ron", [("add.ron", ron), ("add.wgsl", wgsl)]).set("gain", 2).load()?;
//! let mut simulation = Simulation::new(&Gpu::new()?, pipeline, 0)?;
//! simulation.step(10)?;
//! assert_eq!(simulation.read::<u32>("totals")?, [0, 20, 40, 60]);
//! # Ok::<(), passgraph::Error>(())
//! ```
//!
//! With default features off, the crate has no window, watcher or command line.

#![warn(missing_docs)]
// In an unoptimised build, large futures overflow a thread's stack.
#![warn(clippy::large_futures)]
#![deny(unsafe_code)]
// Parts of the runtime serve only the viewer and the command line; the full build still finds what is dead.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

#[cfg(not(target_family = "wasm"))]
mod blocking;
#[cfg(feature = "cli")]
mod cli;
mod data;
mod diagnostic;
mod driver;
mod error;
mod gpu;
mod graph;
mod ids;
#[cfg(feature = "cli")]
mod import;
mod layout;
mod limits;
#[cfg(feature = "cli")]
mod lsp;
mod model;
mod plan;
mod platform;
mod runtime;
mod shader;
mod source;
#[cfg(not(target_family = "wasm"))]
mod sweep;
mod syntax;
mod threads;
#[cfg(feature = "page")]
mod viewer;
#[cfg(feature = "cli")]
mod watch;
#[cfg(feature = "page")]
mod workspace;

#[cfg(feature = "cli")]
#[doc(hidden)]
pub use cli::{main as cli_main, main_with as cli_main_with};
pub use data::{Array, Element, ElementType, RecordField};
pub use diagnostic::{Diagnostic, Finding, FindingKind, Location, Print, Severity};
pub use driver::{Driver, Launch, Script};
pub use error::{CheckFailure, Error, Result};
pub use gpu::Gpu;
pub use runtime::{Analysis, Loader, LoopReport, Pipeline, Reference, Report, Simulation, Snapshot, description};
pub use source::{Disk, Files};
#[cfg(not(target_family = "wasm"))]
pub use sweep::{Sweep, SweepRow, SweepSettings};
pub use syntax::value::Value;
/// What `crates/web` is made of. It changes with the site, so other programs should not rely on it.
#[cfg(feature = "page")]
#[doc(hidden)]
pub use viewer::page;
/// The version of wgpu that [`Gpu::from_wgpu`] and [`Simulation::render`] take.
pub use wgpu;

/// Runs the library guide's examples as tests.
#[cfg(doctest)]
#[doc = include_str!("../docs/library.md")]
struct LibraryGuide;
