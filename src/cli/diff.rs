//! `diff`: where two snapshots or two traces first part.

use std::fs::File;
use std::io::{BufRead, BufReader, Lines, Read};
use std::path::Path;

use indexmap::IndexMap;
use serde::de::DeserializeOwned;

use super::distance::Distance;
use super::outputs::{TRACE_VERSION, TraceHeader};
use super::{Status, print};
use crate::data::Contents;
use crate::error::{Error, Result};
use crate::layout::{Layout, NamedBits};
use crate::runtime::{Snapshot, TraceLine};

/// How every version of a trace starts.
const TRACE_START: &[u8] = br#"{"passgraph_trace":"#;

enum Kind {
    Snapshot,
    Trace,
}

enum Verdict {
    Same(String),
    Different(String),
}

pub fn diff(paths: [&Path; 2], tolerance: Option<f64>) -> Result<Status> {
    let verdict = match (kind_of(paths[0])?, kind_of(paths[1])?) {
        (Kind::Trace, Kind::Trace) if tolerance.is_some() => {
            return Err(Error::Input("--tolerance needs two snapshots, since a trace has only hashes".into()));
        }
        (Kind::Trace, Kind::Trace) => traces(Trace::open(paths[0])?, Trace::open(paths[1])?)?,
        (Kind::Snapshot, Kind::Snapshot) => {
            let mut comparison = Comparison { tolerance, largest: None };
            let differences = comparison.snapshots(&Snapshot::load(paths[0])?, &Snapshot::load(paths[1])?);
            if differences.is_empty() {
                Verdict::Same(comparison.agreement())
            } else {
                Verdict::Different(differences.join("\n"))
            }
        }
        _ => return Err(Error::Input("one file is a snapshot and the other a trace".into())),
    };
    match verdict {
        Verdict::Same(text) => {
            print(text)?;
            Ok(Status::Success)
        }
        Verdict::Different(text) => {
            // The exit code stands even if nobody reads the text.
            _ = print(text);
            Ok(Status::Failed)
        }
    }
}

fn kind_of(path: &Path) -> Result<Kind> {
    let mut start = Vec::new();
    File::open(path).and_then(|file| file.take(64).read_to_end(&mut start)).map_err(Error::io(path))?;
    if start.starts_with(TRACE_START) {
        Ok(Kind::Trace)
    } else if Snapshot::is_one(&start) {
        Ok(Kind::Snapshot)
    } else {
        Err(Error::Input(format!("`{}` is neither a snapshot nor a trace, or is damaged", path.display())))
    }
}

/// A trace that is being read.
struct Trace<'a> {
    path: &'a Path,
    lines: Lines<BufReader<File>>,
    lines_read: u64,
    /// The tick of the snapshot that its run began with.
    from: Option<u64>,
    /// `None` at its end.
    current: Option<TraceLine>,
}

impl<'a> Trace<'a> {
    fn open(path: &'a Path) -> Result<Self> {
        let lines = BufReader::new(File::open(path).map_err(Error::io(path))?).lines();
        let mut trace = Self { path, lines, lines_read: 0, from: None, current: None };
        if let Some(header) = trace.read::<TraceHeader>()? {
            if header.passgraph_trace > TRACE_VERSION {
                return Err(Error::Input(format!("`{}` is a trace from a newer passgraph", path.display())));
            }
            trace.from = header.from;
        }
        trace.advance()?;
        Ok(trace)
    }

    fn read<T: DeserializeOwned>(&mut self) -> Result<Option<T>> {
        for line in &mut self.lines {
            let line = line.map_err(Error::io(self.path))?;
            self.lines_read += 1;
            if !line.trim().is_empty() {
                let place = format!("{}:{}", self.path.display(), self.lines_read);
                return serde_json::from_str(&line)
                    .map_err(|error| Error::Input(format!("{place}: the trace is damaged: {error}")));
            }
        }
        Ok(None)
    }

    fn advance(&mut self) -> Result<()> {
        self.current = self.read()?;
        Ok(())
    }

    /// Skips to the first pass of `tick`. A snapshot holds what came before that, the inputs of its own tick too.
    fn skip_to(&mut self, tick: u64) -> Result<()> {
        while self.current.as_ref().is_some_and(|line| line.tick < tick || (line.tick == tick && line.stage != "tick"))
        {
            self.advance()?;
        }
        Ok(())
    }
}

fn traces(mut a: Trace, mut b: Trace) -> Result<Verdict> {
    if a.from != b.from {
        let start = a.from.max(b.from).unwrap_or(0);
        a.skip_to(start)?;
        b.skip_to(start)?;
        if a.current.is_none() && b.current.is_none() {
            return Ok(Verdict::Different("the traces have no tick in common".into()));
        }
        let same = format!("no difference from tick {start} on, where one run began at a snapshot");
        return Ok(first_difference(&mut a, &mut b)?.map_or(Verdict::Same(same), Verdict::Different));
    }
    if let (Some(first), Some(second)) = (&a.current, &b.current)
        && first.tick != second.tick
    {
        // One may have lost its start, so the rest is compared too.
        let start = first.tick.max(second.tick);
        let shorter = if first.tick == start { a.path } else { b.path };
        a.skip_to(start)?;
        b.skip_to(start)?;
        let rest = first_difference(&mut a, &mut b)?.unwrap_or("from there on they are the same".into());
        return Ok(Verdict::Different(format!("{} has nothing before tick {start}; {rest}", shorter.display())));
    }
    Ok(first_difference(&mut a, &mut b)?.map_or(Verdict::Same("no difference".into()), Verdict::Different))
}

fn first_difference(a: &mut Trace, b: &mut Trace) -> Result<Option<String>> {
    while a.current.is_some() && a.current == b.current {
        a.advance()?;
        b.advance()?;
    }
    let place = |line: &TraceLine| {
        format!("tick {}, pass \"{}\" of `{}`, resource `{}`", line.tick, line.pass, line.stage, line.resource)
    };
    let first = a.path.display();
    let second = b.path.display();
    Ok(Some(match (&a.current, &b.current) {
        (None, None) => return Ok(None),
        (Some(a), Some(b)) if place(a) == place(b) => {
            format!("first difference at {}: {} and {}", place(a), a.hash, b.hash)
        }
        (Some(a), Some(b)) => format!("first difference: {first} has {}, where {second} has {}", place(a), place(b)),
        (Some(more), None) => format!("the same until {second} ends; {first} goes on with {}", place(more)),
        (None, Some(more)) => format!("the same until {first} ends; {second} goes on with {}", place(more)),
    }))
}

/// A comparison of two snapshots.
struct Comparison {
    /// With none, their bytes must be equal.
    tolerance: Option<f64>,
    /// The largest difference that has been tolerated, with the name of its resource.
    largest: Option<(Distance, String)>,
}

impl Comparison {
    /// A line for each difference.
    fn snapshots(&mut self, a: &Snapshot, b: &Snapshot) -> Vec<String> {
        let mut found = Vec::new();
        for (name, levels) in &a.resources {
            let Some(others) = b.resources.get(name) else {
                found.push(format!("`{name}` is only in the first"));
                continue;
            };
            let bit_fields = a.header.bit_fields.get(name).or(b.header.bit_fields.get(name));
            let bit_fields = bit_fields.map_or(&[][..], Vec::as_slice);
            if let Some(difference) = self.resource_difference(name, levels, others, bit_fields) {
                found.push(difference);
            }
        }
        for name in b.resources.keys() {
            if !a.resources.contains_key(name) {
                found.push(format!("`{name}` is only in the second"));
            }
        }

        let first = header_fields(a);
        let second = header_fields(b);
        let only_in_second = second.keys().filter(|what| !first.contains_key(*what));
        for what in first.keys().chain(only_in_second) {
            if first.get(what) != second.get(what) {
                let [a, b] = [&first, &second].map(|fields| fields.get(what).map_or("missing", String::as_str));
                found.push(format!("{what} is {a} and {b}"));
            }
        }
        found
    }

    /// Where the first mip that differs does so.
    fn resource_difference(
        &mut self,
        name: &str,
        a: &[Contents],
        b: &[Contents],
        bit_fields: &[NamedBits],
    ) -> Option<String> {
        for (mip, (a, b)) in a.iter().zip(b).enumerate() {
            let Some(how) = contents(a, b, bit_fields) else { continue };
            let subject = if mip == 0 { format!("`{name}`") } else { format!("mip {mip} of `{name}`") };
            if a.layout != b.layout || a.grid != b.grid {
                return Some(format!("{subject} {how}"));
            }
            let distance = Distance::between(a, b, bit_fields, self.tolerance.unwrap_or(0.0));
            let how = match self.tolerance {
                None if distance.largest == 0.0 => return Some(format!("{subject} {how}")),
                None => how,
                Some(tolerance) if distance.cells_over > 0 => {
                    format!("differs by more than {tolerance:?} in {} of {} cells", distance.cells_over, a.count())
                }
                Some(_) => {
                    if distance.largest > self.largest.as_ref().map_or(0.0, |(so_far, _)| so_far.largest) {
                        self.largest = Some((distance, subject));
                    }
                    continue;
                }
            };
            return Some(format!("{subject} {how}; the largest difference is {distance}"));
        }
        (a.len() != b.len()).then(|| format!("`{name}` has {} and {} mips", a.len(), b.len()))
    }

    /// What to say if nothing differs.
    fn agreement(&self) -> String {
        match (self.tolerance, &self.largest) {
            (Some(tolerance), Some((distance, subject))) => {
                format!("no difference over {tolerance:?}; the largest is in {subject}, {distance}")
            }
            _ => "no difference".into(),
        }
    }
}

/// All that a snapshot holds besides its resources, as text, under the words that a message uses for it.
fn header_fields(snapshot: &Snapshot) -> IndexMap<String, String> {
    let moment = &snapshot.header.moment;
    let held_keys: Vec<_> = moment.held_keys.names().cloned().collect();
    let mut fields = IndexMap::from([
        ("the tick".into(), moment.ticks.to_string()),
        ("the seed".into(), moment.seed.to_string()),
        ("the pointer".into(), format!("({}, {})", moment.input.pointer[0], moment.input.pointer[1])),
        ("`buttons`".into(), moment.input.buttons.to_string()),
        ("`sample_index`".into(), moment.input.sample_index.to_string()),
        ("what is switched off".into(), format!("[{}]", moment.disabled.join(", "))),
        ("what is held down".into(), format!("[{}]", held_keys.join(", "))),
    ]);
    for (name, uniform) in &snapshot.header.uniforms {
        fields.insert(format!("the uniform `{name}`"), uniform.value.to_string());
    }
    for (table, rows) in &snapshot.header.tables {
        for (id, row) in rows.iter().enumerate() {
            fields.insert(format!("row {id} of `{table}`"), row.name.clone());
        }
    }
    fields
}

/// The first cell and field that differ, completing a sentence about the resource.
fn contents(a: &Contents, b: &Contents, bit_fields: &[NamedBits]) -> Option<String> {
    if a.layout != b.layout {
        return Some(format!("has the types {} and {}", a.layout, b.layout));
    }
    if a.grid != b.grid {
        return Some(format!("has the sizes {:?} and {:?}", a.grid, b.grid));
    }
    let (item, stride) = match &a.layout {
        Layout::Array { item, len: None, stride } => (&**item, *stride),
        whole => (whole, a.bytes.len()),
    };
    let mut cells = a.bytes.chunks(stride).zip(b.bytes.chunks(stride)).enumerate().filter(|(_, (a, b))| a != b);
    let (index, (first, second)) = cells.next()?;
    let mut field = bit_difference(first, second, bit_fields);
    item.each_scalar("", 0, a.count(), &mut |path, scalar, at| {
        if field.is_none() && first[at..at + scalar.size()] != second[at..at + scalar.size()] {
            let name = if path.is_empty() { String::new() } else { format!(" in the field `{path}`") };
            field = Some(format!("{name}: {} and {}", scalar.text(&first[at..]), scalar.text(&second[at..])));
        }
    });
    let field = field.unwrap_or(" in its padding".into());
    if stride == a.bytes.len() {
        return Some(format!("differs{field}"));
    }
    let cell: Vec<_> = a.coordinates(index)[..a.rank.max(1)].iter().map(usize::to_string).collect();
    Some(format!(
        "first differs at cell ({}){field}; {} of {} cells differ",
        cell.join(", "),
        1 + cells.count(),
        a.count()
    ))
}

/// The first bit field in which two elements differ, completing a sentence about the element.
fn bit_difference(a: &[u8], b: &[u8], bit_fields: &[NamedBits]) -> Option<String> {
    bit_fields.iter().find_map(|field| {
        let first = field.text(a)?;
        let second = field.text(b)?;
        if first == second { None } else { Some(format!(" in the bit field `{}`: {first} and {second}", field.name)) }
    })
}
