//! `bench`. The headline comes from ticks that run exactly as they always do; passes are timed in later ticks.

use std::time::{Duration, Instant};

use indexmap::IndexMap;
use serde::Serialize;
use serde_json::json;

use super::args::Bench;
use super::outputs::{self, Flag, OutputPath, Paths};
use super::{Status, print, say};
use crate::error::{Error, Result};
use crate::model::Role;
use crate::runtime::{LoopReport, PassTime, Simulation};

const WARM_UP: Duration = Duration::from_millis(500);
const MEASURE: Duration = Duration::from_secs(2);
/// The timed ticks are cut into this many samples.
const SAMPLES: u64 = 9;
/// Ticks whose passes are timed.
const PROFILED: u64 = 16;
/// The owner of the copies that feed the checks.
const CHECKS: &str = "(checks)";

#[derive(Serialize)]
struct Figures {
    adapter: String,
    backend: String,
    warmup: u64,
    ticks: u64,
    /// The median sample's wall time, CPU work included.
    ms_per_tick: f64,
    ms_per_tick_min: f64,
    ms_per_tick_max: f64,
    /// Recording, encoding and submitting.
    cpu_ms_per_tick: f64,
    gpu_bytes: u64,
    copy_gb_per_s: f64,
    /// GPU milliseconds a tick; empty if the adapter has no timestamps.
    passes: IndexMap<String, f64>,
    /// After the last of `ticks`. Unlike a report, it has caches too.
    readback: IndexMap<String, serde_json::Value>,
    loops: IndexMap<String, LoopReport>,
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// The median of the ticks in which a pass ran, spread over those in which it did not.
fn cost_per_tick(times: Vec<f64>) -> f64 {
    let ran: Vec<_> = times.iter().copied().filter(|&time| time > 0.0).collect();
    let share = ran.len() as f64 / times.len() as f64;
    if ran.is_empty() { 0.0 } else { median(ran) * share }
}

/// Runs ticks to their end on the GPU, and returns the milliseconds for each.
fn time(simulation: &mut Simulation, ticks: u64) -> Result<f64> {
    let start = Instant::now();
    simulation.advance(ticks)?;
    simulation.finish()?;
    Ok(start.elapsed().as_secs_f64() * 1e3 / ticks as f64)
}

pub fn bench(options: &Bench) -> Result<Status> {
    let pipeline = options.target.loader().load()?;
    for warning in pipeline.warnings() {
        say(warning);
    }
    if let Some(path) = &options.chrome_trace {
        let paths = Paths { outputs: vec![OutputPath::new(Flag::ChromeTrace, path)], prints: true, ..Paths::default() };
        paths.check_writable()?;
        paths.checked_path(0, &pipeline.loader().sources, 0)?;
    }
    let gpu = options.device.open()?;
    super::guard_deadline(&gpu);
    let mut simulation = Simulation::new(&gpu, pipeline, options.seed)?;

    // The first tick also compiles the runtime's own kernels.
    let mut estimate = time(&mut simulation, options.warmup.map_or(1, |ticks| ticks.min(1)))?;
    let started = Instant::now();
    while options.warmup.map_or(started.elapsed() < WARM_UP, |ticks| simulation.ticks() < ticks) {
        let ticks = simulation.ticks().min(options.warmup.map_or(u64::MAX, |ticks| ticks - simulation.ticks()));
        estimate = time(&mut simulation, ticks)?;
    }
    let ticks = options.ticks.unwrap_or(((MEASURE.as_secs_f64() * 1e3 / estimate) as u64).clamp(3, 1_000_000));
    let (warmup, count, cpu) = (simulation.ticks(), SAMPLES.min(ticks), simulation.cpu_time());
    let sample = |index: u64| time(&mut simulation, ticks / count + u64::from(index < ticks % count));
    let samples = (0..count).map(sample).collect::<Result<Vec<_>>>()?;
    let cpu_ms_per_tick = (simulation.cpu_time() - cpu).as_secs_f64() * 1e3 / ticks as f64;
    // Not a report, which hashes the whole state: a GPU that is left idle for so long slows its clock.
    let (mut readback, loops) = (IndexMap::new(), simulation.loops()?);
    for id in simulation.readback_buffers() {
        if simulation.is_state(id) || simulation.model().resources[id].role == Role::Cache {
            readback.insert(simulation.model().resources[id].name.clone(), simulation.contents(id, 0)?.json());
        }
    }

    let profiled = if simulation.can_time() { PROFILED.min(ticks) } else { 0 };
    let profiles = simulation.timed_ticks(profiled)?;
    let name = |interval: &PassTime| interval.step.map_or(CHECKS, |step| simulation.model().step_name(step)).to_owned();
    let mut passes = IndexMap::<_, Vec<f64>>::new();
    for (tick, interval) in profiles.iter().enumerate().flat_map(|(tick, all)| all.iter().map(move |it| (tick, it))) {
        passes.entry(name(interval)).or_insert_with(|| vec![0.0; profiles.len()])[tick] += interval.length;
    }
    if let Some(path) = &options.chrome_trace {
        let first = profiles
            .iter()
            .flatten()
            .next()
            .ok_or_else(|| Error::Input("there are no GPU times for --chrome-trace".into()))?;
        let event = |it: &PassTime| json!({"name": name(it), "ph": "X", "pid": 1, "tid": 1, "ts": (it.start - first.start) * 1e3, "dur": it.length * 1e3});
        let trace = json!({"traceEvents": profiles.iter().flatten().map(event).collect::<Vec<_>>()});
        outputs::write(path, trace.to_string().as_bytes())?;
    }

    let info = gpu.info();
    let figures = Figures {
        adapter: info.name,
        backend: info.backend.to_str().into(),
        warmup,
        ticks,
        ms_per_tick_min: samples.iter().copied().fold(f64::INFINITY, f64::min),
        ms_per_tick_max: samples.iter().copied().fold(0.0, f64::max),
        ms_per_tick: median(samples),
        cpu_ms_per_tick,
        gpu_bytes: simulation.gpu_bytes(),
        copy_gb_per_s: simulation.copy_speed()?,
        passes: passes.into_iter().map(|(name, times)| (name, cost_per_tick(times))).collect(),
        readback,
        loops,
    };
    if options.json { print(json!(figures)) } else { print(figures) }.map(|()| Status::Success)
}

impl std::fmt::Display for Figures {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        writeln!(f, "{} ({}), {} ticks after {} to warm up", self.adapter, self.backend, self.ticks, self.warmup)?;
        writeln!(
            f,
            "wall time   {:.4} ms a tick (samples from {:.4} to {:.4})",
            self.ms_per_tick, self.ms_per_tick_min, self.ms_per_tick_max
        )?;
        writeln!(f, "CPU time    {:.4} ms a tick", self.cpu_ms_per_tick)?;
        writeln!(f, "GPU memory  {:.1} MiB", self.gpu_bytes as f64 / f64::from(1 << 20))?;
        write!(f, "copy speed  {:.1} GB/s", self.copy_gb_per_s)?;
        self.passes.iter().try_for_each(|(name, time)| write!(f, "\n{time:>10.4} ms  {name}"))?;
        self.readback.iter().try_for_each(|(name, fields)| write!(f, "\n{name}: {fields}"))
    }
}
