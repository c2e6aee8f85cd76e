//! How a run begins.

use indexmap::IndexMap;

use super::script::Progress;
use super::{Driver, History, Marks, PhysicalInput, Player, Script};
use crate::error::Result;
use crate::gpu::Gpu;
use crate::model::{Model, PinnedRow};
use crate::runtime::{Loader, Prepared, Simulation, Snapshot};

/// Says how a run begins: with which script, from which snapshot. Finish with [`Launch::start`].
///
/// ```
/// use passgraph::{Gpu, Launch, Pipeline, Script};
///
/// let script = Script::parse(r#"Script(version: 1, events: [Stroke(tick: 5, points: [(2, 2), (9, 2)])])"#)?;
/// let loader = Pipeline::builtin("life").set("size", 16);
/// let mut driver = Launch::new(loader).script(script).start(&Gpu::new()?)?;
/// driver.step(10)?;
/// # Ok::<(), passgraph::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Launch {
    loader: Loader,
    script: Script,
    snapshot: Option<Snapshot>,
    seed: Option<u32>,
    recorded: bool,
    traced: bool,
}

impl Launch {
    /// The loader's preset and values win over those of a script or a snapshot.
    pub fn new(loader: Loader) -> Self {
        Self { loader, script: Script::default(), snapshot: None, seed: None, recorded: false, traced: false }
    }

    /// Plays a script. With a snapshot, the events that its run has had are skipped.
    pub fn script(self, script: Script) -> Self {
        Self { script, ..self }
    }

    /// Continues from a snapshot, which also gives the seed.
    pub fn snapshot(self, snapshot: Snapshot) -> Self {
        Self { snapshot: Some(snapshot), ..self }
    }

    /// The `seed` builtin; otherwise the script's, or 0.
    pub fn seed(self, seed: u32) -> Self {
        Self { seed: Some(seed), ..self }
    }

    /// Keeps every input, for [`Driver::recording`].
    pub fn record(self) -> Self {
        Self { recorded: true, ..self }
    }

    /// As [`Self::start`], but it never blocks.
    pub async fn start_async(self, gpu: &Gpu) -> Result<Driver> {
        let prepared = self.loader().load()?.prepare(gpu).await?;
        let mut driver = self.start_with(gpu, prepared).await?;
        driver.simulation.settle_checks().await?;
        Ok(driver)
    }

    /// Keeps a hash of each pass's outputs.
    pub(crate) fn trace(self) -> Self {
        Self { traced: true, ..self }
    }

    /// Gives a size to the uniforms that follow the window, if the pipeline has them and nothing else decides them.
    pub(crate) fn window_size(mut self, size: [u32; 2]) -> Self {
        // Mistakes in the files are reported when the run starts.
        let Ok(pipeline) = self.loader().load() else { return self };
        let model = pipeline.model();
        if !self.decides_window_size(model) {
            for (id, length) in model.ui.window_size.into_iter().flatten().zip(size) {
                self.loader = self.loader.set(&model.uniforms[id].name, length);
            }
        }
        self
    }

    /// Whether a snapshot, a script or the loader gives a value to a uniform that follows the window.
    pub(crate) fn decides_window_size(&self, model: &Model) -> bool {
        let is_given = |name: &String| {
            self.script.contents.set.contains_key(name) || self.loader.settings.values.contains_key(name)
        };
        self.snapshot.is_some() || model.ui.window_size.iter().flatten().any(|&id| is_given(&model.uniforms[id].name))
    }

    /// The number of ticks that have run when the script is over, if it says so.
    pub(crate) fn script_end(&self) -> Option<u64> {
        self.script.ticks()
    }

    /// Builds the pipeline with the values and row ids that the run is to begin with.
    pub(crate) fn loader(&self) -> Loader {
        let mut loader = self.loader.clone();
        if let Some(snapshot) = &self.snapshot {
            snapshot.configure(&mut loader);
        }
        let script = &self.script.contents;
        let settings = &mut loader.settings;
        if !self.has_had_starting_values() {
            settings.preset = settings.preset.take().or(script.preset.clone());
            for (name, value) in &script.set {
                settings.values.entry(name.clone()).or_insert(value.clone());
            }
        }
        for (table, rows) in &script.rows {
            let pins = rows.iter().map(|name| PinnedRow { name: name.clone(), values: IndexMap::new() });
            settings.pins.entry(table.clone()).or_insert(pins.collect());
        }
        loader
    }

    /// `prepared` comes from [`Self::loader`]. A check that fails just after `init` is held back until the checks are
    /// next settled.
    pub(crate) async fn start_with(self, gpu: &Gpu, prepared: Prepared) -> Result<Driver> {
        self.script.check(&prepared.pipeline)?;
        let mut warnings = self.warnings();
        if let Some(snapshot) = &self.snapshot {
            warnings.extend(self.undone_events(snapshot, prepared.pipeline.model()));
        }
        let seed = self.seed.or(self.script.contents.seed).unwrap_or(0);
        let mut simulation = match &self.snapshot {
            Some(snapshot) => Simulation::resume(gpu, prepared, snapshot, self.traced).await?,
            None => Simulation::start(gpu, prepared, seed, self.traced).await?,
        };
        for loss in simulation.take_losses() {
            warnings.push(format!("in the snapshot, {loss}"));
        }
        if let Some(hash) = self.script.starting_values() {
            simulation.note_starting_values(hash);
        }
        if self.recorded {
            simulation.begin_log();
        }
        let skipped = self.progress().skipped;
        let mut driver = Driver {
            simulation,
            player: Player::new(self.script.contents.events.into_iter().skip(skipped)),
            marks: Marks::default(),
            history: History::default(),
            physical_input: PhysicalInput::default(),
            keeps_recording: self.recorded,
            proposed: None,
            warnings,
        };
        if !driver.simulation.has_failed() {
            let played = driver.play_due_events().await;
            driver.simulation.hold_finding(played)?;
        }
        Ok(driver)
    }

    /// Whether it continues from a snapshot with no script, so that nothing will release what is held down in it.
    pub(crate) fn resumes_unscripted(&self) -> bool {
        self.snapshot.is_some() && self.script.contents.events.is_empty()
    }

    /// Whether the script's `preset` and `set` lie in the snapshot's past. It then has the values as flags and events
    /// have changed them since.
    fn has_had_starting_values(&self) -> bool {
        let had = self.snapshot.as_ref().and_then(|snapshot| snapshot.header.moment.latest_events.starting_values);
        (had.is_some() && had == self.script.starting_values())
            || self.script.changes_values_within(self.progress().skipped)
    }

    /// A warning for each value of the loader's that may undo what the script has done before the snapshot.
    fn undone_events(&self, snapshot: &Snapshot, model: &Model) -> Vec<String> {
        let mut warnings = Vec::new();
        if !self.script.changes_values_within(self.progress().skipped) {
            return warnings;
        }
        for (uniform, value) in model.uniforms.iter().zip(&model.values) {
            let name = &uniform.name;
            let settings = &self.loader.settings;
            if let Some(saved) = snapshot.header.uniforms.get(name)
                && saved.value != *value
                && (settings.values.contains_key(name) || settings.preset.is_some())
            {
                let saved = &saved.value;
                warnings.push(format!(
                    "`{name}` was {saved} at the snapshot, after the script's events, and is set to {value}"
                ));
            }
        }
        warnings
    }

    fn progress(&self) -> Progress {
        self.snapshot.as_ref().map(|snapshot| self.script.progress_at(snapshot)).unwrap_or_default()
    }

    /// What does not fit together in what was given.
    fn warnings(&self) -> Vec<String> {
        let mut warnings = Vec::new();
        let script = &self.script.contents;
        let start = self.snapshot.as_ref().map_or(0, Snapshot::ticks);
        if start < script.from {
            let from = script.from;
            warnings
                .push(format!("the script began at a snapshot of tick {from}; load that too, or the run may differ"));
        }
        if let (Some(end), Some(last)) = (script.ticks, script.events.last())
            && last.tick > end
        {
            warnings.push(format!("the script ends at tick {end}, before its event at tick {}", last.tick));
        }
        if self.progress().is_foreign {
            warnings.push(format!("the script's events before tick {start}, where the snapshot is, are not played"));
        }
        if let Some(snapshot) = &self.snapshot {
            warnings.extend(snapshot.hidden_files(&self.loader));
            if self.seed.is_some_and(|seed| seed != snapshot.header.moment.seed) {
                warnings.push(format!("the run goes on with the snapshot's seed, {}", snapshot.header.moment.seed));
            }
        }
        warnings
    }
}
