//! The public calls that wait for the GPU. Each runs its `async` twin to the end.
//!
//! A browser cannot block, so this module is left out there. That build also proves that the layers above never use it.

use bytemuck::Pod;

use crate::data::Array;
use crate::driver::{Driver, Launch};
use crate::error::Result;
use crate::gpu::{Gpu, block_on};
use crate::runtime::{Pipeline, Report, Simulation, Snapshot};
use crate::syntax::value::Value;

impl Gpu {
    /// Opens the best adapter. wgpu's environment variables, such as `WGPU_BACKEND`, apply.
    pub fn new() -> Result<Self> {
        block_on(Self::new_async())
    }

    /// Opens the best adapter of a back end (`vulkan`, `gl`, `metal`, `dx12`), or whose name contains `name`.
    pub fn named(name: &str) -> Result<Self> {
        block_on(Self::open(Some(name)))
    }
}

impl Simulation {
    /// Compiles the pipeline and runs its `init`.
    pub fn new(gpu: &Gpu, pipeline: Pipeline, seed: u32) -> Result<Self> {
        block_on(Self::new_async(gpu, pipeline, seed))
    }

    /// Runs `ticks` ticks, many in each submission.
    ///
    /// With no `checks` in the pipeline, it may return while the GPU is still at work. If a check fails, the
    /// simulation is left just after the tick that broke it.
    pub fn step(&mut self, ticks: u32) -> Result<()> {
        block_on(self.step_async(ticks))
    }

    /// Starts or stops [checking its shaders](crate::Loader::debug), and keeps the state.
    pub fn set_debug(&mut self, on: bool) -> Result<()> {
        block_on(self.set_debug_async(on))
    }

    /// Makes [`Self::step`] end after the next tick on which `expression` holds; or with `None`, the pipeline's own `until`.
    pub fn set_until(&mut self, expression: Option<&str>) -> Result<()> {
        block_on(self.set_until_async(expression))
    }

    /// Starts again from `init`, with the uniforms as they are now.
    pub fn reset(&mut self, seed: u32) -> Result<()> {
        block_on(self.reset_async(seed))
    }

    /// Changes a uniform from the next tick on.
    ///
    /// If a size or an override depends on it, the pipeline is rebuilt and the state carries over as in a reload. If it
    /// is declared with `reset`, the run starts again.
    pub fn set(&mut self, uniform: &str, value: impl Into<Value>) -> Result<()> {
        block_on(self.set_async(uniform, value))
    }

    /// Changes several uniforms at once, with at most one rebuild. If any value is refused, none changes.
    pub fn set_many<'a>(&mut self, values: impl IntoIterator<Item = (&'a str, Value)>) -> Result<()> {
        block_on(self.set_many_async(values))
    }

    /// Gives the pointer's place in world coordinates and its buttons (1 left, 2 right), and runs `input` once.
    pub fn pointer(&mut self, at: [f32; 2], buttons: u32) -> Result<()> {
        block_on(self.pointer_async(at, buttons))
    }

    /// Presses or releases a key that the pipeline binds, and runs `input` once.
    pub fn key(&mut self, key: &str, down: bool) -> Result<()> {
        block_on(self.key_async(key, down))
    }

    /// Switches a pass, a loop or a whole `Include` off, or on again, in every stage but `init`.
    pub fn enable(&mut self, pass: &str, on: bool) -> Result<()> {
        block_on(self.enable_async(pass, on))
    }

    /// Works out an expression over uniforms and readback fields, such as `"stats.mass / stats.objects"`.
    pub fn value(&mut self, expression: &str) -> Result<f64> {
        block_on(self.value_async(expression))
    }

    /// A buffer's contents, or a texture's largest mip with no row padding, after all ticks so far.
    pub fn read<T: Pod>(&mut self, resource: &str) -> Result<Vec<T>> {
        block_on(self.read_async(resource))
    }

    /// A buffer, a table or a texture's largest mip, after all ticks so far.
    pub fn read_array(&mut self, resource: &str) -> Result<Array> {
        block_on(self.read_array_async(resource))
    }

    /// Replaces a buffer's or a texture's contents, by the rules for `.npy` files: the array has the resource's shape
    /// or is flat, and may be of any type whose values fit. Fields go by name, and those left out keep their values.
    /// A texture's smaller mips are made from it.
    ///
    /// It is a change from outside, as [`Self::write`] is.
    pub fn write_array(&mut self, resource: &str, array: Array) -> Result<()> {
        block_on(self.write_array_async(resource, array))
    }

    /// Runs `frame` at this size, and returns the screen as sRGB RGBA bytes, rows first.
    pub fn screenshot(&mut self, size: [u32; 2]) -> Result<Vec<u8>> {
        block_on(self.screenshot_async(size))
    }

    /// Runs `frame` at the size of the view's texture, and draws the screen into it.
    ///
    /// The texture must come from the same device, and allow `RENDER_ATTACHMENT`. `format` is the view's.
    pub fn render(&mut self, view: &wgpu::TextureView, format: wgpu::TextureFormat) -> Result<()> {
        block_on(self.render_async(view, format))
    }

    /// Waits for the GPU, and reads the whole state back to hash it.
    pub fn report(&mut self) -> Result<Report> {
        block_on(self.report_async())
    }

    /// Reads the files again, and carries the state over. On an error, the old pipeline runs on.
    ///
    /// Fields carry over by name and grids by their overlap; what is new is as `init` leaves it. The result says what
    /// could not be carried over. If the edit changes a uniform that is declared with `reset`, the run starts again.
    pub fn reload(&mut self) -> Result<Vec<String>> {
        block_on(self.reload_async())
    }

    /// Waits for the GPU, and reads the whole state back.
    pub fn snapshot(&mut self) -> Result<Snapshot> {
        block_on(self.snapshot_async())
    }

    /// Continues from a snapshot, with the files as they were last loaded. On an error, nothing changes.
    ///
    /// The result says what in the snapshot has no place in this pipeline.
    pub fn restore(&mut self, snapshot: &Snapshot) -> Result<Vec<String>> {
        block_on(self.restore_async(snapshot))
    }
}

impl Launch {
    /// Loads the pipeline, runs its `init` or restores the snapshot, and plays the events that are due at once.
    pub fn start(self, gpu: &Gpu) -> Result<Driver> {
        block_on(self.start_async(gpu))
    }
}

impl Driver {
    /// As [`Simulation::step`], with the script's events that fall before, among and just after those ticks.
    pub fn step(&mut self, ticks: u32) -> Result<()> {
        block_on(self.step_async(ticks))
    }

    /// Keeps a snapshot of this moment, to [rewind](Self::rewind) to. The latest 120 are kept, within 1 GiB.
    pub fn mark(&mut self) -> Result<()> {
        block_on(self.mark_async())
    }

    /// Goes back to one of the [marks](Self::marks), or forward again, in the files as they now are. The inputs that
    /// came after it will be played again.
    ///
    /// The result says what in the snapshot has no place in the pipeline any more.
    pub fn rewind(&mut self, tick: u64) -> Result<Vec<String>> {
        block_on(self.rewind_async(tick))
    }
}
