//! The reports and files that a run was asked for.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use indicatif::ProgressBar;

use super::args::{self, Run};
use super::video::Video;
use super::{is_closed_pipe, print};
use crate::data::{DumpFormat, check_writable, encode_rgba, extension, write_atomically};
use crate::error::{Error, Result};
use crate::runtime::{Observer, Simulation};

/// In a file's name, the number of ticks run.
const TICK: &str = "{tick}";
/// The first line of a trace.
pub const TRACE_HEADER: &str = r#"{"passgraph_trace":1}"#;

pub struct Outputs {
    asked: args::Outputs,
    screen: [u32; 2],
    video: Option<Video>,
    /// With its columns, which stay as they began through reloads.
    series: Option<(csv::Writer<File>, Vec<String>)>,
    trace: Option<BufWriter<File>>,
    /// The tick that was last observed, and the one that was last reported.
    observed: u64,
    reported: Option<u64>,
    bar: ProgressBar,
}

fn at_tick(path: &Path, tick: u64) -> PathBuf {
    path.to_str().map_or(path.into(), |text| text.replace(TICK, &format!("{tick:06}")).into())
}

fn write(path: &Path, bytes: std::result::Result<Vec<u8>, String>) -> Result<()> {
    let bytes = bytes.map_err(Error::Input)?;
    write_atomically(path, |file| file.write_all(&bytes))
}

impl Outputs {
    /// Finds out now whatever would stop a file from being written at the end.
    pub fn open(run: &Run) -> Result<Self> {
        let asked = run.outputs.clone();
        let singles = [&asked.screenshot, &asked.video, &asked.series, &asked.save, &asked.record, &asked.trace];
        let paths: Vec<_> = asked.dump.iter().map(|(_, path)| path).chain(singles.into_iter().flatten()).collect();
        for (index, path) in paths.iter().enumerate() {
            check_writable(&at_tick(path, 0))?;
            if paths[..index].contains(path) || run.target.pipeline == **path {
                return Err(Error::Input(format!(
                    "`{}` is named twice, and one would overwrite the other",
                    path.display()
                )));
            }
        }
        asked.dump.iter().try_for_each(|(_, path)| DumpFormat::of(path).map(drop)).map_err(Error::Input)?;
        if let Some(path) = asked.screenshot.as_ref().filter(|path| extension(path) != "png") {
            return Err(Error::Input(format!("`{}` must end in .png", path.display())));
        }
        asked.video.as_deref().map(Video::check).transpose()?;
        let (video, series, trace, observed, reported) = Default::default();
        Ok(Self { asked, screen: run.screen(), video, series, trace, observed, reported, bar: ProgressBar::hidden() })
    }

    /// Keeps reports from being drawn over by the progress bar.
    pub fn share_terminal(&mut self, bar: ProgressBar) {
        self.bar = bar;
    }

    fn every(&self) -> Option<u64> {
        self.asked.every.or(self.series.as_ref().map(|_| 1))
    }

    fn video_every(&self) -> Option<u64> {
        self.video.as_ref().map(|video| self.asked.every.unwrap_or(video.natural_every))
    }

    fn report(&mut self, simulation: &mut Simulation) -> Result<()> {
        if self.asked.json && self.reported.replace(simulation.ticks()) != Some(simulation.ticks()) {
            let line = serde_json::to_string(&simulation.report()?).expect("a report has only string keys");
            self.bar.suspend(|| print(line))?;
        }
        Ok(())
    }

    /// Writes each file, or with `numbered` only those that are named by tick. One that fails does not stop the rest.
    fn write_files(&self, simulation: &mut Simulation, numbered: bool) -> Result<()> {
        let tick = simulation.ticks();
        let due = |path: &PathBuf| (!numbered || path.to_string_lossy().contains(TICK)).then(|| at_tick(path, tick));
        let mut outcomes = Vec::new();
        if let Some(path) = self.asked.save.as_ref().and_then(due) {
            outcomes.push(simulation.snapshot().and_then(|snapshot| snapshot.save(path)));
        }
        if let Some(path) = self.asked.screenshot.as_ref().and_then(due) {
            outcomes.push(
                simulation.screenshot(self.screen).and_then(|pixels| write(&path, encode_rgba(&pixels, self.screen))),
            );
        }
        for (name, path) in self.asked.dump.iter().filter_map(|(name, path)| Some((name, due(path)?))) {
            outcomes.push(self.dump(simulation, name, &path));
        }
        if let Some((path, log)) = self.asked.record.as_ref().and_then(due).zip(simulation.log()) {
            outcomes.push(write(&path, Ok(log.to_string().into())));
        }
        outcomes.into_iter().collect()
    }

    fn dump(&self, simulation: &mut Simulation, name: &str, path: &Path) -> Result<()> {
        let id = simulation.readable(name)?;
        if !simulation.is_state(id) {
            simulation.draw(self.screen)?;
        }
        let mut contents = simulation.contents(id, 0)?;
        if simulation.model().resources[id].is_bgra() {
            contents.swap_red_and_blue();
        }
        write(path, DumpFormat::of(path).and_then(|format| contents.encode(format)))
    }

    fn add_to_series(&mut self, simulation: &mut Simulation) -> Result<()> {
        let (Some((writer, columns)), Some(path)) = (&mut self.series, &self.asked.series) else { return Ok(()) };
        let (readings, mut values) = (simulation.readings()?, indexmap::IndexMap::new());
        for id in simulation.readback_buffers().into_iter().filter(|&id| simulation.is_state(id)) {
            let (resource, count) = (&simulation.model().resources[id], simulation.env().shapes[id].count());
            resource.layout.each_scalar(&resource.name, 0, count, &mut |name, scalar, offset| {
                values.insert(name.to_owned(), scalar.text(&readings.now[&id][offset..]));
            });
        }
        let mut rows = Vec::new();
        if columns.is_empty() {
            columns.extend(values.keys().cloned());
            // A spreadsheet would run a cell that starts like a formula.
            let plain = |name: &String| {
                if name.starts_with(['=', '+', '-', '@', '\t', '\r']) { format!("'{name}") } else { name.clone() }
            };
            rows.push(["ticks".to_owned()].into_iter().chain(columns.iter().map(plain)).collect::<Vec<_>>());
        }
        let cells = columns.iter().map(|column| values.swap_remove(column).unwrap_or_default());
        rows.push([simulation.ticks().to_string()].into_iter().chain(cells).collect());
        let written = rows.iter().try_for_each(|row| writer.write_record(row));
        written.map_err(Into::into).and_then(|()| writer.flush()).map_err(Error::io(path))
    }

    fn add_to_video(&mut self, simulation: &mut Simulation) -> Result<()> {
        self.video.as_mut().map_or(Ok(()), |video| video.add(simulation.screenshot(self.screen)?))
    }

    fn add_to_trace(&mut self, simulation: &mut Simulation) -> Result<()> {
        let (Some(file), Some(path)) = (&mut self.trace, &self.asked.trace) else { return Ok(()) };
        let written =
            simulation.take_trace().iter().try_for_each(|line| writeln!(file, "{}", serde_json::to_string(line)?));
        written.and_then(|()| file.flush()).map_err(Error::io(path))
    }
}

impl Observer for Outputs {
    fn begin(&mut self, simulation: &mut Simulation) -> Result<()> {
        for (name, path) in &self.asked.dump {
            let layout = &simulation.model().resources[simulation.readable(name)?].layout;
            DumpFormat::of(path)
                .and_then(|format| format.check(layout))
                .map_err(|cause| Error::Input(format!("cannot dump `{name}`: {cause}")))?;
        }
        if self.asked.series.is_some() && simulation.readback_buffers().into_iter().all(|id| !simulation.is_state(id)) {
            return Err(Error::Input("--series needs a buffer with `readback: true`".into()));
        }
        if self.asked.screenshot.is_some() || self.asked.video.is_some() {
            simulation.aim(self.screen)?;
        }
        let create = |path: &PathBuf| File::create(path).map_err(Error::io(path));
        self.series = self
            .asked
            .series
            .as_ref()
            .map(create)
            .transpose()?
            .map(|file| (csv::Writer::from_writer(file), Vec::new()));
        if let Some(path) = &self.asked.trace {
            writeln!(self.trace.insert(BufWriter::new(create(path)?)), "{TRACE_HEADER}").map_err(Error::io(path))?;
        }
        let rate = simulation.model().rate;
        self.video = self.asked.video.as_deref().map(|path| Video::start(path, self.screen, rate)).transpose()?;
        self.observed = simulation.ticks();
        self.add_to_series(simulation)?;
        self.add_to_video(simulation)
    }

    fn due_in(&self, tick: u64) -> u64 {
        [self.every(), self.video_every()]
            .into_iter()
            .flatten()
            .map(|every| every - tick % every)
            .min()
            .unwrap_or(u64::MAX)
    }

    fn observe(&mut self, simulation: &mut Simulation) -> Result<()> {
        self.add_to_trace(simulation)?;
        let tick = simulation.ticks();
        let is_new = std::mem::replace(&mut self.observed, tick) != tick;
        let due = |every: Option<u64>| is_new && every.is_some_and(|every| tick.is_multiple_of(every));
        if due(self.video_every()) || due(self.every()) {
            // An output must not show a tick that comes after a failed check.
            simulation.settle_checks()?;
        }
        if due(self.video_every()) {
            self.add_to_video(simulation)?;
        }
        if due(self.every()) {
            self.add_to_series(simulation)?;
        }
        if due(self.asked.every) {
            self.write_files(simulation, true)?;
            self.report(simulation)?;
        }
        Ok(())
    }

    fn end(&mut self, simulation: &mut Simulation) -> Result<()> {
        let between_rows = self.every().is_some_and(|every| !simulation.ticks().is_multiple_of(every));
        let outcomes = [
            self.write_files(simulation, false),
            self.add_to_trace(simulation),
            if between_rows { self.add_to_series(simulation) } else { Ok(()) },
            self.video.take().map_or(Ok(()), Video::finish),
            self.report(simulation).or_else(|error| if is_closed_pipe(&error) { Ok(()) } else { Err(error) }),
            // Even with nothing to write, the run is over only when the GPU has done it without a fault.
            simulation.loops().map(drop),
        ];
        outcomes.into_iter().collect()
    }
}
