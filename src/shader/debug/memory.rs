//! The debugger's buffer and uniform block, as the shaders and the CPU both see them. All offsets are in words.
//!
//! The buffer has a header, the findings, a log, and then the shadows of the dispatch that is running.

use std::fmt::Write;

use super::{PassFacts, Region, Rule, Storage};
use crate::limits;

/// The complement of the number of the first dispatch that found something, so that zero means none.
const EARLIEST: usize = 0;
/// For the first stage and for the fragment stage: the complement of the lowest thread that found something.
const LOWEST: usize = 1;
const FINDINGS_USED: usize = 3;
const LOG_USED: usize = 4;
/// How many cells a pass that `overwrites` left out, and the complement of the first.
const UNWRITTEN: usize = 5;
const FIRST_UNWRITTEN: usize = 6;
const WATCHED_READS: usize = 7;
pub const HEADER_WORDS: usize = 8;

const FINDINGS: usize = HEADER_WORDS;
/// A thread writes its finding only if it is the lowest so far, so few do.
const FINDINGS_WORDS: usize = 16 << 10;
const LOG: usize = FINDINGS + FINDINGS_WORDS;
const LOG_WORDS: usize = 256 << 10;
pub const SHADOWS: usize = LOG + LOG_WORDS;

/// The words of a [`Record`] before its payload.
const RECORD_HEAD: usize = 8;

/// The WGSL of the checks for one entry point.
pub(super) fn checks_source(entry: &naga::EntryPoint, facts: &PassFacts, regions: &[Region]) -> String {
    let mut workgroup_shadow = 0;
    for region in regions {
        if let Storage::Workgroup { shadow: Some(first) } = region.storage {
            workgroup_shadow = first as usize + region.cell_count(0) as usize;
        }
    }
    let mut text = constants(&[
        ("LOWEST", LOWEST),
        ("FINDINGS_USED", FINDINGS_USED),
        ("LOG_USED", LOG_USED),
        ("WATCHED_READS", WATCHED_READS),
        ("FINDINGS", FINDINGS),
        ("FINDINGS_WORDS", FINDINGS_WORDS),
        ("LOG", LOG),
        ("LOG_WORDS", LOG_WORDS),
        ("RECORD_HEAD", RECORD_HEAD),
        ("EARLIEST", EARLIEST),
        ("MOST_PRINTS", limits::PRINTS),
        ("ALLOWS_BOUNDS", Rule::Bounds.bit() as usize),
        ("ALLOWS_RACE", Rule::Race.bit() as usize),
        ("ALLOWS_OVERWRITES", Rule::Overwrites.bit() as usize),
        ("ALLOWS_REACH", Rule::Reach.bit() as usize),
        ("BINDING", facts.bindings as usize),
        ("STAGE", usize::from(entry.stage == naga::ShaderStage::Fragment)),
        ("REGIONS", regions.len().max(1)),
        ("WORKGROUP_SHADOW", workgroup_shadow.max(1)),
    ]);
    text.push_str(include_str!("checks.wgsl"));
    text.push_str(include_str!("races.wgsl"));
    text
}

/// The WGSL of the kernel that looks for cells which a pass has not written.
pub fn unwritten_source() -> String {
    let names = [("EARLIEST", EARLIEST), ("UNWRITTEN", UNWRITTEN), ("FIRST_UNWRITTEN", FIRST_UNWRITTEN)];
    constants(&names) + include_str!("unwritten.wgsl")
}

fn constants(values: &[(&str, usize)]) -> String {
    let mut text = String::new();
    for (name, value) in values {
        writeln!(text, "const {name} = {value}u;").expect("writing to a string cannot fail");
    }
    text
}

/// The uniform block of one dispatch or draw.
#[derive(Clone, Debug)]
pub struct Parameters {
    /// Counts from 0 in each recording.
    pub dispatch: u32,
    /// Only threads whose order is below this print.
    pub printers: u32,
    /// A render pass's width, by which fragments are put in order.
    pub width: u32,
    /// The same for the vertices of an instance.
    pub vertices: u32,
    /// The size of the grid that `reach` speaks of.
    pub grid: [u32; 3],
    pub watch: Watch,
    pub regions: Vec<RegionPlace>,
}

/// What a [`Variant`](super::Variant) logs.
#[derive(Clone, Copy, Debug)]
pub struct Watch {
    /// The order of the thread whose floats are traced.
    pub thread: u32,
    pub region: u32,
    pub cell: u32,
    /// The workgroup whose floats are traced. Or that which raced on the cell, and how many barriers it had passed.
    pub group: u32,
    pub phase: u32,
}

/// Where a region's shadows lie in the buffer.
#[derive(Clone, Copy, Debug, Default)]
pub struct RegionPlace {
    pub race_start: u32,
    /// Races are looked for in so many cells.
    pub race_cells: u32,
    pub written_start: u32,
    /// So many cells have a bit that says whether they were written.
    pub written_cells: u32,
}

impl Watch {
    pub const NOTHING: Self = Self { thread: u32::MAX, region: u32::MAX, cell: 0, group: u32::MAX, phase: 0 };
}

impl Parameters {
    pub fn new(dispatch: u32) -> Self {
        Self {
            dispatch,
            printers: u32::MAX,
            width: 1,
            // An indirect draw's count is not known, and only the order of its vertices depends on this.
            vertices: 1 << 16,
            grid: [1; 3],
            watch: Watch::NOTHING,
            regions: Vec::new(),
        }
    }

    pub fn bytes(regions: usize) -> usize {
        48 + 16 * regions.max(1)
    }

    pub fn words(&self) -> Vec<u32> {
        let Watch { thread, region, cell, group, phase } = self.watch;
        let mut words = vec![self.dispatch, self.printers, self.width, self.vertices];
        words.extend(self.grid);
        words.extend([thread, region, cell, group, phase]);
        for place in &self.regions {
            words.extend([place.race_start, place.race_cells, place.written_start, place.written_cells]);
        }
        words
    }
}

/// The start of the buffer.
#[derive(Clone, Copy, Debug)]
pub struct Header([u32; HEADER_WORDS]);

impl Header {
    /// `bytes` holds at least the header.
    pub fn read(bytes: &[u8]) -> Self {
        Self(bytemuck::pod_read_unaligned(&bytes[..4 * HEADER_WORDS]))
    }

    /// The first dispatch that found something.
    pub fn failed_dispatch(self) -> Option<u32> {
        (self.0[EARLIEST] != 0).then_some(!self.0[EARLIEST])
    }

    pub fn unwritten_cells(self) -> u32 {
        self.0[UNWRITTEN]
    }

    pub fn first_unwritten_cell(self) -> u32 {
        !self.0[FIRST_UNWRITTEN]
    }

    /// Whether the log had no room for something.
    pub fn log_overflowed(self) -> bool {
        self.0[LOG_USED] as usize > LOG_WORDS
    }

    /// How many words from the start of the buffer hold all of the records.
    pub fn words_used(self) -> usize {
        match self.0[LOG_USED] as usize {
            0 => FINDINGS + FINDINGS_WORDS.min(self.0[FINDINGS_USED] as usize),
            used => LOG + LOG_WORDS.min(used),
        }
    }

    /// `words` are the first [`Self::words_used`] of the buffer.
    pub fn findings(self, words: &[u32]) -> Vec<Record> {
        records(words, FINDINGS, FINDINGS_WORDS.min(self.0[FINDINGS_USED] as usize))
    }

    pub fn log(self, words: &[u32]) -> Vec<Record> {
        records(words, LOG, LOG_WORDS.min(self.0[LOG_USED] as usize))
    }
}

/// What one thread wrote at one site.
#[derive(Clone, Debug, PartialEq)]
pub struct Record {
    /// Where it lies in the buffer, by which a finding names the operation that made a NaN.
    pub position: u32,
    pub dispatch: u32,
    pub is_fragment: bool,
    pub site: u32,
    /// The thread's place among those of its dispatch: row by row.
    pub order: u32,
    /// `global_invocation_id`; or the vertex and the instance; or the pixel.
    pub thread: [u32; 3],
    /// How many values the thread had printed before.
    pub sequence: u32,
    pub payload: Vec<u32>,
}

impl Record {
    /// Orders records as if the threads had run one after the other.
    pub fn key(&self) -> impl Ord + use<> {
        (self.dispatch, self.is_fragment, self.order, self.sequence, self.site)
    }
}

fn records(words: &[u32], start: usize, length: usize) -> Vec<Record> {
    let mut records = Vec::new();
    let mut position = start;
    let mut rest = words.get(start..start + length).unwrap_or_default();
    // A record that did not fit has a length of zero, and is the last.
    while let Some((record, later)) = rest.first().and_then(|&length| rest.split_at_checked(length as usize))
        && let &[_, dispatch, site, order, x, y, z, sequence, ref payload @ ..] = record
    {
        records.push(Record {
            position: position as u32,
            dispatch: dispatch / 2,
            is_fragment: dispatch % 2 == 1,
            site: site & Rule::SITE_NUMBER,
            order,
            thread: [x, y, z],
            sequence,
            payload: payload.to_vec(),
        });
        position += record.len();
        rest = later;
    }
    records
}
