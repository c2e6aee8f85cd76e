//! `sweep`.

mod table;
mod values;

use std::path::PathBuf;

use clap::Args;
use indicatif::{ProgressBar, ProgressStyle};
use table::Table;
use values::Varied;

use super::args::{Device, Target};
use super::{Status, abandon, interrupted, say};
use crate::sweep::{Sweep, SweepSettings};
use crate::{Error, Result};

#[derive(Debug, Args)]
pub struct Arguments {
    #[command(flatten)]
    target: Target,
    #[command(flatten)]
    device: Device,
    /// A uniform and its values, as NAME=A,B,C or NAME=FROM:TO:STEP. With several, every combination is run
    #[arg(long, value_name = "NAME=VALUES", value_parser = Varied::parse)]
    vary: Vec<Varied>,
    /// Run each combination with the seeds from 0 to N - 1
    #[arg(long, value_name = "N", default_value = "1")]
    seeds: u32,
    /// The ticks of a run; with an `until`, the most
    #[arg(long, value_name = "N")]
    ticks: Option<u64>,
    /// End a run after the first tick that makes this true, in place of the pipeline's own `until`
    #[arg(long, value_name = "EXPRESSION", allow_hyphen_values = true)]
    until: Option<String>,
    /// Expressions over uniforms and readback fields, a column each. Give one that starts with - as --measure=-x
    #[arg(long, value_name = "EXPRESSION", num_args = 1..)]
    measure: Vec<String>,
    /// Average each measure over every tick, from when this many have run
    #[arg(long, value_name = "TICK")]
    average_from: Option<u64>,
    /// Check every shader as it runs; a finding fails that run
    #[arg(long)]
    debug: bool,
    /// The table. If it has some of this sweep's rows, only the others are run; - is standard output
    #[arg(long, value_name = "FILE.csv")]
    out: PathBuf,
}

pub fn sweep(arguments: &Arguments) -> Result<Status> {
    let mut loader = arguments.target.loader().debug(arguments.debug);
    if let Some(expression) = &arguments.until {
        loader = loader.until(expression);
    }
    let pipeline = loader.load()?;
    for warning in pipeline.warnings() {
        say(warning);
    }
    let settings = SweepSettings {
        vary: arguments.vary.iter().map(|varied| (varied.name.clone(), varied.values.clone())).collect(),
        seeds: arguments.seeds,
        ticks: arguments.ticks,
        measure: arguments.measure.clone(),
        average_from: arguments.average_from,
    };
    let sweep = Sweep::new(pipeline.clone(), settings.clone())?;
    let mut table = Table::open(&arguments.out, &sweep, table::recipe(&pipeline, &settings))?;

    let missing = table.missing_runs();
    let total = sweep.runs();
    if missing.len() < total {
        say(format_args!("{} of {total} runs are in `{}` already", total - missing.len(), arguments.out.display()));
    }
    if !missing.is_empty() {
        let gpu = arguments.device.open()?;
        super::guard_deadline(&gpu);
        super::catch_interrupts();
        table.begin()?;
        let bar = progress_bar(missing.len());
        let outcome = sweep.run(&gpu, missing, interrupted, |row| {
            bar.inc(1);
            table.add(&row, &bar)
        });
        bar.finish_and_clear();
        if let Err(error @ Error::Gpu(_)) = &outcome {
            abandon(error);
        }
        outcome?;
    }
    table.finish()?;

    let done = total - table.missing_runs().len();
    if done < total {
        say(format_args!("stopped with {done} of {total} runs done; the same command does the rest"));
    }
    if table.failures() == 0 {
        return Ok(Status::Success);
    }
    say(format_args!("{} of {done} runs failed; the `status` column says why", table.failures()));
    Ok(Status::Failed)
}

fn progress_bar(runs: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} runs, {per_sec}, {eta} left");
    ProgressBar::new(runs as u64).with_style(style.expect("the template is valid"))
}
