//! The shapes of texture that the matrices cover.

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Dimension {
    Flat,
    Array,
    Volume,
}

#[derive(Clone, Copy, Debug)]
pub struct Kind {
    pub name: &'static str,
    pub dimension: Dimension,
    pub size: [usize; 3],
    pub mips: usize,
}

/// wgpu's OpenGL back end takes one layer for no array, and six or twelve square ones for cubes.
pub const KINDS: [Kind; 9] = [
    Kind { name: "2D", dimension: Dimension::Flat, size: [5, 3, 1], mips: 1 },
    Kind { name: "2D with mips", dimension: Dimension::Flat, size: [10, 4, 1], mips: 2 },
    Kind { name: "array", dimension: Dimension::Array, size: [5, 3, 3], mips: 1 },
    Kind { name: "array of 1", dimension: Dimension::Array, size: [5, 3, 1], mips: 1 },
    Kind { name: "square array of 6", dimension: Dimension::Array, size: [4, 4, 6], mips: 1 },
    Kind { name: "square array of 12", dimension: Dimension::Array, size: [2, 2, 12], mips: 1 },
    Kind { name: "square array of 6 with mips", dimension: Dimension::Array, size: [4, 4, 6], mips: 2 },
    Kind { name: "3D", dimension: Dimension::Volume, size: [5, 3, 4], mips: 1 },
    Kind { name: "3D with mips", dimension: Dimension::Volume, size: [4, 4, 12], mips: 2 },
];

impl Dimension {
    /// The end of the type's name in WGSL.
    pub fn wgsl(self) -> &'static str {
        match self {
            Self::Flat => "2d",
            Self::Array => "2d_array",
            Self::Volume => "3d",
        }
    }

    /// The arguments that name the texel at the `vec3u` called `at`.
    pub fn arguments(self, at: &str) -> String {
        match self {
            Self::Flat => format!("{at}.xy"),
            Self::Array => format!("{at}.xy, {at}.z"),
            Self::Volume => at.into(),
        }
    }
}

impl Kind {
    /// The mip that operations work on.
    pub fn last_mip(self) -> usize {
        self.mips - 1
    }

    /// One of its mips, as a texture of its own.
    pub fn mip(self, mip: usize) -> Self {
        let [width, height, depth] = self.size;
        let depth = if self.dimension == Dimension::Volume { depth >> mip } else { depth };
        Self { size: [width >> mip, height >> mip, depth], mips: 1, ..self }
    }

    pub fn texels(self) -> usize {
        self.size.iter().product()
    }

    /// `more` is further fields.
    pub fn declare(self, name: &str, format: &str, more: &str) -> String {
        let [width, height, depth] = self.size;
        let size = match self.dimension {
            Dimension::Flat => format!("({width}, {height})"),
            Dimension::Array => format!("({width}, {height}), layers: {depth}"),
            Dimension::Volume => format!("({width}, {height}, {depth})"),
        };
        let mips = if self.mips > 1 { format!("mips: {},", self.mips) } else { String::new() };
        format!(r#""{name}": Texture(format: {format}, size: {size}, {mips} {more}),"#)
    }

    /// The last mip of the texture `name`, and of an array only `layer` if that is given.
    pub fn view(self, name: &str, layer: Option<usize>) -> String {
        let mip = if self.mips > 1 { format!("mip: {},", self.last_mip()) } else { String::new() };
        let layer = match (self.dimension, layer) {
            (Dimension::Array, Some(layer)) => format!("layer: {layer},"),
            _ => String::new(),
        };
        format!(r#"View(texture: "{name}", {mip} {layer})"#)
    }

    /// How a shader declares a view of one layer.
    pub fn layer_dimension(self) -> Dimension {
        if self.dimension == Dimension::Array { Dimension::Flat } else { self.dimension }
    }

    pub fn last_layer(self) -> usize {
        if self.dimension == Dimension::Array { self.size[2] - 1 } else { 0 }
    }

    /// The texels of one layer of the last mip; all of them if it is no array.
    pub fn layer_range(self, layer: usize) -> std::ops::Range<usize> {
        let layers = if self.dimension == Dimension::Array { self.size[2] } else { 1 };
        let texels = self.mip(self.last_mip()).texels() / layers;
        layer * texels..(layer + 1) * texels
    }
}
