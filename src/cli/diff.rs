//! `diff`: where two snapshots or two traces first part.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use super::outputs::TRACE_HEADER;
use super::{Status, print};
use crate::data::Contents;
use crate::error::{Error, Result};
use crate::layout::Layout;
use crate::runtime::{Snapshot, TraceLine};

pub fn diff(paths: [&Path; 2]) -> Result<Status> {
    let [a, b] = paths.map(|path| {
        let mut start = Vec::new();
        File::open(path).and_then(|file| file.take(64).read_to_end(&mut start)).map_err(Error::io(path))?;
        match start.starts_with(TRACE_HEADER.as_bytes()) {
            false if !Snapshot::is_one(&start) => {
                Err(Error::Input(format!("`{}` is neither a snapshot nor a trace, or is damaged", path.display())))
            }
            is_trace => Ok(is_trace),
        }
    });
    let differences = match (a?, b?) {
        (true, true) => traces(paths)?.into_iter().collect(),
        (false, false) => snapshots(&Snapshot::load(paths[0])?, &Snapshot::load(paths[1])?),
        _ => return Err(Error::Input("one file is a snapshot and the other a trace".into())),
    };
    print(if differences.is_empty() { "no difference".into() } else { differences.join("\n") })?;
    Ok(if differences.is_empty() { Status::Success } else { Status::Failed })
}

fn lines(path: &Path) -> Result<impl Iterator<Item = Result<TraceLine>>> {
    let lines = BufReader::new(File::open(path).map_err(Error::io(path))?).lines().zip(1..).skip(1);
    Ok(lines.map(move |(line, number): (_, u64)| {
        let parsed = serde_json::from_str(&line.map_err(Error::io(path))?);
        parsed.map_err(|error| Error::Input(format!("{}:{number}: the trace is damaged: {error}", path.display())))
    }))
}

fn traces(paths: [&Path; 2]) -> Result<Option<String>> {
    let (mut a, mut b) = (lines(paths[0])?.peekable(), lines(paths[1])?.peekable());
    // A run that began at a snapshot is compared from there.
    let start = [a.peek(), b.peek()].into_iter().flatten().flatten().map(|line| line.tick).max().unwrap_or(0);
    let before = |line: &Result<TraceLine>| line.as_ref().is_ok_and(|line| line.tick < start);
    let (mut a, mut b) = (a.skip_while(before), b.skip_while(before));
    let place = |line: &TraceLine| {
        format!("tick {}, pass \"{}\" of `{}`, resource `{}`", line.tick, line.pass, line.stage, line.resource)
    };
    let [first, second] = paths.map(Path::display);
    loop {
        return Ok(Some(match (a.next().transpose()?, b.next().transpose()?) {
            (None, None) => return Ok(None),
            (Some(a), Some(b)) if a == b => continue,
            (Some(a), Some(b)) if place(&a) == place(&b) => {
                format!("first difference at {}: {} and {}", place(&a), a.hash, b.hash)
            }
            (Some(a), Some(b)) => {
                format!("first difference: {first} has {}, where {second} has {}", place(&a), place(&b))
            }
            (Some(more), None) => format!("the same until {second} ends; {first} goes on with {}", place(&more)),
            (None, Some(more)) => format!("the same until {first} ends; {second} goes on with {}", place(&more)),
        }));
    }
}

fn snapshots(a: &Snapshot, b: &Snapshot) -> Vec<String> {
    let mut found = Vec::new();
    for (name, levels) in &a.resources {
        let Some(others) = b.resources.get(name) else {
            found.push(format!("`{name}` is only in the first"));
            continue;
        };
        let mut differing =
            levels.iter().zip(others).enumerate().filter_map(|(mip, (a, b))| Some((mip, contents(a, b)?)));
        found.extend(match differing.next() {
            Some((0, how)) => Some(format!("`{name}` {how}")),
            Some((mip, how)) => Some(format!("mip {mip} of `{name}` {how}")),
            None => (levels.len() != others.len())
                .then(|| format!("`{name}` has {} and {} mips", levels.len(), others.len())),
        });
    }
    found.extend(
        b.resources
            .keys()
            .filter(|name| !a.resources.contains_key(*name))
            .map(|name| format!("`{name}` is only in the second")),
    );

    let facts = |snapshot: &Snapshot| {
        let (header, moment) = (&snapshot.header, &snapshot.header.moment);
        let mut facts = indexmap::IndexMap::from([
            ("the tick".into(), moment.ticks.to_string()),
            ("the seed".into(), moment.seed.to_string()),
        ]);
        facts.extend(header.uniforms.iter().map(|(name, it)| (format!("the uniform `{name}`"), it.value.to_string())));
        for (table, rows) in &header.tables {
            facts.extend(rows.iter().enumerate().map(|(id, row)| (format!("row {id} of `{table}`"), row.name.clone())));
        }
        facts
    };
    let (a, b) = (facts(a), facts(b));
    for what in
        a.keys().chain(b.keys().filter(|what| !a.contains_key(*what))).filter(|what| a.get(*what) != b.get(*what))
    {
        let [a, b] = [&a, &b].map(|facts| facts.get(what).map_or("missing", String::as_str));
        found.push(format!("{what} is {a} and {b}"));
    }
    found
}

/// The first cell and field that differ, completing a sentence about the resource.
fn contents(a: &Contents, b: &Contents) -> Option<String> {
    if a.layout != b.layout {
        return Some(format!("has the types {} and {}", a.layout, b.layout));
    } else if a.grid != b.grid {
        return Some(format!("has the sizes {:?} and {:?}", a.grid, b.grid));
    }
    let (item, stride) = match &a.layout {
        Layout::Array { item, len: None, stride } => (&**item, *stride),
        whole => (whole, a.bytes.len()),
    };
    let mut cells = a.bytes.chunks(stride).zip(b.bytes.chunks(stride)).enumerate().filter(|(_, (a, b))| a != b);
    let (index, (first, second)) = cells.next()?;
    let mut field = None;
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
