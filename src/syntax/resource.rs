//! Textures, buffers, meshes and samplers.

use wgpu::{AddressMode, CompareFunction, FilterMode, TextureFormat};

use super::bits::PackedWordsDecl;
use super::expr::{Term, TermKind};
use super::node::{Kind, Name, Node, Spanned};
use super::read::{Fields, Read, keywords};
use crate::diagnostic::Problems;
use crate::source::is_identifier;

keywords!(TextureFormat, "texture format":
    R8Unorm R8Snorm R8Uint R8Sint R16Uint R16Sint R16Unorm R16Snorm R16Float Rg8Unorm Rg8Snorm Rg8Uint Rg8Sint
    R32Uint R32Sint R32Float Rg16Uint Rg16Sint Rg16Unorm Rg16Snorm Rg16Float Rgba8Unorm Rgba8UnormSrgb Rgba8Snorm
    Rgba8Uint Rgba8Sint Bgra8Unorm Bgra8UnormSrgb Rgb9e5Ufloat Rgb10a2Uint Rgb10a2Unorm Rg11b10Ufloat Rg32Uint
    Rg32Sint Rg32Float Rgba16Uint Rgba16Sint Rgba16Unorm Rgba16Snorm Rgba16Float Rgba32Uint Rgba32Sint Rgba32Float
    Depth16Unorm Depth24Plus Depth24PlusStencil8 Depth32Float);
keywords!(FilterMode, "filter": Nearest Linear);
keywords!(AddressMode, "address mode": ClampToEdge Repeat MirrorRepeat);
keywords!(CompareFunction, "comparison": Never Less Equal LessEqual Greater NotEqual GreaterEqual Always);
keywords!(Edges, "kind of edges": Wrap Clamp Zero);
keywords!(ScreenColor, "kind of colour": Linear Encoded);

/// What the numbers in `screen` mean.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum ScreenColor {
    #[default]
    Linear,
    /// They are sRGB already, and are shown as they are.
    Encoded,
}

/// What lies beyond a texture or a buffer.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Edges {
    /// Its other side.
    Wrap,
    /// Its nearest element.
    #[default]
    Clamp,
    Zero,
}

/// One to three expressions: a size or a thread count.
#[derive(Clone, Debug)]
pub struct Axes(pub Vec<Term>);

impl Read for Axes {
    fn read(node: &Node, problems: &mut Problems) -> Option<Self> {
        let terms: Vec<Term> = Vec::read(node, problems)?;
        if (1..=3).contains(&terms.len()) { Some(Self(terms)) } else { node.expected("one to three sizes", problems) }
    }
}

impl Axes {
    /// The name that it consists of, if it is one bare name. That may be an entry of `sizes`.
    pub fn lone_name(&self) -> Option<Name> {
        match &self.0[..] {
            [Term { kind: TermKind::Path(path), span, .. }] if path.parts.is_empty() => {
                Some(Name { value: path.root.clone(), span: *span })
            }
            _ => None,
        }
    }
}

/// What a texture's `size` can be, for messages.
pub const TEXTURE_SIZES: &str = "`(width, height)`, `(width, height, depth)` or `Screen`";

#[derive(Clone, Debug)]
pub enum TextureSize {
    Screen,
    Axes(Axes),
}

impl Read for TextureSize {
    fn read(node: &Node, problems: &mut Problems) -> Option<Self> {
        match node.items() {
            None if node.word().is_some_and(|word| word.eq_ignore_ascii_case("screen")) => Some(Self::Screen),
            Some([_, _] | [_, _, _]) => Axes::read(node, problems).map(Self::Axes),
            None if matches!(&node.kind, Kind::Text(text, _) if is_identifier(text)) => {
                Axes::read(node, problems).map(Self::Axes)
            }
            _ => node.expected(TEXTURE_SIZES, problems),
        }
    }
}

/// An expression, or the word `All`.
#[derive(Clone, Debug)]
pub struct OrAll(pub Option<Term>);

impl Read for OrAll {
    fn read(node: &Node, problems: &mut Problems) -> Option<Self> {
        match &node.kind {
            Kind::Tuple(Some(word), items) if items.is_empty() && word.value.eq_ignore_ascii_case("all") => {
                return Some(Self(None));
            }
            Kind::Text(text, _) if text == "All" => return Some(Self(None)),
            Kind::Bool(true) => {
                problems.warning(node.span, "`true` is the number 1 here").help("for all of them, write `All`");
            }
            _ => {}
        }
        Some(Self(Some(Term::read(node, problems)?)))
    }
}

/// `false`, `true`, or the resources that it is true of.
#[derive(Clone, Debug, Default)]
pub enum FlagOrNames {
    #[default]
    No,
    Yes,
    Named(Vec<Name>),
}

impl Read for FlagOrNames {
    fn read(node: &Node, problems: &mut Problems) -> Option<Self> {
        match node.kind {
            Kind::Bool(flag) => Some(if flag { Self::Yes } else { Self::No }),
            _ => Vec::read(node, problems).map(Self::Named),
        }
    }
}

#[derive(Clone, Debug)]
pub struct TextureDecl {
    pub format: Option<Spanned<TextureFormat>>,
    pub size: Option<TextureSize>,
    pub layers: Option<Term>,
    pub mips: Option<OrAll>,
    pub edges: Option<Spanned<Edges>>,
    /// None, one, or a picture for each layer.
    pub files: Vec<Name>,
    pub transient: bool,
    pub bit_fields: PackedWordsDecl,
}

impl Read for TextureDecl {
    fn read(node: &Node, problems: &mut Problems) -> Option<Self> {
        let known = ["format", "size", "layers", "mips", "edges", "file", "transient", "bit_fields"];
        let mut it = Fields::named(node, "Texture", &known, problems)?;
        let from_file = it.raw("file").is_some();
        let mut texture = Self {
            format: if from_file { it.optional("format") } else { it.required("format") },
            size: if from_file { it.optional("size") } else { it.required("size") },
            layers: it.optional("layers"),
            mips: it.optional("mips"),
            edges: it.optional("edges"),
            files: it.or_default("file"),
            transient: it.or_default("transient"),
            bit_fields: it.or_default("bit_fields"),
        };
        if let Some(list) = it.raw("file").filter(|file| file.items().is_some_and(<[Node]>::is_empty)) {
            return list.expected("a file, or a list of pictures", it.problems);
        }
        let is_3d = matches!(&texture.size, Some(TextureSize::Axes(axes)) if axes.0.len() == 3);
        if texture.files.len() > 1 && !is_3d {
            let kind = TermKind::Number(texture.files.len() as f64);
            texture.layers.get_or_insert(Term { kind, span: it.head, parenthesized: false });
        }
        it.finish(texture)
    }
}

#[derive(Clone, Debug)]
pub struct BufferDecl {
    pub count: Option<Axes>,
    /// Whether `count` is a number of bytes, and not of elements.
    pub in_bytes: bool,
    /// The type of an element, in WGSL.
    pub of: Option<Name>,
    pub edges: Option<Spanned<Edges>>,
    pub readback: bool,
    pub cache: FlagOrNames,
    pub file: Option<Name>,
    pub transient: bool,
    pub bit_fields: PackedWordsDecl,
}

impl Read for BufferDecl {
    fn read(node: &Node, problems: &mut Problems) -> Option<Self> {
        let known = ["count", "of", "edges", "readback", "file", "transient", "bit_fields", "cache", "bytes"];
        let mut it = Fields::named(node, "Buffer", &known, problems)?;
        let count = it.optional("count");
        let bytes: Option<Term> = it.optional("bytes");
        if let (Some(_), Some(bytes)) = (&count, &bytes) {
            return it.problems.error(bytes.span, "give only one of `count` and `bytes`").none();
        }
        let buffer = Self {
            in_bytes: bytes.is_some(),
            count: count.or(bytes.map(|bytes| Axes(vec![bytes]))),
            of: it.optional("of"),
            edges: it.optional("edges"),
            readback: it.or_default("readback"),
            cache: it.or_default("cache"),
            file: it.optional("file"),
            transient: it.or_default("transient"),
            bit_fields: it.or_default("bit_fields"),
        };
        it.finish(buffer)
    }
}

#[derive(Clone, Debug)]
pub struct MeshDecl {
    pub file: Name,
    /// The length to which its longest side is scaled, once it has been centred.
    pub size: Option<f32>,
}

impl Read for MeshDecl {
    fn read(node: &Node, problems: &mut Problems) -> Option<Self> {
        let mut it = Fields::named(node, "Mesh", &["file", "size"], problems)?;
        let file = it.required("file");
        let size: Option<f32> = it.optional("size");
        if size.is_some_and(|size| size <= 0.0) {
            return it.raw("size")?.expected("a length above zero", it.problems);
        }
        it.finish(Self { file: file?, size })
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sampler {
    pub mag_filter: FilterMode,
    pub min_filter: FilterMode,
    pub mip_filter: FilterMode,
    pub address: [AddressMode; 3],
    pub compare: Option<CompareFunction>,
    pub anisotropy: u8,
    /// The least and the greatest mip level.
    pub lod: [f32; 2],
}

impl Sampler {
    pub fn filters(&self) -> bool {
        [self.mag_filter, self.min_filter, self.mip_filter].contains(&FilterMode::Linear)
    }
}

impl Read for Sampler {
    fn read(node: &Node, problems: &mut Problems) -> Option<Self> {
        let known = ["filter", "mag_filter", "min_filter", "mip_filter", "address", "compare", "anisotropy", "lod"];
        let mut it = Fields::named(node, "Sampler", &known, problems)?;
        let filter = it.optional("filter").unwrap_or(FilterMode::Linear);
        let address = match it.or_default::<Vec<AddressMode>>("address")[..] {
            [] => [AddressMode::ClampToEdge; 3],
            [all] => [all; 3],
            [u, v] => [u, v, v],
            [u, v, w] => [u, v, w],
            _ => return it.raw("address")?.expected("one to three address modes", it.problems),
        };
        let filters = ["mag_filter", "min_filter", "mip_filter"].map(|field| it.optional(field).unwrap_or(filter));
        let anisotropy = it.optional("anisotropy").unwrap_or(1);
        if !(1..=16).contains(&anisotropy) {
            return it.raw("anisotropy")?.expected("a whole number from 1 to 16", it.problems);
        } else if anisotropy > 1 && filters.contains(&FilterMode::Nearest) {
            return it
                .problems
                .error(it.raw("anisotropy")?.span, "`anisotropy` needs every filter to be `Linear`")
                .none();
        }
        let lod = match it.optional::<Vec<f32>>("lod").as_deref() {
            None => [0.0, 32.0],
            Some(&[least, greatest]) if 0.0 <= least && least <= greatest => [least, greatest],
            Some(_) => return it.raw("lod")?.expected("`(least, greatest)`, two mip levels from 0 up", it.problems),
        };
        let [mag_filter, min_filter, mip_filter] = filters;
        let compare = it.optional("compare");
        it.finish(Self { mag_filter, min_filter, mip_filter, address, compare, anisotropy, lod })
    }
}
