//! Textures, buffers and samplers.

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
    Depth16Unorm Depth24Plus Depth32Float);
keywords!(FilterMode, "filter": Nearest Linear);
keywords!(AddressMode, "address mode": ClampToEdge Repeat MirrorRepeat);
keywords!(CompareFunction, "comparison": Never Less Equal LessEqual Greater NotEqual GreaterEqual Always);
keywords!(Edges, "kind of edges": Wrap Clamp Zero);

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
    pub file: Option<Name>,
    pub transient: bool,
    pub bit_fields: PackedWordsDecl,
}

impl Read for TextureDecl {
    fn read(node: &Node, problems: &mut Problems) -> Option<Self> {
        let known = ["format", "size", "layers", "mips", "edges", "file", "transient", "bit_fields"];
        let mut it = Fields::named(node, "Texture", &known, problems)?;
        let from_file = it.raw("file").is_some();
        let texture = Self {
            format: if from_file { it.optional("format") } else { it.required("format") },
            size: if from_file { it.optional("size") } else { it.required("size") },
            layers: it.optional("layers"),
            mips: it.optional("mips"),
            edges: it.optional("edges"),
            file: it.optional("file"),
            transient: it.or_default("transient"),
            bit_fields: it.or_default("bit_fields"),
        };
        it.finish(texture)
    }
}

#[derive(Clone, Debug)]
pub struct BufferDecl {
    pub count: Option<Axes>,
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
        let known = ["count", "of", "edges", "readback", "file", "transient", "bit_fields", "cache"];
        let mut it = Fields::named(node, "Buffer", &known, problems)?;
        let buffer = Self {
            count: it.optional("count"),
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

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sampler {
    pub filter: FilterMode,
    pub mip_filter: FilterMode,
    pub address: [AddressMode; 3],
    pub compare: Option<CompareFunction>,
}

impl Sampler {
    pub fn filters(&self) -> bool {
        self.filter == FilterMode::Linear || self.mip_filter == FilterMode::Linear
    }
}

impl Read for Sampler {
    fn read(node: &Node, problems: &mut Problems) -> Option<Self> {
        let mut it = Fields::named(node, "Sampler", &["filter", "mip_filter", "address", "compare"], problems)?;
        let filter = it.optional("filter").unwrap_or(FilterMode::Linear);
        let address = match it.or_default::<Vec<AddressMode>>("address")[..] {
            [] => [AddressMode::ClampToEdge; 3],
            [all] => [all; 3],
            [u, v] => [u, v, v],
            [u, v, w] => [u, v, w],
            _ => return it.raw("address")?.expected("one to three address modes", it.problems),
        };
        let mip_filter = it.optional("mip_filter").unwrap_or(filter);
        let compare = it.optional("compare");
        it.finish(Self { filter, mip_filter, address, compare })
    }
}
