//! Keeps an output from replacing a file that the run reads, or another output, however their paths are spelt.

use std::path::{Path, PathBuf};

use same_file::Handle;

use crate::data::{check_writable, resolve_links};
use crate::error::{Error, Result};
use crate::source::{Root, Sources};

/// In a file's name, the number of ticks run.
const TICK: &str = "{tick}";

/// The flags that name an output.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Flag {
    Dump,
    Screenshot,
    Video,
    Series,
    Save,
    Record,
    Trace,
    ChromeTrace,
}

impl Flag {
    pub fn name(self) -> &'static str {
        match self {
            Self::Dump => "--dump",
            Self::Screenshot => "--screenshot",
            Self::Video => "--video",
            Self::Series => "--series",
            Self::Save => "--save",
            Self::Record => "--record",
            Self::Trace => "--trace",
            Self::ChromeTrace => "--chrome-trace",
        }
    }

    /// Whether it shows one moment, so that a file can be written for each of many ticks.
    pub fn can_be_numbered(self) -> bool {
        matches!(self, Self::Dump | Self::Screenshot | Self::Save | Self::Record)
    }

    fn can_go_to_stdout(self) -> bool {
        matches!(self, Self::Series | Self::Record | Self::Trace)
    }
}

#[derive(Clone, Debug)]
pub struct OutputPath {
    pub flag: Flag,
    pub path: PathBuf,
}

impl OutputPath {
    pub fn new(flag: Flag, path: &Path) -> Self {
        Self { flag, path: path.to_owned() }
    }

    pub fn holds_tick(&self) -> bool {
        self.path.to_str().is_some_and(|text| text.contains(TICK))
    }

    pub fn is_numbered(&self) -> bool {
        self.flag.can_be_numbered() && self.holds_tick()
    }

    pub fn at_tick(&self, tick: u64) -> PathBuf {
        match self.path.to_str() {
            Some(text) if self.is_numbered() => text.replace(TICK, &format!("{tick:06}")).into(),
            _ => self.path.clone(),
        }
    }
}

/// `-` stands for standard output.
pub fn is_stdout(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// The files that a command reads and writes.
#[derive(Default)]
pub struct Paths {
    pub outputs: Vec<OutputPath>,
    /// Whether results are printed too.
    pub prints: bool,
    pub script: Option<PathBuf>,
    /// The snapshot that the run begins with. Only `--save` may replace it.
    pub snapshot: Option<PathBuf>,
}

impl Paths {
    /// Finds what would keep an output from being written at all.
    pub fn check_writable(&self) -> Result<()> {
        let mut stdout_taken = self.prints;
        for output in &self.outputs {
            let flag = output.flag.name();
            let path = output.at_tick(0);
            if is_stdout(&path) && !output.flag.can_go_to_stdout() {
                return Err(Error::Input(format!("{flag} needs a file name; for a file called `-`, write `./-`")));
            }
            if !is_stdout(&path) {
                check_writable(&path)?;
            }
            if (is_stdout(&path) || is_redirected_stdout(&path)) && std::mem::replace(&mut stdout_taken, true) {
                let message = format!("{flag} {} would be mixed with other results on standard output", path.display());
                return Err(Error::Input(message));
            }
        }
        Ok(())
    }

    /// Refuses every clash that can be foreseen. Numbered files are written at `first_tick`, and at each tick for
    /// which `is_written` holds.
    pub fn check_clashes(&self, sources: &Sources, first_tick: u64, is_written: impl Fn(u64) -> bool) -> Result<()> {
        // A numbered output can only meet a file that has its tick in its name.
        let mut ticks = vec![first_tick];
        if self.outputs.iter().any(OutputPath::is_numbered) {
            let outputs = self.outputs.iter().map(|output| &*output.path);
            for path in outputs.chain(self.inputs(sources, Flag::Dump)) {
                ticks.extend(numbers_in(&resolve_links(path)).into_iter().filter(|&tick| is_written(tick)));
            }
        }
        ticks.sort_unstable();
        ticks.dedup();
        for tick in ticks {
            for index in 0..self.outputs.len() {
                self.checked_path(index, sources, tick)?;
            }
        }
        Ok(())
    }

    /// Where one of the outputs goes at `tick`, unless that would destroy another file. A reload may have made the
    /// pipeline read more files, so this is asked again before each write.
    pub fn checked_path(&self, index: usize, sources: &Sources, tick: u64) -> Result<PathBuf> {
        let output = &self.outputs[index];
        let path = output.at_tick(tick);
        if is_stdout(&path) {
            return Ok(path);
        }
        let refuse = |harm: String| {
            Err(Error::Input(format!("{} {} {harm}; give it another name", output.flag.name(), path.display())))
        };
        if let Some(input) = self.inputs(sources, output.flag).find(|input| is_same_file(&path, input)) {
            return refuse(format!("would overwrite `{}`, which this run reads", input.display()));
        }
        for (other_index, other) in self.outputs.iter().enumerate() {
            if other_index != index && !is_stdout(&other.path) && is_same_file(&path, &other.at_tick(tick)) {
                return refuse(format!("is named twice, and would overwrite what {} writes", other.flag.name()));
            }
        }
        if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("ron")) {
            let resolved = resolve_links(&path);
            let mut folders = sources.folders().filter(|folder| folder.root == Root::Disk);
            if let Some(folder) = folders.find(|folder| resolved.parent() == Some(&resolve_links(&folder.path))) {
                return refuse(format!("would be read as rows of the table in `{folder}`"));
            }
        }
        Ok(path)
    }

    /// The files that `writer` must leave alone.
    fn inputs<'a>(&'a self, sources: &'a Sources, writer: Flag) -> impl Iterator<Item = &'a Path> {
        let files = sources.files().filter(|file| file.root == Root::Disk).map(|file| &*file.path);
        let snapshot = if writer == Flag::Save { None } else { self.snapshot.as_deref() };
        files.chain(self.script.as_deref()).chain(snapshot)
    }
}

/// Devices and pipes, such as `/dev/null`, hold nothing that could be lost.
fn is_same_file(a: &Path, b: &Path) -> bool {
    match (a.metadata(), b.metadata()) {
        (Ok(first), Ok(second)) => {
            first.is_file() && second.is_file() && same_file::is_same_file(a, b).unwrap_or(false)
        }
        (Err(_), Err(_)) => comparable(a) == comparable(b),
        _ => false,
    }
}

/// The same for every spelling of a file that does not exist yet.
fn comparable(path: &Path) -> PathBuf {
    let resolved = resolve_links(path);
    if cfg!(any(windows, target_os = "macos")) {
        // Their usual file systems ignore letter case.
        return resolved.to_string_lossy().to_lowercase().into();
    }
    resolved
}

/// Whether the shell has sent standard output to this file.
fn is_redirected_stdout(path: &Path) -> bool {
    path.is_file() && Handle::from_path(path).is_ok_and(|file| Handle::stdout().is_ok_and(|stdout| stdout == file))
}

/// Each number of at least six digits that a path could be said to hold, also where it touches other digits.
fn numbers_in(path: &Path) -> Vec<u64> {
    let mut numbers = Vec::new();
    for digits in path.to_string_lossy().split(|letter: char| !letter.is_ascii_digit()) {
        for start in 0..digits.len() {
            for end in start + 6..=digits.len().min(start + 20) {
                numbers.extend(digits[start..end].parse::<u64>());
            }
        }
    }
    numbers
}
