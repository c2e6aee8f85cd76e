//! The reports and files that a run was asked for.

mod paths;
mod stream;
mod video;

use std::path::Path;

use indicatif::ProgressBar;
pub use paths::{Flag, OutputPath, Paths, is_stdout};
use stream::{Series, Trace};
pub use stream::{TRACE_VERSION, TraceHeader, csv_line, plain_cell, settings_path};
use video::Video;

use super::args::{self, Run};
use super::{is_closed_pipe, print, say};
use crate::data::{DumpFormat, encode_rgba, extension, write_atomically};
use crate::driver::Observer;
use crate::error::{Error, Result};
use crate::limits::SCRIPT_BYTES;
use crate::model::{BitSelection, Model, Role};
use crate::runtime::block_on;
use crate::{Driver, Finding, Report, Simulation};

pub struct Outputs {
    asked: args::Outputs,
    /// The dumps come first, in the order of `asked.dump`.
    paths: Paths,
    screen: [u32; 2],
    /// How many ticks the run is to take, if that is known.
    planned_ticks: Option<u64>,
    video: Option<Video>,
    series: Option<Series>,
    trace: Option<Trace>,
    /// The tick that was last observed, and the one that was last reported.
    observed: u64,
    reported: Option<u64>,
    bar: ProgressBar,
}

/// What `--json` prints.
#[derive(serde::Serialize)]
struct ReportLine<'a> {
    #[serde(flatten)]
    report: Report,
    #[serde(skip_serializing_if = "Option::is_none")]
    finding: Option<&'a Finding>,
}

impl Outputs {
    /// Finds out now whatever would stop a file from being written at the end.
    pub fn open(run: &Run) -> Result<Self> {
        let asked = run.outputs.clone();
        let paths = paths_of(run);
        paths.check_writable()?;
        for (_, path) in &asked.dump {
            DumpFormat::of(path, asked.png_bits.unwrap_or_default()).map_err(Error::Input)?;
        }
        if let Some(path) = &asked.screenshot
            && extension(path) != "png"
        {
            return Err(Error::Input(format!("`{}` must end in .png", path.display())));
        }
        if let Some(path) = &asked.video {
            Video::check(path, run.screen())?;
        }
        warn_of_idle_flags(run, &paths);
        Ok(Self {
            asked,
            paths,
            screen: run.screen(),
            planned_ticks: run.ticks,
            video: None,
            series: None,
            trace: None,
            observed: 0,
            reported: None,
            bar: ProgressBar::hidden(),
        })
    }

    /// Keeps reports from being drawn over by the progress bar.
    pub fn share_terminal(&mut self, bar: ProgressBar) {
        // Rows that go to the terminal show the progress themselves.
        if self.paths.outputs.iter().any(|output| is_stdout(&output.path)) {
            bar.set_draw_target(indicatif::ProgressDrawTarget::hidden());
        }
        self.bar = bar;
    }

    fn ticks_per_row(&self) -> Option<u64> {
        self.series.as_ref().map(|_| self.asked.every.unwrap_or(1))
    }

    fn ticks_per_frame(&self) -> Option<u64> {
        self.video.as_ref().map(|video| video.ticks_per_frame)
    }

    fn check_clashes(&self, simulation: &Simulation) -> Result<()> {
        let start = simulation.ticks();
        let end = self.planned_ticks.map(|ticks| start.saturating_add(ticks));
        let is_written = |tick: u64| {
            let is_due = self.asked.every.is_some_and(|every| tick.is_multiple_of(every));
            Some(tick) == end || (is_due && tick > start && end.is_none_or(|end| tick < end))
        };
        self.paths.check_clashes(&simulation.pipeline().loader().sources, end.unwrap_or(u64::MAX), is_written)
    }

    fn report(&mut self, simulation: &mut Simulation) -> Result<()> {
        let is_new = self.reported.replace(simulation.ticks()) != Some(simulation.ticks());
        if self.asked.json && (is_new || simulation.finding().is_some()) {
            let line = ReportLine { report: simulation.report()?, finding: simulation.finding() };
            let line = serde_json::to_string(&line).expect("a report has only string keys");
            self.bar.suspend(|| print(line))?;
        }
        Ok(())
    }

    /// Writes the files that show one moment and that are `wanted`. One that fails does not stop the rest.
    fn write_files(&self, driver: &mut Driver, wanted: impl Fn(&OutputPath) -> bool) -> Result<()> {
        let mut outcome = Ok(());
        // The snapshot is the hardest to make again, so it has the first claim on time and disk.
        for flag in [Flag::Save, Flag::Screenshot, Flag::Dump, Flag::Record] {
            for (index, output) in self.paths.outputs.iter().enumerate() {
                if output.flag == flag && wanted(output) {
                    outcome = outcome.and(self.write_file(driver, index));
                }
            }
        }
        outcome
    }

    fn write_file(&self, driver: &mut Driver, index: usize) -> Result<()> {
        let simulation = driver.simulation();
        let path = self.paths.checked_path(index, &simulation.pipeline().loader().sources, simulation.ticks())?;
        match self.paths.outputs[index].flag {
            Flag::Save => simulation.snapshot()?.save(path),
            Flag::Screenshot => {
                let pixels = simulation.screenshot(self.screen)?;
                write(&path, &encode_rgba(&pixels, self.screen).map_err(Error::Input)?)
            }
            Flag::Dump => self.dump(simulation, &self.asked.dump[index].0, &path),
            Flag::Record => write_recording(driver, &path),
            Flag::Video | Flag::Series | Flag::Trace | Flag::ChromeTrace => Ok(()),
        }
    }

    fn dump(&self, simulation: &mut Simulation, name: &str, path: &Path) -> Result<()> {
        let pipeline = simulation.pipeline().clone();
        let Dumped { resource, bits, after } = Dumped::parse(pipeline.model(), name)?;
        let contents = match after {
            Some(pass) => block_on(simulation.captured(resource, pass, self.screen))?,
            None => {
                let id = simulation.readable(resource)?;
                if !simulation.is_state(id) {
                    block_on(simulation.draw(self.screen))?;
                }
                block_on(simulation.contents(id, 0))?
            }
        };
        let mut contents = contents.into_rgba();
        if let Some(bits) = bits {
            contents = bits.unpack(&contents);
        }
        let format = DumpFormat::of(path, self.asked.png_bits.unwrap_or_default());
        write(path, &format.and_then(|format| contents.encode(format, name)).map_err(Error::Input)?)
    }

    fn add_to_series(&mut self, simulation: &mut Simulation) -> Result<()> {
        self.series.as_mut().map_or(Ok(()), |series| series.add_row(simulation))
    }

    fn add_to_video(&mut self, simulation: &mut Simulation) -> Result<()> {
        let Some(video) = &mut self.video else { return Ok(()) };
        let pixels = simulation.screenshot(self.screen)?;
        video.add(simulation.ticks(), pixels)
    }

    fn add_to_trace(&mut self, simulation: &mut Simulation) -> Result<()> {
        self.trace.as_mut().map_or(Ok(()), |trace| trace.add_new_lines(simulation))
    }

    /// The series always ends with the last tick.
    fn finish_series(&mut self, simulation: &mut Simulation) -> Result<()> {
        if self.series.as_ref().is_some_and(|series| series.last_tick != Some(simulation.ticks())) {
            self.add_to_series(simulation)?;
        }
        Ok(())
    }

    /// A frame may still be due on the tick that failed a check.
    fn finish_video(&mut self, simulation: &mut Simulation) -> Result<()> {
        let tick = simulation.ticks();
        let is_owed = |video: &Video| tick.is_multiple_of(video.ticks_per_frame) && video.last_tick != Some(tick);
        let added = if self.video.as_ref().is_some_and(is_owed) { self.add_to_video(simulation) } else { Ok(()) };
        added.and(self.video.take().map_or(Ok(()), Video::finish))
    }
}

/// What `--dump` means by a name such as `cells`, `cells.material` or `cells@fall`.
struct Dumped<'a> {
    resource: &'a str,
    /// Some of its bit fields.
    bits: Option<BitSelection<'a>>,
    /// The pass after which it is wanted.
    after: Option<&'a str>,
}

impl<'a> Dumped<'a> {
    fn parse(model: &'a Model, name: &'a str) -> Result<Self> {
        let mut dumped = Self { resource: name, bits: None, after: None };
        if model.resource(name).is_err()
            && let Some((resource, pass)) = name.split_once('@')
        {
            dumped.resource = resource;
            dumped.after = Some(pass);
        }
        if let Some((resource, path)) = dumped.resource.split_once('.')
            && let Ok(id) = model.resource(resource)
            && model.resources[id].role != Role::Table
        {
            dumped.resource = resource;
            dumped.bits = Some(model.resources[id].select_bits(path).map_err(Error::Input)?);
        }
        Ok(dumped)
    }
}

impl Observer for Outputs {
    fn begin(&mut self, driver: &mut Driver) -> Result<()> {
        let simulation = driver.simulation();
        self.check_clashes(simulation)?;
        for (name, path) in &self.asked.dump {
            let pipeline = simulation.pipeline().clone();
            let Dumped { resource, bits, after } = Dumped::parse(pipeline.model(), name)?;
            let id = match after {
                Some(pass) => simulation.capture_after(resource, pass)?,
                None => simulation.readable(resource)?,
            };
            let stored = &pipeline.model().resources[id].layout;
            let layout = bits.map_or(stored.clone(), |bits| bits.layout(stored));
            DumpFormat::of(path, self.asked.png_bits.unwrap_or_default())
                .and_then(|format| format.check(&layout))
                .map_err(|cause| Error::Input(format!("cannot dump `{name}`: {cause}")))?;
        }
        if self.asked.series.is_some() && simulation.readback_buffers().into_iter().all(|id| !simulation.is_state(id)) {
            return Err(Error::Input("--series needs a buffer with `readback: true`".into()));
        }
        if self.asked.screenshot.is_some() || self.asked.video.is_some() {
            simulation.aim(self.screen)?;
        }
        if let Some(path) = &self.asked.video {
            self.video = Some(Video::start(path, self.screen, simulation.model().rate, self.asked.every)?);
        }
        if let Some(path) = &self.asked.series {
            self.series = Some(Series::create(path, simulation)?);
        }
        if let Some(path) = &self.asked.trace {
            let from = self.paths.snapshot.as_ref().map(|_| simulation.ticks());
            self.trace = Some(Trace::create(path, from)?);
        }
        self.observed = simulation.ticks();
        self.add_to_series(simulation)?;
        self.add_to_video(simulation)
    }

    fn due_in(&self, tick: u64) -> u64 {
        let intervals = [self.asked.every, self.ticks_per_row(), self.ticks_per_frame()];
        intervals.into_iter().flatten().map(|every| every - tick % every).min().unwrap_or(u64::MAX)
    }

    fn observe(&mut self, driver: &mut Driver) -> Result<()> {
        let simulation = driver.simulation();
        self.add_to_trace(simulation)?;
        let tick = simulation.ticks();
        let is_new = std::mem::replace(&mut self.observed, tick) != tick;
        let is_due = |every: Option<u64>| is_new && every.is_some_and(|every| tick.is_multiple_of(every));
        let frame_is_due = is_due(self.ticks_per_frame());
        let row_is_due = is_due(self.ticks_per_row());
        let report_is_due = is_due(self.asked.every);
        if frame_is_due || row_is_due || report_is_due {
            // No output may show a tick that comes after a failed check.
            block_on(simulation.settle_checks())?;
        }
        if frame_is_due {
            self.add_to_video(simulation)?;
        }
        if row_is_due {
            self.add_to_series(simulation)?;
        }
        if report_is_due {
            self.write_files(driver, OutputPath::is_numbered)?;
            self.report(driver.simulation())?;
        }
        Ok(())
    }

    fn end(&mut self, driver: &mut Driver) -> Result<()> {
        let written = self.write_files(driver, |_| true);
        let simulation = driver.simulation();
        let outcomes = [
            written,
            self.add_to_trace(simulation),
            self.finish_series(simulation),
            self.finish_video(simulation),
            self.report(simulation),
            // Even with nothing to write, the run is over only when the GPU has done it without a fault.
            block_on(simulation.loops()).map(drop),
        ];
        outcomes.into_iter().filter(|outcome| !outcome.as_ref().is_err_and(is_closed_pipe)).collect()
    }
}

fn write_recording(driver: &Driver, path: &Path) -> Result<()> {
    let text = driver.recording().unwrap_or_default().to_string();
    if text.len() > SCRIPT_BYTES {
        let limit = SCRIPT_BYTES >> 20;
        say(format_args!(
            "warning: `{}` is over the limit of {limit} MiB, and must be split to be played",
            path.display()
        ));
    }
    write(path, text.as_bytes())
}

/// Replaces a file once the new one is complete, or prints the text.
pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    if is_stdout(path) {
        return print(String::from_utf8_lossy(bytes).trim_end());
    }
    write_atomically(path, |file| file.write_all(bytes))
}

fn paths_of(run: &Run) -> Paths {
    let asked = &run.outputs;
    let mut outputs: Vec<_> = asked.dump.iter().map(|(_, path)| OutputPath::new(Flag::Dump, path)).collect();
    for (flag, path) in [
        (Flag::Screenshot, &asked.screenshot),
        (Flag::Video, &asked.video),
        (Flag::Series, &asked.series),
        (Flag::Save, &asked.save),
        (Flag::Record, &asked.record),
        (Flag::Trace, &asked.trace),
    ] {
        if let Some(path) = path {
            outputs.push(OutputPath::new(flag, path));
        }
    }
    Paths { outputs, prints: asked.json, script: run.script.clone(), snapshot: run.load.clone() }
}

fn warn_of_idle_flags(run: &Run, paths: &Paths) {
    let asked = &run.outputs;
    for output in paths.outputs.iter().filter(|output| output.holds_tick() && !output.is_numbered()) {
        say(format_args!(
            "warning: {} writes one file for the whole run, so `{{tick}}` stays in its name",
            output.flag.name()
        ));
    }
    let is_periodic = asked.json || asked.series.is_some() || asked.video.is_some();
    if asked.every.is_some() && !is_periodic && !paths.outputs.iter().any(OutputPath::is_numbered) {
        say("warning: --every has no effect without --json, --series, --video or a file name that holds `{tick}`");
    }
    if asked.png_bits.is_some() && asked.dump.iter().all(|(_, path)| extension(path) != "png") {
        say("warning: --png-bits has no effect without a --dump to a .png file");
    }
    let draws = asked.screenshot.is_some() || asked.video.is_some() || !asked.dump.is_empty() || run.debug;
    if run.headless && run.size.is_some() && !draws {
        say("warning: --size has no effect in a headless run without --screenshot, --video or --dump");
    }
}
