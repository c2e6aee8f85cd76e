//! Snapshots as files; `docs/snapshots.md` gives the format. A snapshot holds no path, and nothing in it is run.

use std::io::{self, Read, Write};
use std::path::Path;

use flate2::{Compression, read::DeflateDecoder, write::DeflateEncoder};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use twox_hash::XxHash3_64;

use super::snapshot::{Header, Snapshot};
use crate::data::{Contents, write_atomically};
use crate::error::{Error, Result};
use crate::layout::Layout;
use crate::limits;

const MAGIC: &[u8; 12] = b"passgraph\0S\n";
const VERSION: u32 = 1;
/// Deflate cannot shrink anything by more than this.
const MOST_COMPRESSION: usize = 1032;

/// The JSON that comes before the resources' bytes, which follow in the same order.
#[derive(Serialize, Deserialize)]
struct Index {
    #[serde(flatten)]
    header: Header,
    resources: IndexMap<String, Vec<Level>>,
    baseline: IndexMap<String, Level>,
}

#[derive(Serialize, Deserialize)]
struct Level {
    layout: Layout,
    grid: [usize; 3],
    rank: usize,
}

impl Level {
    fn of(contents: &Contents) -> Self {
        Self { layout: contents.layout.clone(), grid: contents.grid, rank: contents.rank }
    }

    /// `budget` is how many bytes the rest of the file can hold.
    fn read(self, from: &mut impl Read, budget: &mut usize) -> io::Result<Contents> {
        let count = self.grid.iter().fold(1usize, |count, &len| count.saturating_mul(len));
        let sound = self.layout.is_sound(true) && self.rank <= 3 && count > 0 && count <= u32::MAX as usize;
        if !sound {
            return Err(io::Error::other("a resource's type or size makes no sense"));
        }
        let bytes = take(from, self.layout.size(count), budget)?;
        Ok(Contents { layout: self.layout, grid: self.grid, rank: self.rank, bytes })
    }
}

/// Reads `size` bytes, with memory growing only as they really arrive.
fn take(from: &mut impl Read, size: usize, budget: &mut usize) -> io::Result<Vec<u8>> {
    *budget = budget.checked_sub(size).ok_or_else(|| io::Error::other("it claims more data than it can hold"))?;
    let mut bytes = Vec::new();
    if from.take(size as u64).read_to_end(&mut bytes)? < size {
        Err(io::ErrorKind::UnexpectedEof.into())
    } else {
        Ok(bytes)
    }
}

impl Snapshot {
    /// Writes the file. If that fails or is cut off, an earlier file of that name is left whole.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        write_atomically(path.as_ref(), |file| file.write_all(&self.encode()?))
    }

    /// Reads a file, and refuses it if it is damaged or of a newer format.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let read = || {
            // The start is looked at first, so that some other huge or endless file is not read whole.
            let (mut file, mut bytes) = (std::fs::File::open(path)?, Vec::new());
            (&mut file).take(MAGIC.len() as u64).read_to_end(&mut bytes)?;
            file.take(if Self::is_one(&bytes) { limits::GPU_BYTES } else { 0 }).read_to_end(&mut bytes).map(|_| bytes)
        };
        Self::decode(&read().map_err(Error::io(path))?)
            .map_err(|cause| Error::Input(format!("`{}` {cause}", path.display())))
    }

    pub(crate) fn is_one(start_of_file: &[u8]) -> bool {
        start_of_file.starts_with(MAGIC)
    }

    fn encode(&self) -> io::Result<Vec<u8>> {
        let index = serde_json::to_vec(&Index {
            header: self.header.clone(),
            resources: self
                .resources
                .iter()
                .map(|(name, mips)| (name.clone(), mips.iter().map(Level::of).collect()))
                .collect(),
            baseline: self.baseline.iter().map(|(name, contents)| (name.clone(), Level::of(contents))).collect(),
        })?;
        let mut body = DeflateEncoder::new([&MAGIC[..], &VERSION.to_le_bytes()].concat(), Compression::fast());
        body.write_all(&(index.len() as u32).to_le_bytes())?;
        body.write_all(&index)?;
        self.resources.values().flatten().chain(self.baseline.values()).try_for_each(|it| body.write_all(&it.bytes))?;
        let mut file = body.finish()?;
        file.extend(XxHash3_64::oneshot(&file).to_le_bytes());
        Ok(file)
    }

    /// The error completes a sentence about the file.
    fn decode(file: &[u8]) -> std::result::Result<Self, String> {
        let damaged = |cause: &str| format!("is a damaged snapshot: {cause}");
        let rest = file.strip_prefix(MAGIC).ok_or("is not a passgraph snapshot, or is damaged at its start")?;
        let parts = rest.split_first_chunk().and_then(|(version, rest)| Some((version, rest.split_last_chunk()?)));
        let (version, (body, checksum)) = parts.ok_or_else(|| damaged("it is cut short"))?;
        if XxHash3_64::oneshot(&file[..file.len() - 8]) != u64::from_le_bytes(*checksum) {
            return Err(damaged("its checksum does not match"));
        }
        match u32::from_le_bytes(*version) {
            VERSION => Self::inflate(body).map_err(|error| damaged(&error.to_string())),
            other => {
                Err(format!("is a version {other} snapshot, newer than this passgraph, which reads up to {VERSION}"))
            }
        }
    }

    fn inflate(body: &[u8]) -> io::Result<Self> {
        let budget = &mut body.len().saturating_mul(MOST_COMPRESSION).min(limits::GPU_BYTES as usize);
        let (body, mut length) = (&mut DeflateDecoder::new(body), [0; 4]);
        body.read_exact(&mut length)?;
        let index = take(body, u32::from_le_bytes(length) as usize, &mut (*budget).min(16 * limits::TEXT_BYTES))?;
        let Index { header, resources, baseline } = serde_json::from_slice(&index)?;
        if resources.values().any(Vec::is_empty) || header.moment.ticks > 1 << 53 {
            return Err(io::Error::other("its index makes no sense"));
        }
        let mut levels =
            |mips: Vec<Level>| mips.into_iter().map(|level| level.read(body, budget)).collect::<io::Result<Vec<_>>>();
        let resources =
            resources.into_iter().map(|(name, mips)| Ok((name, levels(mips)?))).collect::<io::Result<_>>()?;
        let baseline = baseline
            .into_iter()
            .map(|(name, level)| Ok((name, level.read(body, budget)?)))
            .collect::<io::Result<_>>()?;
        Ok(Self { header, resources, baseline })
    }
}
