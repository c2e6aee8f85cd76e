//! Makes what the interface shows: the picture, the overlay, plots, pass times and the inspected resource.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use super::Worker;
use crate::error::{Error, Result};
use crate::model::{PassId, Step, resolve_reading};
use crate::runtime::{PassTime, Readings, Simulation, block_on};
use crate::syntax::pipeline::Stage;
use crate::viewer::link::{Inspected, Inspection, Picture, Status};

const TIMING_INTERVAL: Duration = Duration::from_millis(300);
const INSPECTION_INTERVAL: Duration = Duration::from_millis(100);
/// Inspecting takes no more than one part in this many of the time.
const INSPECTION_RESTRAINT: u32 = 5;
const PLOT_POINTS: usize = 3600;

#[derive(Default)]
pub struct Display {
    /// Whether the picture is out of date, and whether the inspected resource is.
    pub stale: bool,
    inspection_stale: bool,
    /// Whether a frame is being drawn, and whether that failed, so that it is not tried until something changes.
    pub drawing: bool,
    pub broken: bool,
    /// How long the last picture took.
    pub cost: Duration,
    /// When each is next due; `None` means at once.
    tick_times: Option<Instant>,
    frame_times: Option<Instant>,
    inspection: Option<Instant>,
}

impl Display {
    pub fn refresh(&mut self) {
        *self = Self { stale: true, cost: self.cost, ..Self::default() };
    }
}

fn is_due(when: Option<Instant>) -> bool {
    when.is_none_or(|when| Instant::now() >= when)
}

impl Worker<'_> {
    pub(super) fn wants_tick_times(&mut self) -> bool {
        self.wishes.timed && is_due(self.display.tick_times) && self.driver.simulation().can_time()
    }

    pub(super) fn time_tick(&mut self) -> Result<()> {
        self.display.tick_times = Some(Instant::now() + TIMING_INTERVAL);
        let pass_times = block_on(self.driver.timed_tick())?;
        self.store_times(Stage::Tick, &pass_times);
        Ok(())
    }

    fn store_times(&mut self, stage: Stage, pass_times: &[PassTime]) {
        let mut times = HashMap::<Step, f64>::new();
        for time in pass_times {
            if let Some(step) = time.step {
                *times.entry(step).or_default() += time.length;
            }
        }
        let mut status = self.user.back.status.lock();
        for node in self.driver.simulation().pipeline().dag(stage).node_weights() {
            match times.get(&node.step) {
                Some(&time) => {
                    _ = status.times.entry(node.step).and_modify(|old| *old += (time - *old) * 0.4).or_insert(time)
                }
                None => _ = status.times.remove(&node.step),
            }
        }
    }

    /// Says whether anything new was shown.
    pub(super) fn show(&mut self, ticked: bool) -> Result<bool> {
        self.display.stale |= ticked;
        self.display.inspection_stale |= self.display.stale;
        // A hidden window takes no pictures, so none are drawn for it.
        let wanted =
            !self.wishes.screen.contains(&0) && self.user.back.status.lock().picture.is_none() && !self.display.broken;
        let draws = wanted && std::mem::take(&mut self.display.stale);
        if draws {
            self.display.drawing = true;
            self.draw()?;
            self.display.drawing = false;
        }
        let due = wanted && self.display.inspection_stale && is_due(self.display.inspection);
        if let Some(inspection) = self.wishes.inspection.as_ref().filter(|_| due) {
            let (started, inspected) = (Instant::now(), inspect(self.driver.simulation(), inspection)?);
            self.display.inspection =
                Some(Instant::now() + INSPECTION_INTERVAL.max(INSPECTION_RESTRAINT * started.elapsed()));
            self.display.inspection_stale = false;
            self.user.back.update(|status| status.inspected = Some(inspected));
        }
        Ok(draws)
    }

    fn draw(&mut self) -> Result<()> {
        let started = Instant::now();
        let size = self.wishes.screen;
        let simulation = self.driver.simulation();
        simulation.look(self.wishes.gaze);
        if self.wishes.timed && is_due(self.display.frame_times) && simulation.can_time() {
            self.display.frame_times = Some(started + TIMING_INTERVAL);
            let pass_times = block_on(simulation.timed_draw(size))?;
            self.store_times(Stage::Frame, &pass_times);
        } else {
            block_on(simulation.draw(size))?;
        }
        let simulation = self.driver.simulation();
        let frame = block_on(simulation.frame())?;
        let image = egui::ColorImage::new(size.map(|side| side as usize), bytemuck::pod_collect_to_vec(&frame.pixels));
        self.display.cost = started.elapsed();

        let (model, env) = (simulation.model(), simulation.env());
        let readings = Readings { ticks_per_second: self.clock.ticks_per_second(), ..frame.readings };
        let line = |pieces: &Vec<crate::model::Piece>| {
            pieces.iter().map(|it| it.show(env, model, &|it| readings.get(it))).collect()
        };
        self.user.back.update(|status| {
            status.overlay = model.ui.overlay.iter().map(line).collect();
            (status.picture, status.loops) = (Some(Picture { image, lens: env.lens }), frame.loops);
            plot(status, &self.wishes.plots, simulation, &readings);
        });
        Ok(())
    }
}

fn plot(status: &mut Status, wanted: &[String], simulation: &Simulation, readings: &Readings) {
    let (model, tick) = (simulation.model(), simulation.ticks() as f64);
    status.plots.retain(|text, _| wanted.contains(text));
    for text in wanted {
        let declared = model.ui.plots.iter().find(|plot| plot.text == *text).cloned();
        let points = declared.map_or_else(|| resolve_reading(model, text), Ok).map(|reading| {
            let mut points = status.plots.remove(text).and_then(std::result::Result::ok).unwrap_or_default();
            // After a rewind or a reset, what came later is no longer so.
            while points.pop_back_if(|point| point[0] >= tick).is_some() {}
            points.drain(..points.len().saturating_sub(PLOT_POINTS));
            let value = reading.formula.expr.read_out(simulation.env(), &|it| readings.get(it));
            points.extend(value.is_finite().then_some([tick, value]));
            points
        });
        status.plots.insert(text.clone(), points);
    }
}

fn inspect(simulation: &mut Simulation, Inspection { resource: name, after }: &Inspection) -> Result<Inspected> {
    let model = simulation.model();
    let Some(id) = model.resource(name).ok() else {
        return Ok(Err(format!("`{name}` is no longer declared")));
    };
    let pass = after
        .as_ref()
        .and_then(|(stage, name)| model.passes.iter().position(|it| it.stage == *stage && it.name == *name));
    let levels = match pass {
        Some(pass) => block_on(simulation.peek(id, PassId(pass))),
        None => simulation.readable(name).and_then(|id| block_on(simulation.levels(id))).map(Some),
    };
    match levels {
        Ok(levels) => {
            Ok(levels.map(Into::into).ok_or_else(|| "that pass does not run now, or this cannot be read back".into()))
        }
        Err(error @ Error::Gpu(_)) => Err(error),
        Err(error) => Ok(Err(error.to_string())),
    }
}
