//! The files that resources start from.

use std::sync::Arc;

use twox_hash::XxHash3_64;
use wgpu::TextureFormat;

use super::csv::CsvFile;
use super::picture::{Encoding, Picture};
use super::{Array, Contents, Outline, migrate, mips, npy};
use crate::layout::Layout;
use crate::limits;
use crate::source::decode;

const NOT_BINARY: &str = "it is not a PNG, JPEG, Radiance HDR or .npy file";

/// A picture, an array or a CSV file whose values have not been read yet.
#[derive(Debug)]
pub struct DataFile {
    kind: Kind,
    hash: u64,
}

#[derive(Debug)]
enum Kind {
    Picture(Picture),
    /// Two or more, of one size.
    Layers(Vec<Picture>),
    Array(npy::NpyFile),
    Csv(CsvFile),
}

/// A file as the contents of one resource.
#[derive(Debug)]
pub struct StartData {
    /// Each mip, the largest first.
    pub levels: Vec<Contents>,
    /// The resource's layout, without the fields that the file leaves out.
    supplied: Layout,
    file_hash: u64,
}

impl DataFile {
    /// The kind of file is told from its first bytes, whatever its name.
    pub fn open(bytes: Arc<[u8]>) -> Result<Self, String> {
        let hash = XxHash3_64::oneshot(&bytes);
        let kind = match *bytes {
            [0x89, b'P', b'N', b'G', ..] => Kind::Picture(Picture::open(Encoding::Png, bytes)?),
            [0xff, 0xd8, 0xff, ..] => Kind::Picture(Picture::open(Encoding::Jpeg, bytes)?),
            [b'#', b'?', ..] => Kind::Picture(Picture::open(Encoding::Hdr, bytes)?),
            _ if bytes.starts_with(npy::MAGIC) => Kind::Array(npy::NpyFile::open(bytes)?),
            _ => {
                refuse_known_kinds(&bytes)?;
                let as_csv = decode(&bytes).and_then(|text| CsvFile::parse(&text));
                Kind::Csv(as_csv.map_err(|cause| format!("{NOT_BINARY}, and as CSV {cause}"))?)
            }
        };
        Ok(Self { kind, hash })
    }

    /// An array that a program hands over.
    pub fn of_array(array: Array) -> Result<Self, String> {
        let hash = XxHash3_64::oneshot(&array.bytes);
        Ok(Self { kind: Kind::Array(npy::NpyFile::of_array(array)?), hash })
    }

    /// Adds the picture for the next layer.
    pub fn with_layer(self, next: Self) -> Result<Self, String> {
        let (mut layers, picture) = match (self.kind, next.kind) {
            (Kind::Picture(first), Kind::Picture(picture)) => (vec![first], picture),
            (Kind::Layers(layers), Kind::Picture(picture)) => (layers, picture),
            _ => return Err("in a list of files, each must be a picture".into()),
        };
        let [width, height] = picture.size();
        let [first_width, first_height] = layers[0].size();
        if picture.size() != layers[0].size() {
            return Err(format!("it is {width}×{height}, but the first picture is {first_width}×{first_height}"));
        }
        layers.push(picture);
        Ok(Self {
            kind: Kind::Layers(layers),
            hash: XxHash3_64::oneshot_with_seed(self.hash, &next.hash.to_le_bytes()),
        })
    }

    /// Its width and height, if it is a picture or an array that is shaped like one.
    pub fn size(&self) -> Option<[usize; 2]> {
        match &self.kind {
            Kind::Picture(picture) => Some(picture.size()),
            Kind::Layers(layers) => Some(layers[0].size()),
            Kind::Array(array) => match array.shape()[..] {
                [height, width] | [height, width, 1..=4] => Some([width, height]),
                _ => None,
            },
            Kind::Csv(_) => None,
        }
    }

    /// The `count` of a buffer of this layout that the file would fill: a length, or a width, height and depth.
    pub fn grid_for(&self, layout: &Layout) -> Result<Vec<usize>, String> {
        let grid = match (&self.kind, layout) {
            (Kind::Picture(picture), _) => picture.size().into(),
            (Kind::Layers(layers), _) => [&layers[0].size()[..], &[layers.len()]].concat(),
            (Kind::Array(array), _) => array.grid_for(layout)?,
            (Kind::Csv(csv), Layout::Array { item, .. }) => csv.grid_of(item)?,
            (Kind::Csv(_), _) => return Err(format!("a CSV file cannot give the count of {layout}")),
        };
        if grid.len() > 3 {
            return Err(format!("it would give the buffer {} axes, and a buffer has at most 3", grid.len()));
        }
        Ok(grid)
    }

    /// The format of a texture that names none.
    pub fn default_format(&self) -> TextureFormat {
        match &self.kind {
            Kind::Picture(picture) if picture.encoding == Encoding::Hdr => TextureFormat::Rgba16Float,
            Kind::Layers(layers) if layers[0].encoding == Encoding::Hdr => TextureFormat::Rgba16Float,
            _ => TextureFormat::Rgba8UnormSrgb,
        }
    }

    /// Decodes it for a resource. The error completes "cannot start from the file: ".
    pub fn load(&self, target: &Outline) -> Result<StartData, String> {
        let (largest, supplied) = match &self.kind {
            Kind::Picture(picture) => (picture.load(target)?, target.layout.clone()),
            Kind::Layers(layers) => (load_layers(layers, target)?, target.layout.clone()),
            Kind::Array(array) => (array.load(target)?, array.supplied(&target.layout)),
            Kind::Csv(csv) => csv.load(target).map(|loaded| (loaded.contents, loaded.supplied))?,
        };
        Ok(StartData { levels: mips::chain(largest, &target.mips[1..])?, supplied, file_hash: self.hash })
    }
}

fn load_layers(pictures: &[Picture], target: &Outline) -> Result<Contents, String> {
    let [width, height, layers] = target.mips[0];
    if pictures.len() != layers {
        return Err(format!("it is one of {} pictures, but there are {layers} layers", pictures.len()));
    }
    let one_layer = Outline { mips: vec![[width, height, 1]], ..target.clone() };
    let mut contents = target.blank()?;
    let layer_bytes = contents.bytes.len() / layers;
    for (layer, (picture, bytes)) in pictures.iter().zip(contents.bytes.chunks_mut(layer_bytes)).enumerate() {
        let loaded = picture.load(&one_layer).map_err(|cause| format!("in the picture for layer {layer}, {cause}"))?;
        bytes.copy_from_slice(&loaded.bytes);
    }
    Ok(contents)
}

/// Says what to do with the kinds of file that users often have, and that cannot be read.
fn refuse_known_kinds(bytes: &[u8]) -> Result<(), String> {
    let picture_kind = image::guess_format(bytes).ok().and_then(|format| format.extensions_str().first());
    match (bytes, picture_kind) {
        ([], _) => Err("it is empty".into()),
        ([b'P', b'K', 3, 4, ..], _) => {
            Err("it is a zip archive, such as a .npz or .xlsx; save one array with `numpy.save`, or a sheet as CSV"
                .into())
        }
        // A CSV header can start as a picture does, with `BM` or `P1`.
        (_, Some(extension)) if !bytes.is_ascii() || bytes.contains(&0) => {
            Err(format!("it is a .{extension} picture; save it as PNG, JPEG or Radiance HDR"))
        }
        _ => Ok(()),
    }
}

impl StartData {
    /// Whether the file has a value for every field.
    pub fn is_complete(&self) -> bool {
        self.supplied == self.levels[0].layout
    }

    /// Whether both come from the same data, even if the resource's type has changed between them.
    pub fn is_same_data(&self, other: &Self) -> bool {
        self.file_hash == other.file_hash || self.levels[0] == other.levels[0]
    }

    /// Writes the file's values over one mip of the resource, and leaves the other fields as they are.
    pub fn overlay(&self, mip: usize, contents: &mut Contents) {
        migrate::copy_part(&self.supplied, &self.levels[mip], contents);
    }
}

impl Outline {
    /// The largest mip as zeros, for a file to fill.
    pub(super) fn blank(&self) -> Result<Contents, String> {
        let grid = self.mips[0];
        let size = self.layout.size(grid.iter().product());
        if size as u64 > limits::START_BYTES {
            return Err(format!(
                "it would take {} MiB, over the limit of {} MiB for a resource with a file",
                size.div_ceil(1 << 20),
                limits::START_BYTES >> 20
            ));
        }
        let bytes = super::zeroed(size)?;
        Ok(Contents { layout: self.layout.clone(), format: self.format, grid, rank: self.rank, bytes })
    }
}
