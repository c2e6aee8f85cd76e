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
use crate::runtime::{LoopReport, Optimisations, PassTime, Simulation, block_on};
use crate::viewer::{FrameTimes, time_frames};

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
    #[serde(flatten)]
    optimisations: Optimisations,
    #[serde(skip_serializing_if = "Option::is_none")]
    frame: Option<FrameTimes>,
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
    block_on(simulation.advance(ticks))?;
    block_on(simulation.finish())?;
    Ok(start.elapsed().as_secs_f64() * 1e3 / ticks as f64)
}

pub fn bench(options: &Bench) -> Result<Status> {
    let pipeline = options.target.loader().until("false").debug(options.debug).load()?;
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

    let estimate = warm_up(&mut simulation, options.warmup)?;
    let warmup = simulation.ticks();
    let fitting = (MEASURE.as_secs_f64() * 1e3 / estimate) as u64;
    let ticks = options.ticks.unwrap_or(fitting.clamp(3, 1_000_000));
    let cpu_before = simulation.cpu_time();
    let samples = take_samples(&mut simulation, ticks)?;
    let cpu_ms_per_tick = (simulation.cpu_time() - cpu_before).as_secs_f64() * 1e3 / ticks as f64;
    let loops = block_on(simulation.loops())?;
    let readback = readback(&mut simulation)?;

    let profiled = if simulation.can_time() { PROFILED.min(ticks) } else { 0 };
    let profiles = block_on(simulation.timed_ticks(profiled))?;
    if let Some(path) = &options.chrome_trace {
        outputs::write(path, chrome_trace(&simulation, &profiles)?.as_bytes())?;
    }

    let frame = match options.frame {
        Some(size) => Some(time_frames(&mut simulation, &gpu, &options.device.open()?, size)?),
        None => None,
    };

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
        copy_gb_per_s: block_on(simulation.copy_speed())?,
        passes: pass_costs(&simulation, &profiles),
        readback,
        loops,
        optimisations: simulation.optimisations(),
        frame,
    };
    if options.json {
        print(json!(figures))?;
    } else {
        print(figures)?;
    }
    Ok(Status::Success)
}

/// Runs `ticks` ticks, or with `None` as many as fit in [`WARM_UP`]. Returns the milliseconds that a tick now takes.
fn warm_up(simulation: &mut Simulation, ticks: Option<u64>) -> Result<f64> {
    let most = ticks.unwrap_or(u64::MAX);
    // The first tick also compiles the runtime's own kernels, so the clock starts after it.
    let mut estimate = time(simulation, most.min(1))?;
    let started = Instant::now();
    while simulation.ticks() < most && (ticks.is_some() || started.elapsed() < WARM_UP) {
        // Each round doubles the number of ticks run.
        let done = simulation.ticks();
        estimate = time(simulation, done.min(most - done))?;
    }
    Ok(estimate)
}

/// Runs `ticks` ticks in nearly equal parts, and returns each part's milliseconds a tick.
fn take_samples(simulation: &mut Simulation, ticks: u64) -> Result<Vec<f64>> {
    let count = SAMPLES.min(ticks);
    let mut samples = Vec::new();
    for index in 0..count {
        let share = ticks / count + u64::from(index < ticks % count);
        samples.push(time(simulation, share)?);
    }
    Ok(samples)
}

/// Reads only the readback buffers. A report would hash the whole state, and a GPU that is left idle for so long
/// slows its clock.
fn readback(simulation: &mut Simulation) -> Result<IndexMap<String, serde_json::Value>> {
    let mut buffers = IndexMap::new();
    for id in simulation.readback_buffers() {
        if simulation.is_state(id) || simulation.model().resources[id].role == Role::Cache {
            buffers.insert(simulation.model().resources[id].name.clone(), block_on(simulation.contents(id, 0))?.json());
        }
    }
    Ok(buffers)
}

fn pass_name<'a>(simulation: &'a Simulation, time: &PassTime) -> &'a str {
    time.step.map_or(CHECKS, |step| simulation.model().step_name(step))
}

/// Each pass's GPU milliseconds a tick. `profiles` has a list of times for each tick.
fn pass_costs(simulation: &Simulation, profiles: &[Vec<PassTime>]) -> IndexMap<String, f64> {
    let mut times_by_pass = IndexMap::new();
    for (tick, profile) in profiles.iter().enumerate() {
        for time in profile {
            let by_tick = times_by_pass.entry(pass_name(simulation, time)).or_insert_with(|| vec![0.0; profiles.len()]);
            by_tick[tick] += time.length;
        }
    }
    times_by_pass.into_iter().map(|(name, times)| (name.to_owned(), cost_per_tick(times))).collect()
}

/// The times in the Trace Event Format, which counts in microseconds.
fn chrome_trace(simulation: &Simulation, profiles: &[Vec<PassTime>]) -> Result<String> {
    let Some(first) = profiles.iter().flatten().next() else {
        return Err(Error::Input("there are no GPU times for --chrome-trace".into()));
    };
    let mut events = Vec::new();
    for time in profiles.iter().flatten() {
        events.push(json!({
            "name": pass_name(simulation, time),
            "ph": "X",
            "pid": 1,
            "tid": 1,
            "ts": (time.start - first.start) * 1e3,
            "dur": time.length * 1e3,
        }));
    }
    Ok(json!({"traceEvents": events}).to_string())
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
        if let Some(FrameTimes { shared_device_ms: shared, own_device_ms: own }) = &self.frame {
            write!(f, "\nframe       {shared:.3} ms on a shared device, {own:.3} ms through the CPU")?;
        }
        for (name, time) in &self.passes {
            write!(f, "\n{time:>10.4} ms  {name}")?;
        }
        write!(f, "{}", self.optimisations)?;
        for (name, fields) in &self.readback {
            write!(f, "\n{name}: {fields}")?;
        }
        Ok(())
    }
}
