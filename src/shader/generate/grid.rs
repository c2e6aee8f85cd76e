//! `x_size`, `x_at` and `x_set`: reading and writing a texture or a buffer by its index.

use naga::common::wgsl::ToWgsl;
use wgpu::{TextureFormat, TextureSampleType, TextureViewDimension};

use super::{Generated, Link, Names, Subject, TypeName, index_type};
use crate::layout::Scalar;
use crate::source::Span;
use crate::syntax::resource::Edges;

const AXIS_NAMES: [&str; 3] = ["width", "height", "depth"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Accessor {
    Size,
    At,
    Set,
}

impl Accessor {
    pub const ALL: [Self; 3] = [Self::Size, Self::At, Self::Set];

    /// The resource and the accessor that a name such as `dish_at` stands for.
    pub fn parse(function: &str) -> Option<(&str, Self)> {
        Self::ALL.into_iter().find_map(|accessor| Some((function.strip_suffix(accessor.suffix())?, accessor)))
    }

    pub fn function(self, resource: &str) -> String {
        format!("{resource}{}", self.suffix())
    }

    fn suffix(self) -> &'static str {
        match self {
            Self::Size => "_size",
            Self::At => "_at",
            Self::Set => "_set",
        }
    }
}

/// What generated code needs to know of a size.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Extent {
    /// The number of axes. A buffer with no `count` has none.
    pub rank: usize,
    /// Whether the size can be compiled in. One that follows the window or a loop's round cannot.
    pub is_fixed: bool,
}

/// A resource, as generated code sees it.
#[derive(Clone, Debug)]
pub struct Grid {
    pub extent: Extent,
    pub edges: Edges,
    pub storage: Storage,
    pub element: TypeName,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Storage {
    Buffer,
    Texture { format: TextureFormat, dimension: TextureViewDimension },
}

impl Storage {
    /// A texel has a lane for each channel of the format. A buffer's storage does not tell its type.
    pub fn texel_type(self, span: Span) -> Option<TypeName> {
        let Self::Texture { format, .. } = self else { return None };
        Some(TypeName::numeric(texel_scalar(format), format.components().into(), span))
    }

    /// Whether WGSL can store to it. A given adapter may still refuse the format.
    pub fn is_writable(self) -> bool {
        match self {
            Self::Buffer => true,
            Self::Texture { format, .. } => wgpu_naga_bridge::map_storage_format_to_naga(format).is_some(),
        }
    }
}

fn texel_scalar(format: TextureFormat) -> Scalar {
    match format.sample_type(None, None) {
        Some(TextureSampleType::Uint) => Scalar::U32,
        Some(TextureSampleType::Sint) => Scalar::I32,
        _ => Scalar::F32,
    }
}

fn dimension_name(dimension: TextureViewDimension) -> &'static str {
    match dimension {
        TextureViewDimension::D3 => "3d",
        TextureViewDimension::D2Array => "2d_array",
        _ => "2d",
    }
}

impl Extent {
    /// A test of whether the signed `p` is beyond `size`. A negative index becomes a large unsigned one.
    pub(super) fn is_outside(self) -> String {
        let unsigned = index_type(self.rank, "u32");
        match self.rank {
            1 => "u32(p) >= u32(size)".into(),
            _ => format!("any({unsigned}(p) >= {unsigned}(size))"),
        }
    }

    /// The number of elements in `size`.
    pub(super) fn count(self) -> &'static str {
        ["size", "size.x * size.y", "size.x * size.y * size.z"][self.rank - 1]
    }

    /// The element that comes at `index` when those in `size` are counted rows first.
    pub(super) fn cell(self) -> &'static str {
        match self.rank {
            1 => "index",
            2 => "vec2i(index % size.x, index / size.x)",
            _ => "vec3i(index % size.x, index / size.x % size.y, index / (size.x * size.y))",
        }
    }

    /// The place in a buffer of the signed index `cell`, which is within `size`.
    fn flat_index(self) -> &'static str {
        ["", "[u32(cell)]", "[u32(cell.y * size.x + cell.x)]", "[u32((cell.z * size.y + cell.y) * size.x + cell.x)]"]
            [self.rank]
    }
}

impl Grid {
    /// The lines that turn `p` into a `cell` within `size`. Where there is no such cell, they run `leave`.
    fn apply_edges(&self, edges: Edges, leave: &str) -> String {
        let signed = index_type(self.extent.rank, "i32");
        match edges {
            Edges::Wrap => format!(
                "    let remainder = p % size;\n    \
                 let cell = select(remainder, remainder + size, remainder < {signed}());"
            ),
            Edges::Clamp => format!("    let cell = clamp(p, {signed}(), size - 1);"),
            Edges::Zero => format!("    if {} {{ {leave} }}\n    let cell = p;", self.extent.is_outside()),
        }
    }

    /// An expression for the element at `cell`.
    fn load(&self, global: &str) -> String {
        let Storage::Texture { format, dimension } = self.storage else {
            return format!("{global}{}", self.extent.flat_index());
        };
        let lanes = [".x", ".xy", ".xyz", ""][usize::from(format.components()) - 1];
        format!("textureLoad({global}, {}, 0){lanes}", coordinates(dimension))
    }

    /// A statement that puts `value` at `cell`.
    pub(super) fn store(&self, global: &str) -> String {
        let Storage::Texture { format, dimension } = self.storage else {
            return format!("{global}{} = value;", self.extent.flat_index());
        };
        let padding = ", 0".repeat(4 - usize::from(format.components()));
        let scalar = texel_scalar(format);
        format!("textureStore({global}, {}, vec4<{scalar}>(value{padding}));", coordinates(dimension))
    }

    fn buffer_type(&self, element: &str) -> String {
        if self.extent.rank == 0 { element.into() } else { format!("array<{element}>") }
    }
}

fn coordinates(dimension: TextureViewDimension) -> &'static str {
    if dimension == TextureViewDimension::D2Array { "cell.xy, cell.z" } else { "cell" }
}

impl Generated {
    /// Declares `x_size` alone, which needs no element type.
    pub fn add_size_accessor(&mut self, resource: &str, extent: Extent, origin: Span) {
        let names = self.resource_names(resource);
        let size = self.declare_size(&names, Subject::Named(resource.into()), extent, origin);
        let function = Accessor::Size.function(resource);
        self.add(origin, format!("fn {function}() -> {} {{ return {size}; }}", index_type(extent.rank, "i32")));
    }

    /// Declares `x_at`. It reads through a global of its own, so a pass that also writes sees the old contents.
    pub fn add_reader(&mut self, resource: &str, grid: &Grid, origin: Span) {
        let names = self.resource_names(resource);
        self.declare_reader(&names, Subject::Named(resource.into()), &Accessor::At.function(resource), grid, origin);
    }

    pub(super) fn declare_reader(
        &mut self,
        names: &Names,
        subject: Subject,
        function: &str,
        grid: &Grid,
        origin: Span,
    ) {
        let element = self.declare_element(names, grid);
        let global = names.of("old");
        let declaration = match grid.storage {
            Storage::Buffer => format!("var<storage> {global}: {};", grid.buffer_type(&element)),
            Storage::Texture { format, dimension } => {
                format!("var {global}: texture_{}<{}>;", dimension_name(dimension), texel_scalar(format))
            }
        };
        self.add_linked(origin, &global, Link::Contents(subject.clone()), declaration);

        let load = grid.load(&global);
        if grid.extent.rank == 0 {
            return self.add(origin, format!("fn {function}() -> {element} {{ return {load}; }}"));
        }
        let size = self.declare_size(names, subject, grid.extent, origin);
        let signed = index_type(grid.extent.rank, "i32");
        let edges = grid.apply_edges(grid.edges, &format!("return {element}();"));
        let lines = [
            format!("fn {function}(p: {signed}) -> {element} {{"),
            format!("    let size = {size};"),
            edges,
            format!("    return {load};"),
            "}".into(),
        ];
        self.add(origin, lines.join("\n"));
    }

    /// Declares `x_set`.
    pub fn add_writer(&mut self, resource: &str, grid: &Grid, origin: Span) {
        let names = self.resource_names(resource);
        let subject = Subject::Named(resource.into());
        let element = self.declare_element(&names, grid);
        let store = grid.store(&self.declare_output(&names, subject.clone(), grid, origin));
        let function = Accessor::Set.function(resource);
        if grid.extent.rank == 0 {
            return self.add(origin, format!("fn {function}(value: {element}) {{ {store} }}"));
        }
        let size = self.declare_size(&names, subject, grid.extent, origin);
        let signed = index_type(grid.extent.rank, "i32");
        // A clamped write would land on an element that another thread writes, so it is dropped.
        let edges = if grid.edges == Edges::Wrap { Edges::Wrap } else { Edges::Zero };
        let lines = [
            format!("fn {function}(p: {signed}, value: {element}) {{"),
            format!("    let size = {size};"),
            grid.apply_edges(edges, "return;"),
            format!("    {store}"),
            "}".into(),
        ];
        self.add(origin, lines.join("\n"));
    }

    /// Returns an alias of the element's type. A mistake in that type is then reported where the type was written,
    /// and no local name can hide it.
    pub(super) fn declare_element(&mut self, names: &Names, grid: &Grid) -> String {
        let alias = names.of("type");
        self.add_once(grid.element.span, &alias, format!("alias {alias} = {};", grid.element));
        alias
    }

    /// Returns the name of the global to write through.
    pub(super) fn declare_output(&mut self, names: &Names, subject: Subject, grid: &Grid, origin: Span) -> String {
        let global = names.of("new");
        let declaration = match grid.storage {
            Storage::Buffer => {
                let element = self.declare_element(names, grid);
                format!("var<storage, read_write> {global}: {};", grid.buffer_type(&element))
            }
            Storage::Texture { format, dimension } => {
                let format = wgpu_naga_bridge::map_storage_format_to_naga(format).map_or("", ToWgsl::to_wgsl);
                format!("var {global}: texture_storage_{}<{format}, write>;", dimension_name(dimension))
            }
        };
        self.add_linked(origin, &global, Link::Contents(subject), declaration);
        global
    }

    /// Returns an expression for the size, as a signed index.
    pub(super) fn declare_size(&mut self, names: &Names, subject: Subject, extent: Extent, origin: Span) -> String {
        let signed = index_type(extent.rank, "i32");
        if !extent.is_fixed {
            let global = names.of("size");
            self.add_linked(origin, &global, Link::Size(subject), format!("var<uniform> {global}: {signed};"));
            return global;
        }
        let axes: Vec<_> = AXIS_NAMES[..extent.rank.max(1)].iter().map(|axis| names.of(axis)).collect();
        for (axis, name) in axes.iter().enumerate() {
            self.add_linked(origin, name, Link::Axis(subject.clone(), axis), format!("override {name}: i32;"));
        }
        // naga makes invalid code of `vec2i(width, height).x` when it fills the overrides, so a call hides the vector.
        let function = names.of("size");
        let value = if axes.len() == 1 { axes.concat() } else { format!("{signed}({})", axes.join(", ")) };
        self.add_once(origin, &function, format!("fn {function}() -> {signed} {{ return {value}; }}"));
        function + "()"
    }
}
