//! The points of the plots: one after each tick.

use std::collections::VecDeque;

use crate::model::{Reading, resolve_reading};
use crate::runtime::Readings;
use crate::viewer::protocol::Status;
use crate::{Pipeline, Simulation};

/// Five minutes, at sixty ticks a second.
const MOST_POINTS: usize = 18_000;

/// The expressions that are plotted, as the running pipeline understands them.
#[derive(Default)]
pub struct Plotted {
    resolved_for: Option<(Pipeline, Vec<String>)>,
    readings: Vec<Reading>,
}

impl Plotted {
    /// Those of `wanted` that have no mistakes. The status says what is wrong with the others.
    pub fn resolve(&mut self, wanted: &[String], pipeline: &Pipeline, status: &mut Status) -> &[Reading] {
        if self.resolved_for.as_ref().is_some_and(|(old, texts)| old.is(pipeline) && texts == wanted) {
            return &self.readings;
        }
        self.resolved_for = Some((pipeline.clone(), wanted.to_vec()));
        self.readings.clear();
        status.plots.retain(|text, points| wanted.contains(text) && points.is_ok());
        let model = pipeline.model();
        for text in wanted {
            let declared = model.ui.plots.iter().find(|plot| plot.text == *text).cloned();
            match declared.map_or_else(|| resolve_reading(model, text), Ok) {
                Ok(reading) => self.readings.push(reading),
                Err(mistake) => _ = status.plots.insert(text.clone(), Err(mistake)),
            }
        }
        &self.readings
    }

    /// Adds the ticks that have run since the simulation was told to sample these.
    pub fn add_ticks(&self, simulation: &mut Simulation, status: &mut Status) {
        let samples = simulation.take_samples();
        for (index, reading) in self.readings.iter().enumerate() {
            let Some(points) = points_of(reading, status) else { continue };
            for sample in &samples {
                add_point(points, sample.ticks, sample.values[index]);
            }
        }
    }

    /// Adds the state as it is now, which an input or a rewind may have changed since the last tick.
    pub fn add_present(&self, simulation: &Simulation, readings: &Readings, status: &mut Status) {
        for reading in &self.readings {
            if let Some(points) = points_of(reading, status) {
                let value = reading.formula.expr.read_out(simulation.env(), &|field| readings.get(field));
                add_point(points, simulation.ticks(), value);
            }
        }
    }
}

fn points_of<'a>(reading: &Reading, status: &'a mut Status) -> Option<&'a mut VecDeque<[f64; 2]>> {
    status.plots.entry(reading.text.clone()).or_insert_with(|| Ok(VecDeque::new())).as_mut().ok()
}

fn add_point(points: &mut VecDeque<[f64; 2]>, ticks: u64, value: f64) {
    // After a rewind or a reset, what came later is no longer so.
    while points.pop_back_if(|point| point[0] >= ticks as f64).is_some() {}
    if value.is_finite() {
        points.push_back([ticks as f64, value]);
    }
    if points.len() > MOST_POINTS {
        points.pop_front();
    }
}
