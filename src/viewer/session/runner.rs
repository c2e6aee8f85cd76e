//! A pipeline that is running in the workbench: its ticks, its reloads and its snapshots for rewinding.

use std::time::Duration;

use super::clock::Clock;
use super::display::Display;
use super::plots::Plotted;
use super::window_size::WindowFollower;
use super::{Context, FRAME, Host};
use crate::driver::Observer;
use crate::platform::Instant;
use crate::runtime::Prepared;
use crate::viewer::protocol::RunStatus;
use crate::{Driver, Error, Launch, Result};

/// The time between the moments that can be rewound to.
const MARK_INTERVAL: Duration = Duration::from_secs(1);
/// Marks are spaced further, if need be, so that making them takes at most one part in this many of the time.
const MARK_SPACING: u32 = 25;
/// The part of a frame that ticks may take.
const TICK_SHARE: f64 = 0.85;
/// The printed values that are shown. All of them are logged.
const SHOWN_PRINTS: usize = 8;

pub struct Runner {
    pub(super) driver: Driver,
    pub(super) clock: Clock,
    pub(super) display: Display,
    pub(super) plotted: Plotted,
    pub(super) window: WindowFollower,
    next_mark: Instant,
    /// Single ticks that have been asked for.
    pub(super) steps: u64,
    /// A preset that has been written to the file, and becomes the chosen one when that reloads.
    pub(super) awaited_preset: Option<String>,
}

impl Runner {
    pub(super) async fn start(
        launch: Launch,
        prepared: Prepared,
        context: &mut Context<impl Host, impl Observer>,
    ) -> Result<Self> {
        let resumes_unscripted = launch.resumes_unscripted();
        let window = WindowFollower::new(launch.decides_window_size(prepared.pipeline.model()));
        let mut driver = launch.start_with(&context.device.gpu, prepared).await?;
        if resumes_unscripted {
            driver.release_inputs().await?;
        }
        if let Some(observer) = &mut context.observer {
            observer.begin(&mut driver)?;
        }
        let mut runner = Self {
            driver,
            clock: Clock::default(),
            display: Display::default(),
            plotted: Plotted::default(),
            window,
            next_mark: Instant::now(),
            steps: 0,
            awaited_preset: None,
        };
        runner.show_new_pipeline(context);
        // A browser may keep the adapter's name to itself.
        let adapter = context.device.gpu.info().name;
        if !adapter.is_empty() {
            context.status.notice(format_args!("running on {adapter}"));
        }
        Ok(runner)
    }

    pub fn is_behind(&self) -> bool {
        self.clock.is_behind()
    }

    fn show_new_pipeline(&mut self, context: &mut Context<impl Host, impl Observer>) {
        for warning in self.driver.simulation().pipeline().warnings() {
            context.status.notice(warning);
        }
        context.status.update(|status| status.problem = None);
        context.host.follow(self.driver.loader());
        self.next_mark = Instant::now();
        self.display.refresh();
        self.publish(context);
    }

    /// Tells the interface how the run stands.
    pub(super) fn publish(&mut self, context: &Context<impl Host, impl Observer>) {
        for warning in self.driver.take_warnings() {
            context.status.notice(warning);
        }
        let undo = self.driver.next_undo();
        let redo = self.driver.next_redo();
        let simulation = self.driver.simulation();
        let prints = simulation.take_prints();
        for print in &prints {
            context.status.log(print);
        }
        let run = RunStatus {
            pipeline: simulation.pipeline().clone(),
            values: simulation.values().to_vec(),
            preset: simulation.preset(),
            disabled: simulation.disabled(),
            ticks: simulation.ticks(),
            seed: simulation.seed(),
            is_debugging: simulation.is_debugging(),
            undo,
            redo,
            orbit: simulation.model().ui.orbit.as_ref().map(|camera| camera.orbit(simulation.env())),
            world: simulation.model().ui.world(simulation.env()),
        };
        context.status.update(|status| {
            if status.run.as_ref().is_none_or(|old| !old.pipeline.is(&run.pipeline)) {
                status.times.clear();
                status.prints.clear();
            }
            status.prints.extend(prints);
            status.prints.drain(..status.prints.len().saturating_sub(SHOWN_PRINTS));
            status.run = Some(run);
            status.paused = context.paused;
            status.marks = self.driver.marks();
            status.ticks_per_second = self.clock.ticks_per_second();
        });
    }

    pub(super) async fn mark_if_due(&mut self) -> Result<()> {
        let started = Instant::now();
        if self.driver.marks().last().is_none_or(|&last| last < self.driver.ticks() && started >= self.next_mark) {
            self.driver.mark_async().await?;
            self.next_mark = Instant::now() + MARK_INTERVAL.max(MARK_SPACING * started.elapsed());
        }
        Ok(())
    }

    pub(super) async fn advance(
        &mut self,
        context: &mut Context<impl Host, impl Observer>,
    ) -> Result<Option<Duration>> {
        let tick_time = self.run_due_ticks(context).await?;
        if tick_time.is_some() {
            self.display.invalidate();
        }
        let drew = self.show(context).await?;
        if drew || tick_time.is_some() {
            self.publish(context);
        }
        Ok(tick_time)
    }

    async fn run_due_ticks(&mut self, context: &mut Context<impl Host, impl Observer>) -> Result<Option<Duration>> {
        let usual_rate = context.limits.rate.unwrap_or(self.driver.simulation().model().rate);
        let rate = if context.paused { 0.0 } else { usual_rate * context.view.speed };
        // Ticks get at least as much time as drawing, where drawing is slow.
        let budget = FRAME.mul_f64(TICK_SHARE).max(self.display.drawing_time());
        let due = self.clock.due(rate, budget).max(std::mem::take(&mut self.steps));
        let ticks = due.min(context.limits.ticks.unwrap_or(u64::MAX));
        if ticks == 0 {
            self.driver.simulation().settle_checks().await?;
            return Ok(None);
        }
        self.driver.repeat_pointer().await?;
        let simulation = self.driver.simulation();
        let plotted = self.plotted.resolve(&context.view.plots, simulation.pipeline(), &mut context.status.lock());
        simulation.sample_each_tick(plotted, self.clock.ticks_per_second()).await?;
        let started = Instant::now();
        let before = self.driver.ticks();
        let outcome = self.run_ticks(ticks, context).await;
        self.plotted.add_ticks(self.driver.simulation(), &mut context.status.lock());
        let ran = if outcome.is_ok() { ticks } else { self.driver.ticks().saturating_sub(before) };
        context.limits.ticks = context.limits.ticks.map(|left| left.saturating_sub(ran));
        outcome?;
        let time = started.elapsed();
        self.clock.record(ticks, time);
        Ok(Some(time.div_f64(ticks as f64)))
    }

    async fn run_ticks(&mut self, mut ticks: u64, context: &mut Context<impl Host, impl Observer>) -> Result<()> {
        if self.time_tick_if_due(context).await? {
            if let Some(observer) = &mut context.observer {
                observer.observe(&mut self.driver)?;
            }
            ticks -= 1;
        }
        match &mut context.observer {
            Some(observer) => self.driver.run(ticks, observer).await?,
            None => self.driver.advance(ticks).await?,
        }
        self.driver.simulation().finish().await
    }

    /// Applies a reload, unless it would lose state, in which case the user is asked first.
    pub(super) async fn propose(
        &mut self,
        build: Result<Prepared>,
        context: &mut Context<impl Host, impl Observer>,
    ) -> Result<()> {
        context.status.update(|status| status.pending_losses.clear());
        match self.driver.propose(build).await {
            Ok(losses) if losses.is_empty() => self.accept(context).await,
            Ok(losses) => {
                let message = format!("this edit would lose state: {}", losses.join("; "));
                context.status.update(|status| {
                    status.pending_losses = losses;
                    status.problem = None;
                });
                context.status.log(message);
                Ok(())
            }
            Err(error) => context.show_load_error(&error),
        }
    }

    pub(super) async fn accept(&mut self, context: &mut Context<impl Host, impl Observer>) -> Result<()> {
        match self.driver.accept().await {
            Ok(Some(_)) => {}
            Ok(None) => return Ok(()),
            Err(error) => return context.show_load_error(&error),
        }
        let simulation = self.driver.simulation();
        let is_loaded = |name: &mut String| simulation.model().presets.iter().any(|preset| preset.name == *name);
        if let Some(name) = self.awaited_preset.take_if(is_loaded) {
            simulation.choose_preset(Some(name)).await?;
        }
        // What was said about the last build no longer holds.
        let is_outdated = |text: &str| text.starts_with("warning") || text.starts_with("reloaded");
        context.status.update(|status| status.notices.retain(|(_, text)| !is_outdated(text)));
        self.show_new_pipeline(context);
        context.status.notice(format_args!("reloaded at tick {}", self.driver.ticks()));
        Ok(())
    }

    pub(super) async fn move_to_new_device(&mut self, context: &mut Context<impl Host, impl Observer>) -> Result<()> {
        let gpu = &context.device.gpu;
        self.driver.move_to(gpu).await?;
        context.host.watch(gpu, self.driver.simulation().pipeline().loader().clone());
        context.status.notice(format_args!("back at tick {}, paused, on a new device", self.driver.ticks()));
        Ok(())
    }

    pub(super) fn pause_after(&mut self, error: &Error, context: &mut Context<impl Host, impl Observer>) {
        context.paused = true;
        self.display.recover_from(error);
        context.host.follow(self.driver.loader());
        self.publish(context);
    }
}
