//! Makes what the interface shows: the picture, the overlay, plots, pass times and the inspected resource.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use super::runner::Runner;
use super::{Context, Host, Pictures};
use crate::data::Contents;
use crate::driver::Observer;
use crate::model::{PassId, Piece, Step};
use crate::platform::Instant;
use crate::runtime::{PassTime, Readings};
use crate::syntax::pipeline::Stage;
use crate::viewer::protocol::{Inspected, Inspection, Status};
use crate::{Error, Result, Simulation};

const TIMING_INTERVAL: Duration = Duration::from_millis(300);
/// How much of a pass's new time goes into the one that is shown.
const TIMING_WEIGHT: f64 = 0.4;
const INSPECTION_INTERVAL: Duration = Duration::from_millis(100);
/// Inspecting takes no more than one part in this many of the time.
const INSPECTION_SPACING: u32 = 5;

#[derive(Default)]
pub struct Display {
    pictures: Pictures,
    picture_is_stale: bool,
    inspection_is_stale: bool,
    is_drawing: bool,
    /// Whether drawing has failed. It is not tried again until something changes.
    is_broken: bool,
    drawing_time: Duration,
    /// When each is next due; `None` means at once.
    next_tick_timing: Option<Instant>,
    next_frame_timing: Option<Instant>,
    next_inspection: Option<Instant>,
}

impl Display {
    /// Takes in that the state or the camera has changed.
    pub fn invalidate(&mut self) {
        self.picture_is_stale = true;
        self.inspection_is_stale = true;
    }

    /// Makes everything anew at once, even a picture that has failed before.
    pub fn refresh(&mut self) {
        self.invalidate();
        self.is_broken = false;
        self.next_tick_timing = None;
        self.next_frame_timing = None;
        self.next_inspection = None;
    }

    pub fn recover_from(&mut self, error: &Error) {
        // These say nothing against the picture. A finding in `frame` is reported only once.
        if !matches!(error, Error::Check(_) | Error::Finding(_) | Error::UntilReached { .. }) {
            self.is_broken = self.is_drawing;
        }
        self.is_drawing = false;
        self.invalidate();
    }

    /// How long the last picture took.
    pub fn drawing_time(&self) -> Duration {
        self.drawing_time
    }
}

fn is_due(when: Option<Instant>) -> bool {
    when.is_none_or(|when| Instant::now() >= when)
}

impl Runner {
    /// Now and then, while times are shown, runs one tick with each pass timed. Says whether it did.
    pub(super) async fn time_tick_if_due(&mut self, context: &Context<impl Host, impl Observer>) -> Result<bool> {
        if !context.view.times_passes || !is_due(self.display.next_tick_timing) || !self.driver.simulation().can_time()
        {
            return Ok(false);
        }
        self.display.next_tick_timing = Some(Instant::now() + TIMING_INTERVAL);
        let times = self.driver.timed_tick().await?;
        store_times(&mut context.status.lock(), self.driver.simulation(), Stage::Tick, &times);
        Ok(true)
    }

    /// Says whether it drew a picture.
    pub(super) async fn show(&mut self, context: &Context<impl Host, impl Observer>) -> Result<bool> {
        // A hidden window takes no pictures, so no more are drawn for it.
        let is_awaited = !context.view.screen.contains(&0) && context.status.lock().picture.is_none();
        if !is_awaited || self.display.is_broken {
            return Ok(false);
        }
        let draws = std::mem::take(&mut self.display.picture_is_stale);
        if draws {
            self.display.is_drawing = true;
            self.draw(context).await?;
            self.display.is_drawing = false;
        }
        Ok(draws)
    }

    pub(super) async fn inspect_if_due(&mut self, context: &Context<impl Host, impl Observer>) -> Result<()> {
        let Some(inspection) = &context.view.inspection else { return Ok(()) };
        if !self.display.inspection_is_stale || self.display.is_broken || !is_due(self.display.next_inspection) {
            return Ok(());
        }
        let started = Instant::now();
        self.display.inspection_is_stale = false;
        self.display.is_drawing = true;
        let levels = inspect(self.driver.simulation(), inspection).await?;
        let inspected = Inspected { resource: inspection.resource.clone(), levels };
        self.display.is_drawing = false;
        let pause = INSPECTION_INTERVAL.max(INSPECTION_SPACING * started.elapsed());
        self.display.next_inspection = Some(Instant::now() + pause);
        context.status.update(|status| status.inspected = Some(inspected));
        Ok(())
    }

    async fn draw(&mut self, context: &Context<impl Host, impl Observer>) -> Result<()> {
        let started = Instant::now();
        let view = &context.view;
        let simulation = self.driver.simulation();
        simulation.set_camera(view.camera);
        if view.times_passes && is_due(self.display.next_frame_timing) && simulation.can_time() {
            self.display.next_frame_timing = Some(started + TIMING_INTERVAL);
            let times = simulation.timed_draw(view.screen).await?;
            store_times(&mut context.status.lock(), simulation, Stage::Frame, &times);
        }
        let shared = (view.shared_device == Some(context.device.id)).then_some(&context.device);
        let picture = self.display.pictures.draw(simulation, view.screen, shared).await?;
        let readings = Readings { ticks_per_second: self.clock.ticks_per_second(), ..simulation.readings().await? };
        simulation.check_fused_loops().await?;
        let loops = if view.times_passes { simulation.loops().await? } else { Default::default() };
        self.display.drawing_time = started.elapsed();

        let model = simulation.model();
        let show = |piece: &Piece| piece.show(simulation.env(), model, &|field| readings.get(field));
        context.status.update(|status| {
            status.overlay = model.ui.overlay.iter().map(|line| line.iter().map(show).collect()).collect();
            status.picture = Some(picture);
            status.loops = loops;
            self.plotted.resolve(&view.plots, simulation.pipeline(), status);
            self.plotted.add_present(simulation, &readings, status);
        });
        Ok(())
    }
}

fn store_times(status: &mut Status, simulation: &Simulation, stage: Stage, pass_times: &[PassTime]) {
    let mut totals = HashMap::<Step, f64>::new();
    for time in pass_times {
        if let Some(step) = time.step {
            *totals.entry(step).or_default() += time.length;
        }
    }
    for node in simulation.pipeline().dag(stage).node_weights() {
        let Some(&total) = totals.get(&node.step) else {
            status.times.remove(&node.step);
            continue;
        };
        let shown = status.times.entry(node.step).or_insert(total);
        *shown += (total - *shown) * TIMING_WEIGHT;
    }
}

/// Only a failure of the device is an error. Any other is something to show.
async fn inspect(
    simulation: &mut Simulation,
    inspection: &Inspection,
) -> Result<std::result::Result<Arc<[Contents]>, String>> {
    let model = simulation.model();
    let name = &inspection.resource;
    let Ok(id) = model.resource(name) else {
        return Ok(Err(format!("`{name}` is no longer declared")));
    };
    let pass = inspection.after.as_ref().and_then(|(stage, name)| {
        model.passes.iter().position(|pass| pass.stage == *stage && pass.name == *name).map(PassId)
    });
    let levels = match (pass, simulation.readable(name)) {
        (Some(pass), _) => simulation.peek(id, pass).await,
        (None, Ok(id)) => simulation.levels(id).await.map(Some),
        (None, Err(error)) => Err(error),
    };
    match levels {
        Ok(Some(levels)) => Ok(Ok(levels.into())),
        Ok(None) => Ok(Err("that pass does not run now, or this cannot be read back".into())),
        Err(error @ Error::Gpu(_)) => Err(error),
        Err(error) => Ok(Err(error.to_string())),
    }
}
