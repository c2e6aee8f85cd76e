//! What being data-driven costs. The ant farm's own shaders are run by plain, well-batched wgpu and by the runtime, from
//! the same state, in turns. Both must end with the same bytes.
//!
//! `cargo bench --bench baseline [-- WORLD_SIZE ANTS TICKS]`

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::time::Instant;

use passgraph::{Gpu, Pipeline, Simulation};
use wgpu::util::DeviceExt;

#[path = "common/imports.rs"]
mod imports;

const STATE: [&str; 10] = ["cells", "heat", "blasts", "scent", "presence", "ants", "marks", "ledger", "tally", "stats"];
const CACHES: [&str; 4] = ["calm", "tile_counts", "order", "activity"];
/// The ants' shaders bind these, but with no life cycle they leave them alone.
const COLONY: [&str; 7] = ["lives", "ground", "odours", "melee", "nests", "muster", "castes"];
/// The most ticks in a submission, and the bytes between uniform blocks.
const BATCH: u32 = 128;
const BLOCK: usize = 256;
const TURNS: usize = 9;

const CLEAR: &str = "@group(0) @binding(0) var<storage, read_write> presence: array<vec4u>;
    @compute @workgroup_size(256) fn main(@builtin(global_invocation_id) id: vec3u) {
        if id.x < arrayLength(&presence) { presence[id.x] = vec4u(); }
    }";

struct Pass {
    pipeline: wgpu::ComputePipeline,
    /// For each side that `cells` may be on: each group, and how many uniform blocks it has.
    groups: [Vec<(wgpu::BindGroup, usize)>; 2],
    /// Where its blocks lie in one tick's uniforms.
    blocks: Vec<usize>,
    workgroups: [u32; 2],
    swaps: bool,
    /// It runs in the ticks that are a multiple of this.
    period: u32,
}

struct Baseline<'a> {
    gpu: &'a Gpu,
    /// The other sides of `cells` and `heat` are `next_cells` and `next_heat`.
    buffers: HashMap<&'static str, wgpu::Buffer>,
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
        ("WORLD_SHAPE_WIDE" | "TAGS_EDIBLE" | "SIDE_ABOVE", _) => Some(1.0),
        ("TAGS_NEST" | "SIDE_BELOW", _) => Some(2.0),
        ("SIDE_BESIDE", _) => Some(3.0),
        ("TAGS_HARMFUL", _) => Some(4.0),
        _ => farm.value(name).ok(),
    }
}

impl<'a> Baseline<'a> {
    /// The runtime only supplies numbers: the starting bytes, the tables and the uniforms' values.
    fn new(gpu: &'a Gpu, farm: &mut Simulation) -> Self {
        let others = [
            ("next_cells", "cells"),
            ("next_heat", "heat"),
            ("materials", "materials"),
            ("reactions", "materials.reactions"),
        ];
        let buffers = STATE.into_iter().chain(CACHES).chain(COLONY).map(|name| (name, name)).chain(others).map(
            |(name, source)| {
                let (contents, usage) =
                    (&farm.read::<u8>(source).unwrap(), wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_SRC);
                (
                    name,
                    gpu.device().create_buffer_init(&wgpu::util::BufferInitDescriptor { label: None, contents, usage }),
                )
            },
        );
        let (size, usage) =
            (u64::from(BATCH) * 32 * BLOCK as u64, wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST);
        let uniforms =
            gpu.device().create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false });
        let (template, tick_offsets, passes) = Default::default();
        let mut this = Self {
            gpu,
            buffers: buffers.collect(),
            uniforms,
            template,
            tick_offsets,
            passes,
            tick: farm.ticks() as u32,
            side: 0,
        };

        let [side, ants, ant_threads, across, down, sorts_ants] =
            ["world_size", "ant_budget", "ant_threads", "census_across", "census_down", "sorts_ants"]
                .map(|name| farm.value(name).unwrap() as u32);
        let shader =
            |name: &str| imports::with_imports(format!("shaders/ant_farm/{name}.wgsl").as_ref(), &mut HashSet::new());
        let presence = this.buffers["presence"].size() as u32;
        let tiles = side / 32 + 1;
        let tiles_per_group = farm.value("tiles_per_group").unwrap() as u32;
        this.add_pass(&shader("sand"), Launch::Workgroups([tiles.div_ceil(tiles_per_group), tiles]), farm);
        this.add_pass(&shader("flight"), Launch::Workgroups([side / 32 + 2; 2]), farm);
        this.add_pass(&shader("scent"), Launch::Threads([side / 2 + 1; 2]), farm);
        if sorts_ants != 0 {
            this.add_pass(&shader("sort_ants"), Launch::Workgroups([ants.div_ceil(4096), 1]), farm).period = 16;
        }
        this.add_pass(&shader("ants"), Launch::Workgroups([ants.div_ceil(ant_threads), 1]), farm);
        this.add_pass(CLEAR, Launch::Threads([presence / 16, 1]), farm);
        this.add_pass(&shader("discretize"), Launch::Threads([ants, 1]), farm);
        this.add_pass(&shader("merge"), Launch::Threads([ants, 1]), farm);
        this.add_pass(&shader("census"), Launch::Workgroups([across, down]), farm);
        this.add_pass(&shader("stats"), Launch::Workgroups([1, 1]), farm);
        this
    }

    fn add_block(&mut self, module: &naga::Module, global: &naga::GlobalVariable, farm: &mut Simulation) -> usize {
        let start = self.template.len();
        self.template.resize(start + BLOCK, 0);
        let fields = match &module.types[global.ty].inner {
            naga::TypeInner::Struct { members, .. } => members.iter().map(|it| (&it.name, it.ty, it.offset)).collect(),
            _ => vec![(&global.name, global.ty, 0)],
        };
        for (name, ty, offset) in fields {
            let (name, at) = (name.as_deref().unwrap(), start + offset as usize);
            let (value, is_float) =
                (farm.value(name).unwrap(), module.types[ty].inner.scalar() == Some(naga::Scalar::F32));
            self.template[at..at + 4].copy_from_slice(&if is_float {
                (value as f32).to_le_bytes()
            } else {
                (value as u32).to_le_bytes()
            });
            self.tick_offsets.extend((name == "tick").then_some(at));
        }
        start
    }

    fn add_pass(&mut self, source: &str, launch: Launch, farm: &mut Simulation) -> &mut Pass {
        let (device, module) = (self.gpu.device(), naga::front::wgsl::parse_str(source).unwrap());
        let info = naga::valid::Validator::new(Default::default(), Default::default()).validate(&module).unwrap();
        let used = module
            .global_variables
            .iter()
            .filter(|(it, global)| global.binding.is_some() && !info.get_entry_point(0)[*it].is_empty());
        let mut globals: Vec<_> = used.map(|(_, global)| (global.binding.unwrap(), global)).collect();
        globals.sort_by_key(|(place, _)| *place);
        let is_uniform = |global: &naga::GlobalVariable| global.space == naga::AddressSpace::Uniform;
        let blocks =
            globals.iter().filter(|(_, it)| is_uniform(it)).map(|(_, it)| self.add_block(&module, it, farm)).collect();

        let (mut layouts, mut groups) = (Vec::new(), [Vec::new(), Vec::new()]);
        for group in 0..=globals.last().unwrap().0.group {
            let members = || globals.iter().filter(|(place, _)| place.group == group);
            let entries = members().map(|(place, global)| {
                let read_only = global.space == naga::AddressSpace::Storage { access: naga::StorageAccess::LOAD };
                let ty = if is_uniform(global) {
                    wgpu::BufferBindingType::Uniform
                } else {
                    wgpu::BufferBindingType::Storage { read_only }
                };
                let ty =
                    wgpu::BindingType::Buffer { ty, has_dynamic_offset: is_uniform(global), min_binding_size: None };
                wgpu::BindGroupLayoutEntry {
                    binding: place.binding,
                    visibility: wgpu::ShaderStages::COMPUTE,
                    ty,
                    count: None,
                }
            });
            let layout = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
                label: None,
                entries: &entries.collect::<Vec<_>>(),
            });
            for (side, groups) in groups.iter_mut().enumerate() {
                let entries = members().map(|(place, global)| {
                    let block = wgpu::BufferBinding {
                        buffer: &self.uniforms,
                        offset: 0,
                        size: wgpu::BufferSize::new(BLOCK as u64),
                    };
                    let resource = if is_uniform(global) {
                        wgpu::BindingResource::Buffer(block)
                    } else {
                        self.buffer(global.name.as_ref().unwrap(), side).as_entire_binding()
                    };
                    wgpu::BindGroupEntry { binding: place.binding, resource }
                });
                let descriptor =
                    wgpu::BindGroupDescriptor { label: None, layout: &layout, entries: &entries.collect::<Vec<_>>() };
                groups
                    .push((device.create_bind_group(&descriptor), members().filter(|(_, it)| is_uniform(it)).count()));
            }
            layouts.push(layout);
        }

        let names = module.overrides.iter().filter_map(|(_, it)| it.name.as_deref());
        let constants: Vec<_> = names.filter_map(|name| Some((name, constant(name, farm)?))).collect();
        let bind_group_layouts = &layouts.iter().map(Some).collect::<Vec<_>>();
        let pipeline =
            device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: None,
                layout: Some(&device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
                    bind_group_layouts,
                    ..Default::default()
                })),
                module: &device.create_shader_module(wgpu::ShaderModuleDescriptor {
                    label: None,
                    source: wgpu::ShaderSource::Wgsl(source.into()),
                }),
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
        let swaps = globals.iter().any(|(_, global)| global.name.as_deref() == Some("next_cells"));
        self.passes.push_mut(Pass { pipeline, groups, blocks, workgroups, swaps, period: 1 })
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
                self.tick_offsets
                    .iter()
                    .for_each(|at| uniforms[base + at..][..4].copy_from_slice(&self.tick.to_le_bytes()));
                for pass in self.passes.iter().filter(|pass| self.tick.is_multiple_of(pass.period)) {
                    compute.set_pipeline(&pass.pipeline);
                    let mut offsets = pass.blocks.iter().map(|block| (base + block) as u32);
                    for (index, (group, blocks)) in (0..).zip(&pass.groups[self.side]) {
                        compute.set_bind_group(index, group, &offsets.by_ref().take(*blocks).collect::<Vec<_>>());
                    }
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
    let (main, mut text) = ("pipelines/ant_farm.ron", std::fs::read_to_string("pipelines/ant_farm.ron").unwrap());
    if let Some(start) = text.find("checks: {").filter(|_| !checks) {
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
    let (ratio, with_checks) = (bare / plain, checked / plain);
    println!(
        "{side}², {ants} ants: wgpu {plain:.1} µs a tick, runtime {bare:.1} ({ratio:.3}×), with checks {checked:.1} ({with_checks:.3}×)"
    );
}

fn main() {
    let (gpu, given) = (Gpu::new().unwrap(), std::env::args().filter_map(|it| it.parse().ok()).collect::<Vec<u32>>());
    let cases = given.try_into().map_or(vec![[64, 64, 4000], [4096, 1 << 20, 200]], |case| vec![case]);
    cases.into_iter().for_each(|case| compare(&gpu, case));
}
