//! Snapshots as files; `docs/snapshots.md` gives the format. A snapshot holds no path, and nothing in it is run.

use std::io::{self, Read, Write};
use std::path::Path;

use flate2::{Compression, read::DeflateDecoder, write::DeflateEncoder};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use twox_hash::XxHash3_64;
use wgpu::TextureFormat;

use super::snapshot::{Header, Snapshot};
use crate::data::{Contents, write_atomically, zeroed};
use crate::error::{Error, Result};
use crate::layout::Layout;
use crate::limits;

const MAGIC: &[u8; 12] = b"passgraph\0S\n";
const VERSION: u32 = 1;
/// Deflate cannot shrink anything by more than this.
const MOST_COMPRESSION: u64 = 1032;

/// The JSON that comes before the resources' bytes has the fields of the header and of this.
#[derive(Serialize, Deserialize)]
struct Directory {
    resources: IndexMap<String, Vec<Level>>,
    baseline: IndexMap<String, Level>,
}

#[derive(Serialize)]
struct Index<'a> {
    #[serde(flatten)]
    header: &'a Header,
    #[serde(flatten)]
    directory: Directory,
}

/// [`Contents`] without its bytes.
#[derive(Serialize, Deserialize)]
struct Level {
    layout: Layout,
    /// Left out for a buffer. Older files leave it out for textures too.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    format: Option<TextureFormat>,
    grid: [usize; 3],
    rank: usize,
}

impl Level {
    fn of(contents: &Contents) -> Self {
        Self { layout: contents.layout.clone(), format: contents.format, grid: contents.grid, rank: contents.rank }
    }

    fn count(&self) -> usize {
        self.grid.iter().fold(1, |count, &len| count.saturating_mul(len))
    }

    fn size(&self) -> usize {
        self.layout.size(self.count())
    }

    fn is_sound(&self) -> bool {
        self.layout.is_sound(true)
            && self.format.is_none_or(|format| self.is_stored_as(format))
            && self.rank <= 3
            && (1..=u32::MAX as usize).contains(&self.count())
    }

    fn is_stored_as(&self, format: TextureFormat) -> bool {
        let layout = Layout::of_texture(format);
        !format.is_compressed() && format.block_copy_size(None) == Some(layout.size(1) as u32) && layout == self.layout
    }

    fn read(self, from: &mut impl Read) -> io::Result<Contents> {
        let bytes = take(from, self.size())?;
        Ok(Contents { layout: self.layout, format: self.format, grid: self.grid, rank: self.rank, bytes })
    }
}

impl Directory {
    /// Finds out, before anything is inflated, whether it describes resources that fit in `most_bytes`.
    fn check(&self, most_bytes: u64) -> io::Result<()> {
        let levels = || self.resources.values().flatten().chain(self.baseline.values());
        let is_one_type = |mips: &Vec<Level>| {
            !mips.is_empty() && mips.iter().all(|mip| mip.layout == mips[0].layout && mip.format == mips[0].format)
        };
        if !self.resources.values().all(is_one_type) || !levels().all(Level::is_sound) {
            return Err(io::Error::other("a resource's type or size makes no sense"));
        }
        if levels().fold(0u64, |total, level| total.saturating_add(level.size() as u64)) > most_bytes {
            return Err(io::Error::other("it claims more data than it can hold"));
        }
        Ok(())
    }
}

/// Reads `size` bytes. Their memory is reserved at once, but the system provides it only as they arrive.
fn take(from: &mut impl Read, size: usize) -> io::Result<Vec<u8>> {
    let mut bytes = zeroed(size).map_err(|cause| io::Error::new(io::ErrorKind::OutOfMemory, cause))?;
    from.read_exact(&mut bytes)?;
    Ok(bytes)
}

fn read_index(body: &mut impl Read) -> io::Result<(Header, Directory)> {
    let too_large = || io::Error::other("its index is larger than the limit");
    let mut length = [0; 4];
    body.read_exact(&mut length)?;
    let length = u32::from_le_bytes(length) as usize;
    if length > limits::SNAPSHOT_INDEX_BYTES {
        return Err(too_large());
    }
    let mut json = Vec::new();
    let mut values = 0;
    while json.len() < length {
        let piece = take(body, (length - json.len()).min(1 << 20))?;
        values += piece.iter().filter(|byte| matches!(byte, b',' | b'[' | b'{')).count();
        if values > limits::SNAPSHOT_INDEX_VALUES {
            return Err(too_large());
        }
        json.extend(piece);
    }
    // Reading the two as one flattened struct would first build a tree of the whole.
    Ok((serde_json::from_slice(&json)?, serde_json::from_slice(&json)?))
}

impl Snapshot {
    /// Writes the file. If that fails or is cut off, an earlier file of that name is left whole.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        write_atomically(path.as_ref(), |file| file.write_all(&self.to_bytes()))
    }

    /// Reads a file, and refuses it if it is damaged or of a newer format.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let read = || {
            // The start is looked at first, so that some other huge or endless file is not read whole.
            let mut file = std::fs::File::open(path)?;
            let mut bytes = Vec::new();
            (&mut file).take(MAGIC.len() as u64).read_to_end(&mut bytes)?;
            file.take(if Self::is_one(&bytes) { limits::GPU_BYTES } else { 0 }).read_to_end(&mut bytes).map(|_| bytes)
        };
        Self::decode(&read().map_err(Error::io(path))?)
            .map_err(|cause| Error::Input(format!("`{}` {cause}", path.display())))
    }

    /// The bytes of the file that [`Self::save`] writes.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.encode().expect("the index has only string keys, and writing to memory cannot fail")
    }

    /// As [`Self::load`], from the bytes of a file.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        Self::decode(bytes).map_err(|cause| Error::Input(format!("the data {cause}")))
    }

    pub(crate) fn is_one(start_of_file: &[u8]) -> bool {
        start_of_file.starts_with(MAGIC)
    }

    fn encode(&self) -> io::Result<Vec<u8>> {
        let levels = |mips: &[Contents]| mips.iter().map(Level::of).collect();
        let directory = Directory {
            resources: self.resources.iter().map(|(name, mips)| (name.clone(), levels(mips))).collect(),
            baseline: self.baseline.iter().map(|(name, contents)| (name.clone(), Level::of(contents))).collect(),
        };
        let index = serde_json::to_vec(&Index { header: &self.header, directory })?;
        let mut body = DeflateEncoder::new([&MAGIC[..], &VERSION.to_le_bytes()].concat(), Compression::fast());
        body.write_all(&(index.len() as u32).to_le_bytes())?;
        body.write_all(&index)?;
        for contents in self.resources.values().flatten().chain(self.baseline.values()) {
            body.write_all(&contents.bytes)?;
        }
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
            VERSION => Self::inflate(body).map_err(|error| match error.kind() {
                io::ErrorKind::OutOfMemory => format!("is too large to load: {error}"),
                _ => damaged(&error.to_string()),
            }),
            other => {
                Err(format!("is a version {other} snapshot, newer than this passgraph, which reads up to {VERSION}"))
            }
        }
    }

    fn inflate(compressed: &[u8]) -> io::Result<Self> {
        let body = &mut DeflateDecoder::new(compressed);
        let (header, directory) = read_index(body)?;
        if header.moment.ticks > 1 << 53 {
            return Err(io::Error::other("its index makes no sense"));
        }
        directory.check((compressed.len() as u64).saturating_mul(MOST_COMPRESSION).min(limits::GPU_BYTES))?;
        let mut snapshot = Self { header, resources: IndexMap::new(), baseline: IndexMap::new() };
        for (name, mips) in directory.resources {
            let levels = mips.into_iter().map(|level| level.read(body)).collect::<io::Result<_>>()?;
            snapshot.resources.insert(name, levels);
        }
        for (name, level) in directory.baseline {
            snapshot.baseline.insert(name, level.read(body)?);
        }
        Ok(snapshot)
    }
}
