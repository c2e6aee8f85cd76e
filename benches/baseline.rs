//! What being data-driven costs. The ant farm's own shaders are run by plain, well-batched wgpu and by the runtime, from
//! the same state, in turns. Both must end with the same bytes.
//!
//! `cargo bench --bench baseline [-- WORLD_SIZE ANTS TICKS]`

use std::borrow::Cow;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::Instant;

use passgraph::{Gpu, Pipeline, Simulation};
use wgpu::util::DeviceExt;

#[path = "common/imports.rs"]
mod imports;

const STATE: [&str; 10] = ["cells", "heat", "blasts", "scent", "presence", "ants", "marks", "ledger", "tally", "stats"];
const CACHES: [&str; 4] = ["calm", "tile_counts", "order", "activity"];
/// The ants' shaders bind these, and the textures `ground` and `odours`, but with no life cycle they leave them alone.
const COLONY: [&str; 3] = ["lives", "nests", "signals"];
/// The most ticks in a submission.
const BATCH: u32 = 128;
/// Each pass has a block of so many bytes for its `params`, in each tick of a submission.
const BLOCK: usize = 256;
const MOST_PASSES: usize = 16;
const TURNS: usize = 9;

const CLEAR: &str = "var<storage, read_write> presence: array<vec4u>;
    @compute @workgroup_size(256) fn main(@builtin(global_invocation_id) id: vec3u) {
        if id.x < arrayLength(&presence) { presence[id.x] = vec4u(); }
    }";

struct Pass {
    pipeline: wgpu::ComputePipeline,
    /// One for each side that `cells` may be on.
    groups: [wgpu::BindGroup; 2],
    /// Where its `params` lie in one tick's uniforms, if it has any.
    block: Option<usize>,
    workgroups: [u32; 2],
    swaps: bool,
    /// It runs in the ticks that are a multiple of this.
    period: u32,
}

struct Baseline<'a> {
    gpu: &'a Gpu,
    /// The other sides of `cells` and `heat` are `next_cells` and `next_heat`.
    buffers: HashMap<&'static str, wgpu::Buffer>,
    ground: wgpu::TextureView,
    odours: wgpu::TextureView,
    uniforms: wgpu::Buffer,
    /// One tick's uniforms, and where in them the tick's number goes.
    template: Vec<u8>,
    tick_offsets: Vec<usize>,
    passes: Vec<Pass>,
    tick: u32,
    side: usize,
}

enum Launch {
    Threads([u32; 2]),
    Workgroups([u32; 2]),
}

fn constant(name: &str, farm: &mut Simulation) -> Option<f64> {
    match (name, name.strip_prefix("MATERIALS_")) {
        ("MATERIALS_MAX", _) => Some(256.0),
        (_, Some(row)) => farm.row("materials", &row.to_lowercase()).map(f64::from),
        ("VIEW_SIDE" | "SIDE_ANY", _) => Some(0.0),
        ("TAGS_EDIBLE" | "SIDE_ABOVE", _) => Some(1.0),
        ("TAGS_NEST" | "SIDE_BELOW", _) => Some(2.0),
        ("SIDE_BESIDE", _) => Some(3.0),
        ("TAGS_HARMFUL", _) => Some(4.0),
        _ => farm.value(name).ok(),
    }
}

fn one_texel(device: &wgpu::Device, dimension: wgpu::TextureViewDimension, layers: u32) -> wgpu::TextureView {
    let texture = device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: 1, height: 1, depth_or_array_layers: layers },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: wgpu::TextureFormat::R32Uint,
        usage: wgpu::TextureUsages::STORAGE_BINDING,
        view_formats: &[],
    });
    texture.create_view(&wgpu::TextureViewDescriptor { dimension: Some(dimension), ..Default::default() })
}

fn name_of(global: &naga::GlobalVariable) -> &str {
    global.name.as_deref().unwrap()
}

fn layout_entry(global: &naga::GlobalVariable) -> wgpu::BindGroupLayoutEntry {
    let has_dynamic_offset = name_of(global) == "params";
    let buffer = |ty| wgpu::BindingType::Buffer { ty, has_dynamic_offset, min_binding_size: None };
    let texture = |view_dimension| wgpu::BindingType::StorageTexture {
        access: wgpu::StorageTextureAccess::ReadWrite,
        format: wgpu::TextureFormat::R32Uint,
        view_dimension,
    };
    let ty = match global.space {
        naga::AddressSpace::Uniform => buffer(wgpu::BufferBindingType::Uniform),
        naga::AddressSpace::Storage { access } => {
            buffer(wgpu::BufferBindingType::Storage { read_only: access == naga::StorageAccess::LOAD })
        }
        _ if name_of(global) == "odours" => texture(wgpu::TextureViewDimension::D2Array),
        _ => texture(wgpu::TextureViewDimension::D2),
    };
    let binding = global.binding.unwrap().binding;
    wgpu::BindGroupLayoutEntry { binding, visibility: wgpu::ShaderStages::COMPUTE, ty, count: None }
}

impl<'a> Baseline<'a> {
    /// The runtime only supplies numbers: the starting bytes, the tables and the uniforms' values.
    fn new(gpu: &'a Gpu, farm: &mut Simulation) -> Self {
        let device = gpu.device();
        let others = [
            ("next_cells", "cells"),
            ("next_heat", "heat"),
            ("materials", "materials"),
            ("reactions", "materials.reactions"),
        ];
        let mut buffers = HashMap::new();
        for (name, source) in STATE.into_iter().chain(CACHES).chain(COLONY).map(|name| (name, name)).chain(others) {
            let descriptor = wgpu::util::BufferInitDescriptor {
                label: None,
                contents: &farm.read::<u8>(source).unwrap(),
                usage: wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_SRC,
            };
            buffers.insert(name, device.create_buffer_init(&descriptor));
        }
        let uniforms = device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: u64::from(BATCH) * (MOST_PASSES * BLOCK) as u64,
            usage: wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        let mut baseline = Self {
            gpu,
            buffers,
            ground: one_texel(device, wgpu::TextureViewDimension::D2, 1),
            odours: one_texel(device, wgpu::TextureViewDimension::D2Array, 4),
            uniforms,
            template: Vec::new(),
            tick_offsets: Vec::new(),
            passes: Vec::new(),
            tick: farm.ticks() as u32,
            side: 0,
        };
        baseline.add_passes(farm);
        baseline
    }

    /// Those of the pipeline's `tick` that run with no life cycle and no brush.
    fn add_passes(&mut self, farm: &mut Simulation) {
        let mut value = |name: &str| farm.value(name).unwrap() as u32;
        let side = value("world_size");
        let ants = value("ant_budget");
        let tiles = value("tiles_across");
        let sand_groups = [tiles.div_ceil(value("tiles_per_group")), tiles];
        let ant_groups = [ants.div_ceil(value("ant_threads")), 1];
        let census_groups = [value("census_across"), value("census_down")];
        let sorts_ants = value("sorts_ants") != 0;
        let presence_bytes = self.buffers["presence"].size() as u32;

        let shader = |pass: &str| imports::plain_wgsl(format!("shaders/ant_farm/{pass}.wgsl").as_ref(), pass);
        self.add_pass(&shader("sand"), Launch::Workgroups(sand_groups), farm);
        self.add_pass(&shader("flight"), Launch::Workgroups([tiles + 1; 2]), farm);
        self.add_pass(&shader("scent"), Launch::Threads([side / 2 + 1; 2]), farm);
        if sorts_ants {
            self.add_pass(&shader("sort_ants"), Launch::Workgroups([ants.div_ceil(4096), 1]), farm).period = 16;
        }
        self.add_pass(&shader("ants"), Launch::Workgroups(ant_groups), farm);
        self.add_pass(CLEAR, Launch::Threads([presence_bytes / 16, 1]), farm);
        self.add_pass(&shader("discretize"), Launch::Threads([ants, 1]), farm);
        self.add_pass(&shader("merge"), Launch::Threads([ants, 1]), farm);
        self.add_pass(&shader("census"), Launch::Workgroups(census_groups), farm);
        self.add_pass(&shader("stats"), Launch::Workgroups([1, 1]), farm);
    }

    /// Adds a shader's `params` to the template, and returns where they start.
    fn add_block(&mut self, module: &naga::Module, params: &naga::GlobalVariable, farm: &mut Simulation) -> usize {
        let start = self.template.len();
        self.template.resize(start + BLOCK, 0);
        let naga::TypeInner::Struct { members, .. } = &module.types[params.ty].inner else {
            panic!("`params` is not a struct");
        };
        for member in members {
            let name = member.name.as_deref().unwrap();
            let at = start + member.offset as usize;
            let value = farm.value(name).unwrap();
            let is_float = module.types[member.ty].inner.scalar() == Some(naga::Scalar::F32);
            let bits = if is_float { (value as f32).to_bits() } else { value as u32 };
            self.template[at..at + 4].copy_from_slice(&bits.to_le_bytes());
            if name == "tick" {
                self.tick_offsets.push(at);
            }
        }
        start
    }

    fn group_entry(&self, global: &naga::GlobalVariable, side: usize) -> wgpu::BindGroupEntry<'_> {
        let resource = match name_of(global) {
            "params" => wgpu::BindingResource::Buffer(wgpu::BufferBinding {
                buffer: &self.uniforms,
                offset: 0,
                size: wgpu::BufferSize::new(BLOCK as u64),
            }),
            "ground" => wgpu::BindingResource::TextureView(&self.ground),
            "odours" => wgpu::BindingResource::TextureView(&self.odours),
            name => self.buffer(name, side).as_entire_binding(),
        };
        wgpu::BindGroupEntry { binding: global.binding.unwrap().binding, resource }
    }

    fn add_pass(&mut self, source: &str, launch: Launch, farm: &mut Simulation) -> &mut Pass {
        let device = self.gpu.device();
        let (module, info) = imports::analyse(source);
        let mut globals = Vec::new();
        for (handle, global) in module.global_variables.iter() {
            if global.binding.is_some() && !info.get_entry_point(0)[handle].is_empty() {
                globals.push(global);
            }
        }
        let params = globals.iter().find(|global| name_of(global) == "params");
        let block = params.map(|params| self.add_block(&module, params, farm));

        let entries: Vec<_> = globals.iter().map(|global| layout_entry(global)).collect();
        let layout =
            device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries });
        let groups = [0, 1].map(|side| {
            let entries: Vec<_> = globals.iter().map(|global| self.group_entry(global, side)).collect();
            device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout: &layout, entries: &entries })
        });

        let names = module.overrides.iter().filter_map(|(_, it)| it.name.as_deref());
        let constants: Vec<_> = names.filter_map(|name| Some((name, constant(name, farm)?))).collect();
        let pipeline_layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: &[Some(&layout)],
            ..Default::default()
        });
        let shader = device.create_shader_module(wgpu::ShaderModuleDescriptor {
            label: None,
            source: wgpu::ShaderSource::Naga(Cow::Owned(module.clone())),
        });
        let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: Some(&pipeline_layout),
            module: &shader,
            entry_point: None,
            compilation_options: wgpu::PipelineCompilationOptions { constants: &constants, ..Default::default() },
            cache: None,
        });
        let workgroups = match launch {
            Launch::Threads(threads) => {
                [0, 1].map(|axis| threads[axis].div_ceil(module.entry_points[0].workgroup_size[axis]))
            }
            Launch::Workgroups(counts) => counts,
        };
        let swaps = globals.iter().any(|global| name_of(global) == "next_cells");
        self.passes.push_mut(Pass { pipeline, groups, block, workgroups, swaps, period: 1 })
    }

    fn buffer(&self, name: &str, side: usize) -> &wgpu::Buffer {
        for sides in [["cells", "next_cells"], ["heat", "next_heat"]] {
            if let Some(at) = sides.iter().position(|it| *it == name) {
                return &self.buffers[sides[at ^ side]];
            }
        }
        self.buffers.get(name).unwrap_or_else(|| panic!("the baseline has no buffer `{name}`"))
    }

    fn step(&mut self, ticks: u32) {
        let end = self.tick + ticks;
        while self.tick < end {
            // A small first submission gets the GPU going sooner.
            let batch = (end - self.tick).min(if self.tick + ticks == end { 16 } else { BATCH });
            let mut uniforms = self.template.repeat(batch as usize);
            let mut encoder = self.gpu.device().create_command_encoder(&Default::default());
            let mut compute = encoder.begin_compute_pass(&Default::default());
            for base in (0..uniforms.len()).step_by(self.template.len()) {
                for at in &self.tick_offsets {
                    uniforms[base + at..][..4].copy_from_slice(&self.tick.to_le_bytes());
                }
                for pass in self.passes.iter().filter(|pass| self.tick.is_multiple_of(pass.period)) {
                    let offset = pass.block.map(|block| (base + block) as u32);
                    compute.set_pipeline(&pass.pipeline);
                    compute.set_bind_group(0, &pass.groups[self.side], offset.as_slice());
                    compute.dispatch_workgroups(pass.workgroups[0], pass.workgroups[1], 1);
                    self.side ^= usize::from(pass.swaps);
                }
                self.tick += 1;
            }
            drop(compute);
            self.gpu.queue().write_buffer(&self.uniforms, 0, &uniforms);
            self.gpu.queue().submit([encoder.finish()]);
        }
    }

    fn read(&self, name: &str) -> Vec<u8> {
        let (sender, receiver) = std::sync::mpsc::channel();
        let done = move |bytes: Result<wgpu::util::DownloadBuffer, _>| sender.send(bytes.unwrap().to_vec()).unwrap();
        wgpu::util::DownloadBuffer::read_buffer(
            self.gpu.device(),
            self.gpu.queue(),
            &self.buffer(name, self.side).slice(..),
            done,
        );
        self.gpu.device().poll(wgpu::PollType::wait_indefinitely()).unwrap();
        receiver.recv().unwrap()
    }
}

fn files(folder: &Path) -> Vec<(PathBuf, Vec<u8>)> {
    let paths = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    paths
        .flat_map(|path| if path.is_dir() { files(&path) } else { vec![(path.clone(), std::fs::read(path).unwrap())] })
        .collect()
}

/// Without its `checks`, the runtime does exactly the baseline's work.
fn farm(gpu: &Gpu, [side, ants, _]: [u32; 3], checks: bool) -> Simulation {
    let main = "pipelines/ant_farm.ron";
    let mut text = std::fs::read_to_string(main).unwrap();
    if !checks {
        let start = text.find("checks: {").unwrap();
        text.replace_range(start..start + text[start..].find("},").unwrap() + 2, "");
    }
    let all = [files("shaders".as_ref()), files("materials".as_ref()), vec![(main.into(), text.into_bytes())]].concat();
    let loader =
        Pipeline::memory(main, all).set("world_size", side).set("ant_budget", ants).set("ants_start_count", ants);
    let loader = loader
        .set("ants_start", "Spread")
        .set("view", "Top")
        .set("terrain", if side < 256 { "Natural" } else { "Districts" });
    Simulation::new(gpu, loader.load().unwrap(), 0).unwrap()
}

fn compare(gpu: &Gpu, case @ [side, ants, ticks]: [u32; 3]) {
    let [mut runtime, mut checked] = [false, true].map(|checks| farm(gpu, case, checks));
    let mut baseline = Baseline::new(gpu, &mut runtime);
    let mut times = [const { Vec::new() }; 3];
    for _ in 0..=TURNS {
        let runs: [&mut dyn FnMut(); 3] =
            [&mut || baseline.step(ticks), &mut || runtime.step(ticks).unwrap(), &mut || checked.step(ticks).unwrap()];
        for (run, times) in runs.into_iter().zip(&mut times) {
            let start = Instant::now();
            run();
            gpu.device().poll(wgpu::PollType::wait_indefinitely()).unwrap();
            times.push(start.elapsed().as_secs_f64() * 1e6 / f64::from(ticks));
        }
    }
    for name in STATE {
        assert!(baseline.read(name) == runtime.read::<u8>(name).unwrap(), "`{name}` differs");
    }
    // The first turn warms up.
    let [plain, bare, checked] = times.map(|mut times| *times[1..].select_nth_unstable_by(TURNS / 2, f64::total_cmp).1);
    let ratio = bare / plain;
    let with_checks = checked / plain;
    println!(
        "{side}², {ants} ants: wgpu {plain:.1} µs a tick, runtime {bare:.1} ({ratio:.3}×), with checks {checked:.1} ({with_checks:.3}×)"
    );
}

fn main() {
    let gpu = Gpu::new().unwrap();
    let given: Vec<u32> = std::env::args().filter_map(|it| it.parse().ok()).collect();
    let cases = given.try_into().map_or(vec![[64, 64, 4000], [4096, 1 << 20, 200]], |case| vec![case]);
    for case in cases {
        compare(&gpu, case);
    }
}
