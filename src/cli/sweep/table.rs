//! A sweep's CSV file, which is also how it knows what is left to do.
//!
//! Rows are appended as they finish, and put in order at the end. A file beside the table says what they were made with.

use std::collections::{BTreeMap, HashMap};
use std::fs::{File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use indicatif::ProgressBar;
use serde_json::json;
use twox_hash::XxHash3_64;

use crate::cli::outputs::{csv_line, is_stdout, plain_cell, settings_path};
use crate::cli::print;
use crate::data::{check_writable, write_atomically};
use crate::source::decode;
use crate::sweep::{Sweep, SweepRow, SweepSettings};
use crate::{Error, Pipeline, Result, Value};

const OK: &str = "ok";

/// All that decides a sweep's rows.
pub fn recipe(pipeline: &Pipeline, settings: &SweepSettings) -> serde_json::Value {
    let model = pipeline.model();
    let loader = pipeline.loader();
    let fixed = model.uniforms.iter().zip(&model.values);
    let fixed = fixed.filter(|(uniform, _)| settings.vary.iter().all(|(name, _)| *name != uniform.name));
    let values: serde_json::Map<_, _> = fixed.map(|(uniform, value)| (uniform.name.clone(), json!(value))).collect();
    let started_from: BTreeMap<_, _> = loader
        .settings
        .data
        .iter()
        .map(|(name, path)| (name, path.file_name().map(|it| it.to_string_lossy())))
        .collect();
    json!({
        "files": hash_of_files(pipeline),
        "set": values,
        "file": started_from,
        "vary": settings.vary,
        "seeds": settings.seeds,
        "ticks": settings.ticks,
        "until": model.until.as_ref().map(|until| &until.text),
        "measure": settings.measure,
        "average-from": settings.average_from,
        "debug": loader.settings.debug,
        "no-optimise": loader.settings.unoptimised,
    })
}

/// It does not depend on where the files are, or on how their lines end.
fn hash_of_files(pipeline: &Pipeline) -> String {
    let hash = |bytes: &[u8]| XxHash3_64::oneshot(decode(bytes).as_ref().map_or(bytes, String::as_bytes));
    let mut hashes: Vec<_> = pipeline.loader().sources.contents().map(|(_, bytes)| hash(bytes)).collect();
    hashes.sort_unstable();
    format!("{:016x}", XxHash3_64::oneshot(bytemuck::cast_slice(&hashes)))
}

pub struct Table<'a> {
    sweep: &'a Sweep,
    /// `None` for standard output.
    path: Option<PathBuf>,
    recipe: serde_json::Value,
    /// The cells of each finished run, by its number.
    rows: BTreeMap<usize, Vec<String>>,
    /// The settings file, locked for as long as this sweep owns the table.
    lock: Option<File>,
    appending: Option<File>,
}

impl<'a> Table<'a> {
    /// Reads the rows that the file has. It changes nothing.
    pub fn open(path: &Path, sweep: &'a Sweep, recipe: serde_json::Value) -> Result<Self> {
        let mut table = Self { sweep, path: None, recipe, rows: BTreeMap::new(), lock: None, appending: None };
        if is_stdout(path) {
            return Ok(table);
        }
        table.path = Some(path.into());
        check_writable(path)?;
        if path.exists() && !path.is_file() {
            return Err(refusal(path, "is not a plain file; for standard output, give -"));
        }
        let bytes = match std::fs::read(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Vec::new(),
            read => read.map_err(Error::io(path))?,
        };
        if !bytes.is_empty() {
            table.check_recipe(path)?;
            table.take_lock(path)?;
            let text = decode(&bytes).map_err(|cause| refusal(path, &format!("cannot be read: {cause}")))?;
            table.read_rows(&text).map_err(|cause| refusal(path, &cause))?;
        }
        Ok(table)
    }

    fn check_recipe(&self, path: &Path) -> Result<()> {
        let beside = settings_path(path);
        let text = std::fs::read(&beside).ok().and_then(|bytes| decode(&bytes).ok());
        let Some(earlier) = text.and_then(|text| serde_json::from_str::<serde_json::Value>(&text).ok()) else {
            return Err(refusal(path, &format!("exists, and no `{}` says which sweep made it", beside.display())));
        };
        let mut settings = self.recipe.as_object().into_iter().flatten();
        match settings.find(|(name, value)| earlier[name.as_str()] != **value) {
            None => Ok(()),
            Some((name, _)) if name == "files" => {
                Err(refusal(path, "is from other settings: the pipeline's files differ"))
            }
            Some((name, _)) => Err(refusal(path, &format!("is from other settings: --{name} differs"))),
        }
    }

    fn take_lock(&mut self, path: &Path) -> Result<()> {
        let beside = settings_path(path);
        let file =
            File::options().create(true).truncate(false).write(true).open(&beside).map_err(Error::io(&beside))?;
        // Some network file systems have no locks, and a sweep should still run there.
        if let Err(TryLockError::WouldBlock) = file.try_lock() {
            return Err(Error::Input(format!("another sweep is writing `{}`", path.display())));
        }
        self.lock = Some(file);
        Ok(())
    }

    fn header(&self) -> Vec<String> {
        self.sweep.columns().iter().map(|name| plain_cell(name)).collect()
    }

    /// The error completes a sentence about the file.
    fn read_rows(&mut self, text: &str) -> std::result::Result<(), String> {
        // A kill may have cut the last line short. An editor may only have dropped its line break.
        let is_whole = text.ends_with('\n') || text.ends_with(&format!(",{OK}"));
        let text = if is_whole { text } else { text.rsplit_once('\n').map_or("", |(whole, _)| whole) };
        let header = self.header();
        let blank = |run| self.sweep.blank_row(run);
        let runs: HashMap<_, _> =
            (0..self.sweep.runs()).map(|run| (identity(&leading_cells(&blank(run))), run)).collect();
        let mut reader = csv::ReaderBuilder::new().has_headers(false).flexible(true).from_reader(text.as_bytes());
        for (index, record) in reader.records().enumerate() {
            let record = record.map_err(|error| format!("cannot be read: {error}"))?;
            let line = record.position().map_or(0, csv::Position::line);
            let mut cells: Vec<_> = record.iter().map(String::from).collect();
            if index == 0 {
                if cells != header {
                    return Err("has other columns than this sweep".into());
                }
                continue;
            }
            let leading = leading_cells(&blank(0)).len();
            let run = if cells.len() == header.len() { runs.get(&identity(&cells[..leading])) } else { None };
            let &run = run.ok_or_else(|| format!("has a row on line {line} that is no run of this sweep"))?;
            cells.splice(..leading, leading_cells(&blank(run)));
            if self.rows.insert(run, cells).is_some() {
                return Err(format!("has a second row for one run, on line {line}"));
            }
        }
        Ok(())
    }

    pub fn missing_runs(&self) -> Vec<usize> {
        (0..self.sweep.runs()).filter(|run| !self.rows.contains_key(run)).collect()
    }

    pub fn failures(&self) -> usize {
        self.rows.values().filter(|cells| cells.last().is_some_and(|status| status != OK)).count()
    }

    /// Makes it ready for rows to be added.
    pub fn begin(&mut self) -> Result<()> {
        let Some(path) = self.path.clone() else { return print_row(&self.header()) };
        if self.lock.is_none() {
            self.take_lock(&path)?;
            if let Some(mut file) = self.lock.as_ref() {
                let written =
                    file.set_len(0).and_then(|()| writeln!(file, "{:#}", self.recipe)).and_then(|()| file.sync_all());
                written.map_err(Error::io(&settings_path(&path)))?;
            }
        }
        self.write_whole(&path)?;
        self.appending = Some(File::options().append(true).open(&path).map_err(Error::io(&path))?);
        Ok(())
    }

    pub fn add(&mut self, row: &SweepRow, bar: &ProgressBar) -> Result<()> {
        let mut cells = leading_cells(row);
        cells.push(row.ticks.to_string());
        cells.extend(row.measures.iter().map(|value| number_cell(*value)));
        cells.resize(self.header().len() - 1, String::new());
        cells.push(plain_cell(row.failure.as_deref().unwrap_or(OK)));
        match (&mut self.appending, &self.path) {
            (Some(file), Some(path)) => file.write_all(&csv_line(&cells)).map_err(Error::io(path))?,
            _ => bar.suspend(|| print_row(&cells))?,
        }
        self.rows.insert(row.run, cells);
        Ok(())
    }

    pub fn finish(&mut self) -> Result<()> {
        match (self.appending.take(), &self.path) {
            (Some(_), Some(path)) => self.write_whole(path),
            _ => Ok(()),
        }
    }

    fn write_whole(&self, path: &Path) -> Result<()> {
        let lines: Vec<u8> =
            [&self.header()].into_iter().chain(self.rows.values()).flat_map(|cells| csv_line(cells)).collect();
        write_atomically(path, |file| file.write_all(&lines))
    }
}

fn refusal(path: &Path, cause: &str) -> Error {
    Error::Input(format!("`{}` {cause}\nhelp: give --out another name, or delete the file", path.display()))
}

fn print_row(cells: &[String]) -> Result<()> {
    print(String::from_utf8_lossy(&csv_line(cells)).trim_end())
}

/// Very large and very small numbers get an exponent.
fn number_cell(value: f64) -> String {
    if value.fract() == 0.0 && value.abs() < 1e16 { value.to_string() } else { format!("{value:?}") }
}

/// The cells that say which run a row is: its values and its seed.
fn leading_cells(row: &SweepRow) -> Vec<String> {
    let cell = |value: &Value| match value {
        Value::Text(text) => plain_cell(text),
        other => other.to_string(),
    };
    row.values.iter().map(cell).chain([row.seed.to_string()]).collect()
}

/// The same for every spelling of those cells, since a spreadsheet may save `2` as `2.0`, and `true` as `TRUE`.
fn identity(leading_cells: &[String]) -> Vec<String> {
    leading_cells.iter().map(|cell| Value::parse(cell).to_string()).collect()
}
