//! A grid of values as a picture.

use egui::{Color32, ColorImage, Pos2, Rect};

use crate::data::Contents;
use crate::layout::{BitRange, Layout, Scalar};

/// The most cells shown along a side; past that, cells are skipped.
const SIDE: usize = 384;

/// One number in each cell.
#[derive(Clone, Debug, PartialEq)]
pub struct Channel {
    pub name: String,
    pub scalar: Scalar,
    pub offset: usize,
    /// The bits to take, if it is only a part of a `u32`.
    pub bits: Option<BitRange>,
    /// Whether its numbers stand for rows or options, and are no amounts.
    pub is_categorical: bool,
    /// The colour of each row, if its numbers are the rows of a table that has colours.
    pub row_colors: Vec<Color32>,
}

impl Channel {
    pub fn new(name: &str, scalar: Scalar, offset: usize) -> Self {
        Self { name: name.into(), scalar, offset, bits: None, is_categorical: false, row_colors: Vec::new() }
    }

    fn value(&self, cell: &[u8]) -> f64 {
        let value = self.scalar.read(&cell[self.offset..]);
        self.bits.map_or(value, |bits| bits.number(value as u32) as f64)
    }
}

/// One layer of a resource's array. An array with no shape is wrapped into a square.
pub struct Cells<'a> {
    pub size: [usize; 2],
    pub item: &'a Layout,
    stride: usize,
    bytes: &'a [u8],
}

impl<'a> Cells<'a> {
    /// `None` for a resource that is a single value.
    pub fn of(contents: &'a Contents, layer: usize) -> Option<Self> {
        let (offset, item, stride, [width, height, depth]) = match &contents.layout {
            Layout::Array { item, len: Some(len), stride } => (0, &**item, *stride, [*len, 1, 1]),
            other => other.tail().map(|(offset, item, stride)| (offset, item, stride, contents.grid))?,
        };
        let start = offset + layer.min(depth - 1) * width * height * stride;
        let side = if contents.rank < 2 { (width as f64).sqrt().ceil() as usize } else { width };
        Some(Self {
            size: [side, (width * height).div_ceil(side)],
            item,
            stride,
            bytes: &contents.bytes[start..start + width * height * stride],
        })
    }

    pub fn at(&self, [x, y]: [usize; 2]) -> Option<&'a [u8]> {
        self.bytes.get((y * self.size[0] + x) * self.stride..)?.get(..self.stride)
    }

    /// The cell at a point of the whole grid, which goes from 0 to 1.
    pub fn cell(&self, uv: Pos2) -> [usize; 2] {
        [0, 1].map(|axis| ((uv[axis] * self.size[axis] as f32) as usize).min(self.size[axis] - 1))
    }
}

pub fn channels(item: &Layout, count: usize) -> Vec<Channel> {
    let mut channels = Vec::new();
    item.each_scalar("", 0, count, &mut |name, scalar, offset| {
        channels.push(Channel::new(if name.is_empty() { "value" } else { name }, scalar, offset));
    });
    channels
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum ColorMap {
    #[default]
    Heat,
    Grey,
    Diverging,
    /// A colour of its own for each whole number: its row's, if it has one.
    Categories,
}

impl ColorMap {
    pub const ALL: [Self; 4] = [Self::Heat, Self::Grey, Self::Diverging, Self::Categories];

    fn color(self, value: f64, level: f32) -> Color32 {
        let stops: &[[u8; 3]] = match self {
            _ if !value.is_finite() => return Color32::MAGENTA,
            Self::Heat => &[[0, 0, 5], [84, 18, 110], [189, 56, 84], [247, 143, 13], [252, 252, 166]],
            Self::Grey => &[[0; 3], [255; 3]],
            Self::Diverging => &[[38, 89, 191], [245; 3], [184, 26, 38]],
            Self::Categories if value == 0.0 => return Color32::BLACK,
            Self::Categories => {
                return egui::ecolor::Hsva::new((value.round() * 0.618_034).rem_euclid(1.0) as f32, 0.7, 0.8, 1.0)
                    .into();
            }
        };
        let along = level * (stops.len() - 1) as f32;
        let [from, to] =
            [along.floor(), along.ceil()].map(|stop| stops[stop as usize]).map(|[r, g, b]| Color32::from_rgb(r, g, b));
        from.lerp_to_gamma(to, along.fract())
    }
}

/// How cells become colours.
#[derive(Clone, Debug, PartialEq)]
pub struct Look {
    /// One goes through the colour map; more are red, green and blue.
    pub channels: Vec<Channel>,
    /// `None` spans the values that are in view.
    pub range: Option<[f64; 2]>,
    pub map: ColorMap,
    /// The part of the grid that is in view.
    pub window: Rect,
}

impl Look {
    /// The picture, and the range that it spans.
    pub fn paint(&self, cells: &Cells) -> (ColorImage, [f64; 2]) {
        let size = cells.size.map(|side| if self.window.area() < 1.0 { SIDE } else { side.min(SIDE) });
        let mut values = Vec::with_capacity(size[0] * size[1] * self.channels.len());
        for y in 0..size[1] {
            for x in 0..size[0] {
                let within = [(x as f32 + 0.5) / size[0] as f32, (y as f32 + 0.5) / size[1] as f32];
                let cell = cells.at(cells.cell(self.window.lerp_inside(within)));
                values.extend(self.channels.iter().map(|channel| cell.map(|cell| channel.value(cell))));
            }
        }
        let range = self.range.unwrap_or_else(|| self.span_of(&values));
        let pixels = values.chunks(self.channels.len()).map(|values| self.color(values, range)).collect();
        (ColorImage::new(size, pixels), range)
    }

    fn span_of(&self, values: &[Option<f64>]) -> [f64; 2] {
        let finite = values.iter().flatten().filter(|value| value.is_finite());
        match finite.fold([f64::MAX, f64::MIN], |[low, high], &value| [low.min(value), high.max(value)]) {
            [low, high] if low > high => [0.0, 1.0],
            [low, high] if self.map == ColorMap::Diverging => [low.min(-high), high.max(-low)],
            span => span,
        }
    }

    /// `values` has one for each channel, or `None` past the last cell.
    fn color(&self, values: &[Option<f64>], [low, high]: [f64; 2]) -> Color32 {
        let level = |value: f64| {
            if high > low && value.is_finite() { ((value - low) / (high - low)).clamp(0.0, 1.0) as f32 } else { 0.0 }
        };
        match *values {
            [Some(value)] => match self.channels[0].row_colors.get(value as usize) {
                Some(&color) if self.map == ColorMap::Categories => color,
                _ => self.map.color(value, level(value)),
            },
            [None, ..] => Color32::TRANSPARENT,
            _ => {
                let byte = |lane: usize| (values.get(lane).copied().flatten().map_or(0.0, level) * 255.0) as u8;
                Color32::from_rgb(byte(0), byte(1), byte(2))
            }
        }
    }
}
