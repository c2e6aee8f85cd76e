//! Outputs that are written as the run goes on: `--series` and `--trace`.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::paths::is_stdout;
use crate::cli::{STDOUT, say};
use crate::data::write_atomically;
use crate::error::{Error, Result};
use crate::runtime::{Simulation, block_on};

/// A file or standard output, with its name for messages.
struct Stream {
    name: PathBuf,
    writer: BufWriter<Box<dyn Write + Send>>,
}

impl Stream {
    fn create(path: &Path) -> Result<Self> {
        if is_stdout(path) {
            return Ok(Self { name: STDOUT.into(), writer: BufWriter::new(Box::new(io::stdout())) });
        }
        let file = File::create(path).map_err(Error::io(path))?;
        Ok(Self { name: path.into(), writer: BufWriter::new(Box::new(file)) })
    }

    /// Flushes afterwards, so that a reader can follow the run.
    fn write(&mut self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        write(&mut self.writer).and_then(|()| self.writer.flush()).map_err(Error::io(&self.name))
    }

    fn write_row(&mut self, cells: &[String]) -> Result<()> {
        self.write(|writer| writer.write_all(&csv_line(cells)))
    }
}

pub fn csv_line(cells: &[String]) -> Vec<u8> {
    let mut line = csv::Writer::from_writer(Vec::new());
    line.write_record(cells).expect("writing to memory cannot fail");
    line.into_inner().expect("writing to memory cannot fail")
}

/// The file beside a CSV file that says what its rows were made with. The CSV file itself stays a plain table.
pub fn settings_path(table: &Path) -> PathBuf {
    table.with_added_extension("settings.json")
}

/// The readback fields as CSV, a row at a time.
pub struct Series {
    stream: Stream,
    /// They stay as they began, whatever is reloaded.
    columns: Vec<String>,
    warned_of_new_fields: bool,
    /// The tick of the last row.
    pub last_tick: Option<u64>,
}

impl Series {
    pub fn create(path: &Path, simulation: &mut Simulation) -> Result<Self> {
        let columns: Vec<_> = readback_fields(simulation)?.into_keys().collect();
        let mut stream = Stream::create(path)?;
        let mut header = vec!["ticks".to_owned()];
        header.extend(columns.iter().map(|name| plain_cell(name)));
        stream.write_row(&header)?;
        // A pipe or a device has no folder of the user's to write in. Some, such as `/dev/stdout`, are links to files.
        if !is_stdout(path) && path.is_file() && !path.starts_with("/dev") {
            let settings =
                json!({"ticks": simulation.ticks(), "seed": simulation.seed(), "settings": simulation.settings()});
            write_atomically(&settings_path(path), |file| writeln!(file, "{settings:#}"))?;
        }
        Ok(Self { stream, columns, warned_of_new_fields: false, last_tick: None })
    }

    pub fn add_row(&mut self, simulation: &mut Simulation) -> Result<()> {
        let mut fields = readback_fields(simulation)?;
        let mut row = vec![simulation.ticks().to_string()];
        for column in &self.columns {
            row.push(fields.swap_remove(column).unwrap_or_default());
        }
        if let Some(name) = fields.keys().min()
            && !std::mem::replace(&mut self.warned_of_new_fields, true)
        {
            say(format_args!("warning: --series keeps the columns that it began with, so it leaves out `{name}`"));
        }
        self.last_tick = Some(simulation.ticks());
        self.stream.write_row(&row)
    }
}

/// The text of each number in the readback buffers, by its full name.
fn readback_fields(simulation: &mut Simulation) -> Result<IndexMap<String, String>> {
    let readings = block_on(simulation.readings())?;
    let mut fields = IndexMap::new();
    for id in simulation.readback_buffers().into_iter().filter(|&id| simulation.is_state(id)) {
        let resource = &simulation.model().resources[id];
        let count = simulation.env().shapes[id].count();
        resource.layout.each_scalar(&resource.name, 0, count, &mut |name, scalar, offset| {
            fields.insert(name.to_owned(), scalar.text(&readings.now[&id][offset..]));
        });
    }
    Ok(fields)
}

/// A spreadsheet would run a cell that starts like a formula.
pub fn plain_cell(name: &str) -> String {
    if name.starts_with(['=', '+', '-', '@', '\t', '\r']) { format!("'{name}") } else { name.to_owned() }
}

/// The first line of a trace.
#[derive(Serialize, Deserialize)]
pub struct TraceHeader {
    /// The format's version.
    pub passgraph_trace: u32,
    /// The tick of the snapshot that the run began with, if it began with one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub from: Option<u64>,
}

pub const TRACE_VERSION: u32 = 1;

pub struct Trace(Stream);

impl Trace {
    pub fn create(path: &Path, from: Option<u64>) -> Result<Self> {
        let mut stream = Stream::create(path)?;
        let header = TraceHeader { passgraph_trace: TRACE_VERSION, from };
        stream.write(|writer| writeln!(writer, "{}", serde_json::to_string(&header)?))?;
        Ok(Self(stream))
    }

    pub fn add_new_lines(&mut self, simulation: &mut Simulation) -> Result<()> {
        self.0.write(|writer| {
            for line in simulation.take_trace() {
                writeln!(writer, "{}", serde_json::to_string(&line)?)?;
            }
            Ok(())
        })
    }
}
