//! A grid of values as a picture.

use egui::{Color32, ColorImage, Rect};

use crate::data::Contents;
use crate::layout::{Layout, Scalar};

/// The most cells shown along a side; past that, cells are skipped.
const SIDE: usize = 384;

/// One number in each cell.
#[derive(Clone, Debug, PartialEq)]
pub struct Channel {
    pub name: String,
    pub scalar: Scalar,
    pub offset: usize,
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
    pub fn cell(&self, uv: egui::Pos2) -> [usize; 2] {
        [0, 1].map(|axis| ((uv[axis] * self.size[axis] as f32) as usize).min(self.size[axis] - 1))
    }
}

pub fn channels(item: &Layout, count: usize) -> Vec<Channel> {
    let mut channels = Vec::new();
    item.each_scalar("", 0, count, &mut |name, scalar, offset| {
        channels.push(Channel { name: if name.is_empty() { "value" } else { name }.into(), scalar, offset });
    });
    channels
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum ColorMap {
    #[default]
    Heat,
    Grey,
    Diverging,
    /// A colour of its own for each whole number.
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
    /// The lowest bit and the number of bits to take from a `u32`, for packed state.
    pub bits: [u32; 2],
    /// `None` spans the values that are in view.
    pub range: Option<[f64; 2]>,
    pub map: ColorMap,
    /// The part of the grid that is in view.
    pub window: Rect,
}

impl Look {
    pub fn value(&self, channel: &Channel, cell: &[u8]) -> f64 {
        let value = channel.scalar.read(&cell[channel.offset..]);
        if channel.scalar == Scalar::U32 {
            ((value as u64 >> self.bits[0]) & ((1 << self.bits[1]) - 1)) as f64
        } else {
            value
        }
    }

    /// The picture, and the range that it spans.
    pub fn paint(&self, cells: &Cells) -> (ColorImage, [f64; 2]) {
        let side = |axis: usize| if self.window.area() < 1.0 { SIDE } else { cells.size[axis].min(SIDE) };
        let (size, lanes) = ([side(0), side(1)], self.channels.len());
        let mut values = Vec::with_capacity(size[0] * size[1] * lanes);
        for (x, y) in (0..size[1]).flat_map(|y| (0..size[0]).map(move |x| (x, y))) {
            let uv = self.window.lerp_inside([(x as f32 + 0.5) / size[0] as f32, (y as f32 + 0.5) / size[1] as f32]);
            let cell = cells.at(cells.cell(uv));
            values.extend(self.channels.iter().map(|channel| cell.map(|cell| self.value(channel, cell))));
        }
        let finite = values.iter().flatten().filter(|value| value.is_finite());
        let [low, high] = self.range.unwrap_or_else(|| {
            match finite.fold([f64::MAX, f64::MIN], |[low, high], &it| [low.min(it), high.max(it)]) {
                [low, high] if low > high => [0.0, 1.0],
                [low, high] if self.map == ColorMap::Diverging => [low.min(-high), high.max(-low)],
                span => span,
            }
        });
        let level = |value: f64| {
            if high > low && value.is_finite() { ((value - low) / (high - low)).clamp(0.0, 1.0) as f32 } else { 0.0 }
        };
        let color = |values: &[Option<f64>]| match *values {
            [Some(value)] => self.map.color(value, level(value)),
            [None, ..] => Color32::TRANSPARENT,
            _ => {
                let [red, green, blue] =
                    [0, 1, 2].map(|lane| (values.get(lane).copied().flatten().map_or(0.0, level) * 255.0) as u8);
                Color32::from_rgb(red, green, blue)
            }
        };
        (ColorImage::new(size, values.chunks(lanes).map(color).collect()), [low, high])
    }
}
