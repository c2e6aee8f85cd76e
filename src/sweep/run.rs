//! One run of a sweep.

use super::builds::Build;
use super::{SweepRow, SweepSettings};
use crate::diagnostic::{Diagnostic, Severity};
use crate::error::{Error, Result};
use crate::gpu::Gpu;
use crate::model::{Reading, resolve_reading};
use crate::runtime::{Simulation, allow_until};

/// Fills in the row. `None` if it was stopped. Only a failure of the GPU is an error.
pub async fn run(
    gpu: &Gpu,
    settings: &SweepSettings,
    build: Result<Build>,
    mut row: SweepRow,
    stops: &dyn Fn() -> bool,
) -> Result<Option<SweepRow>> {
    let measured = async {
        let Build { prepared, values } = build?;
        let simulation = Simulation::start_with_values(gpu, prepared, row.seed, &values).await?;
        let mut run = Run { simulation, settings, stops, sums: vec![0.0; settings.measure.len()], samples: 0 };
        let measures = run.measure().await;
        row.ticks = run.simulation.ticks();
        measures
    };
    match measured.await {
        Ok(None) => return Ok(None),
        Ok(Some(measures)) => {
            let odd = settings.measure.iter().zip(&measures).find(|(_, value)| !value.is_finite());
            row.failure = odd.map(|(text, value)| one_line(&format!("`{text}` is {value}")));
            row.measures = measures;
        }
        Err(Error::Gpu(cause)) => return Err(Error::Gpu(format!("{cause}, in {}", describe(settings, &row)))),
        Err(error) => row.failure = Some(one_line(&summary(&error))),
    }
    Ok(Some(row))
}

struct Run<'a> {
    simulation: Simulation,
    settings: &'a SweepSettings,
    stops: &'a dyn Fn() -> bool,
    /// Of each measure, over the ticks that are averaged.
    sums: Vec<f64>,
    samples: u64,
}

impl Run<'_> {
    async fn measure(&mut self) -> Result<Option<Vec<f64>>> {
        let resolve = |text: &String| resolve_reading(self.simulation.model(), text).map_err(Error::Input);
        let measures: Vec<Reading> = self.settings.measure.iter().map(resolve).collect::<Result<_>>()?;
        let end = self.settings.ticks.unwrap_or(u64::MAX);
        self.simulation.settle_checks().await?;
        if let Some(from) = self.settings.average_from {
            self.run_to(from.saturating_sub(1)).await?;
            self.simulation.sample_each_tick(&measures, f64::NAN).await?;
        }
        self.run_to(end).await?;
        if self.simulation.ticks() < end && !self.simulation.until_reached() {
            return Ok(None);
        }
        // This fails if the GPU has left word of a fault.
        self.simulation.loops().await?;

        match self.settings.average_from {
            Some(from) if self.samples == 0 => {
                Err(Error::Input(format!("it ended before tick {from}, where averaging begins")))
            }
            Some(_) => Ok(Some(self.sums.iter().map(|sum| sum / self.samples as f64).collect())),
            None => {
                let readings = self.simulation.readings().await?;
                let value =
                    |it: &Reading| it.formula.expr.read_out(self.simulation.env(), &|field| readings.get(field));
                Ok(Some(measures.iter().map(value).collect()))
            }
        }
    }

    /// Runs until `end` ticks have run, `until` holds, or the sweep stops.
    async fn run_to(&mut self, end: u64) -> Result<()> {
        while self.simulation.ticks() < end && !self.simulation.until_reached() && !(self.stops)() {
            let ticks = self.simulation.stride().min(end - self.simulation.ticks());
            allow_until(self.simulation.advance(ticks).await)?;
            self.add_samples();
        }
        allow_until(self.simulation.settle_checks().await)?;
        self.add_samples();
        Ok(())
    }

    fn add_samples(&mut self) {
        for sample in self.simulation.take_samples() {
            self.samples += 1;
            for (sum, value) in self.sums.iter_mut().zip(sample.values) {
                *sum += value;
            }
        }
    }
}

fn describe(settings: &SweepSettings, row: &SweepRow) -> String {
    let values = settings.vary.iter().zip(&row.values).map(|((name, _), value)| format!("{name} = {value}, "));
    format!("the run with {}seed {}", values.collect::<String>(), row.seed)
}

/// An error without the excerpts of its files.
fn summary(error: &Error) -> String {
    let located = |diagnostic: &Diagnostic| match diagnostic.spans.first() {
        Some(place) => format!("{}:{}: {}", place.file, place.line, diagnostic.message),
        None => diagnostic.message.clone(),
    };
    match error {
        Error::Invalid(all) => all.iter().find(|it| it.severity == Severity::Error).map_or_else(String::new, located),
        Error::Finding(finding) => located(&finding.diagnostic),
        other => other.to_string(),
    }
}

fn one_line(text: &str) -> String {
    text.lines().map(str::trim).collect::<Vec<_>>().join("; ")
}
