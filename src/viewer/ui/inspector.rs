//! Any texture or buffer, after any pass.

use std::sync::Arc;

use egui::{
    Color32, DragValue, Label, Pos2, Rect, Response, RichText, Sense, Slider, StrokeKind, TextureHandle,
    TextureOptions, Ui, pos2, vec2,
};
use indexmap::IndexSet;

use super::heat::{Cells, Channel, ColorMap, Look, channels};
use super::picture::{SCROLL_PER_ZOOM, WHOLE_TEXTURE};
use super::{theme, values};
use crate::data::Contents;
use crate::layout::{BitRange, Layout, Scalar};
use crate::model::{BitField, Model, PackedWord, SCREEN, ValueType};
use crate::syntax::pipeline::Stage;
use crate::viewer::protocol::{FindingPlace, Inspected, Inspection, RunStatus};

/// The most fields listed for one value.
const MOST_FIELDS: usize = 256;
/// The picture takes at most this share of the window's height, so that the fields below it are in view.
const SHARE_OF_HEIGHT: f32 = 0.35;

#[derive(Default)]
pub struct Inspector {
    inspection: Option<Inspection>,
    mip: usize,
    layer: usize,
    /// Chosen from among the options beside it, each of which is some channels.
    look: Option<(Vec<Vec<Channel>>, Look)>,
    painted: Option<Painted>,
    /// The cell whose fields are listed. In an array with no shape, the first number is its index.
    cell: [usize; 2],
    /// Whether `cell` is that of a finding. It then stays until the inspector's own picture is clicked.
    is_pinned: bool,
}

/// A picture, with all that it was made from.
struct Painted {
    texture: TextureHandle,
    range: [f64; 2],
    source: Arc<[Contents]>,
    look: Look,
    mip_and_layer: [usize; 2],
}

/// What is being looked at.
struct Subject<'a> {
    model: &'a Model,
    levels: &'a Arc<[Contents]>,
    /// Its words that have named bit fields.
    words: &'a [PackedWord],
}

fn row<R>(ui: &mut Ui, name: &str, add: impl FnOnce(&mut Ui) -> R) {
    ui.horizontal(|ui| {
        values::name_label(ui, name.into());
        add(ui);
    });
}

/// Says whether the choice has changed.
fn choose<T: PartialEq>(
    ui: &mut Ui,
    label: &str,
    chosen: &mut T,
    options: impl IntoIterator<Item = T>,
    name: impl Fn(&T) -> String,
) -> bool {
    let mut is_changed = false;
    row(ui, label, |ui| {
        values::drop_down(ui, label, &name(chosen)).show_ui(ui, |ui| {
            for option in options {
                let name = name(&option);
                is_changed |= ui.selectable_value(chosen, option, name).changed();
            }
        });
    });
    is_changed
}

/// The largest resource of the state that has named bit fields, or else the largest.
fn first_resource(run: &RunStatus) -> String {
    let model = run.pipeline.model();
    let state = run.pipeline.state();
    let is_painted = |id| model.ui.brush.as_ref().and_then(|brush| brush.grid).is_some_and(|grid| grid.resource == id);
    let rank = |&&id: &&_| (is_painted(id), !model.resources[id].bits.is_empty(), model.env.shapes[id].count());
    model.resources[*state.iter().rev().max_by_key(rank).unwrap_or(&SCREEN)].name.clone()
}

impl Inspector {
    pub fn point_at(&mut self, place: FindingPlace) {
        self.inspection = Some(Inspection { resource: place.resource, after: None });
        let [x, y, layer] = place.cell.unwrap_or_default().map(|index| index as usize);
        self.cell = [x, y];
        self.layer = layer;
        self.mip = 0;
        self.is_pinned = true;
    }

    /// Returns what it wants to be sent. `pointer` is the place in the world that is pointed at.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        run: &RunStatus,
        inspected: Option<&Inspected>,
        pointer: Option<[f64; 2]>,
    ) -> Option<Inspection> {
        let model = run.pipeline.model();
        let inspection =
            self.inspection.get_or_insert_with(|| Inspection { resource: first_resource(run), after: None });
        let names: IndexSet<_> = model.resources.iter().map(|resource| resource.name.clone()).collect();
        choose(ui, "Resource", &mut inspection.resource, names, String::clone);
        let passes = model.passes.iter().map(|pass| Some((pass.stage, pass.name.clone())));
        let name = |after: &Option<(Stage, String)>| {
            after.as_ref().map_or("the last tick".into(), |(stage, pass)| format!("{}: {pass}", stage.name()))
        };
        choose(ui, "After", &mut inspection.after, std::iter::once(None).chain(passes), name);

        let inspected = inspected.filter(|inspected| inspected.resource == inspection.resource);
        match inspected.map(|inspected| &inspected.levels) {
            Some(Ok(levels)) => {
                // Just after a reload, the contents may still be those of the old pipeline.
                let resource = model.resource(&inspection.resource).ok().map(|id| &model.resources[id]);
                let resource = resource.filter(|resource| resource.layout == levels[0].layout);
                let words = resource.map_or(&[][..], |resource| &resource.bits);
                self.follow_pointer(pointer, run.world, levels);
                self.contents(ui, &Subject { model, levels, words });
            }
            Some(Err(message)) => _ = ui.colored_label(theme::ACCENT, message),
            None => {}
        }
        self.inspection.clone()
    }

    /// A grid that is as large as the world is taken to lie on it.
    fn follow_pointer(&mut self, pointer: Option<[f64; 2]>, world: [f64; 2], levels: &[Contents]) {
        let Some(pointer) = pointer else { return };
        let is_on_grid =
            |axis: usize| levels[0].grid[axis] as f64 == world[axis] && (0.0..world[axis]).contains(&pointer[axis]);
        if !self.is_pinned && self.mip == 0 && is_on_grid(0) && is_on_grid(1) {
            self.cell = pointer.map(|coordinate| coordinate as usize);
        }
    }

    fn contents(&mut self, ui: &mut Ui, subject: &Subject) {
        let levels = subject.levels;
        self.mip = self.mip.min(levels.len() - 1);
        let layers = levels[self.mip].grid[2];
        for (name, index, count) in [("Layer", &mut self.layer, layers), ("Mip", &mut self.mip, levels.len())] {
            if count > 1 {
                row(ui, name, |ui| ui.add(Slider::new(index, 0..=count - 1)));
            }
        }
        let contents = &levels[self.mip];
        // Bit fields belong to the elements of an array, and otherwise to the whole.
        let is_array = matches!(contents.layout, Layout::Array { .. });
        if let Some(cells) = Cells::of(contents, self.layer) {
            let subject = Subject { words: if is_array { subject.words } else { &[] }, ..*subject };
            let is_flat = contents.rank < 2;
            let [x, y] = self.cell;
            let mut place = if is_flat { [x % cells.size[0], x / cells.size[0]] } else { [x, y] };
            place = [0, 1].map(|axis| place[axis].min(cells.size[axis] - 1));
            self.settings(ui, &subject, &cells);
            self.picture(ui, levels, &cells, &mut place);

            let [x, y] = place;
            self.cell = if is_flat { [y * cells.size[0] + x, 0] } else { place };
            let title = if is_flat { format!("Element {}", self.cell[0]) } else { format!("Cell ({x}, {y})") };
            ui.label(theme::heading(&title));
            if let Some(cell) = cells.at(place) {
                subject.fields(ui, cells.item, cell);
            }
        }
        if !is_array {
            subject.fields(ui, &contents.layout, &contents.bytes);
        }
    }

    fn settings(&mut self, ui: &mut Ui, subject: &Subject, cells: &Cells) {
        let options = subject.channel_options(cells.item);
        let usual_map =
            |channels: &[Channel]| if channels[0].is_categorical { ColorMap::Categories } else { ColorMap::default() };
        self.look.take_if(|(old, _)| *old != options);
        let (_, look) = self.look.get_or_insert_with(|| {
            let channels = options[0].clone();
            (options.clone(), Look { map: usual_map(&channels), channels, range: None, window: WHOLE_TEXTURE })
        });
        let name = |channels: &Vec<Channel>| channels.iter().map(|one| &*one.name).collect::<Vec<_>>().join(", ");
        if choose(ui, "Field", &mut look.channels, options, name) {
            look.map = usual_map(&look.channels);
        }
        if subject.words.is_empty()
            && let [channel] = &mut look.channels[..]
            && channel.scalar == Scalar::U32
        {
            row(ui, "Bits", |ui| choose_bits(ui, channel));
        }
        if look.map != ColorMap::Categories {
            let shown = self.painted.as_ref().map_or([0.0, 1.0], |painted| painted.range);
            row(ui, "Range", |ui| choose_range(ui, &mut look.range, shown));
        }
        if look.channels.len() == 1 {
            choose(ui, "Colours", &mut look.map, ColorMap::ALL, |map| format!("{map:?}"));
        }
    }

    /// `cell` is the one that is marked, and follows the pointer.
    fn picture(&mut self, ui: &mut Ui, levels: &Arc<[Contents]>, cells: &Cells, cell: &mut [usize; 2]) {
        let Some((_, look)) = &mut self.look else { return };
        let aspect = (cells.size[1] as f32 / cells.size[0] as f32).clamp(0.1, 1.5);
        let width = ui.available_width().min(ui.ctx().content_rect().height() * SHARE_OF_HEIGHT / aspect);
        let (rect, response) = ui.allocate_exact_size(vec2(1.0, aspect) * width, Sense::click_and_drag());
        if let Some(pointer) = response.hover_pos() {
            let held = move_window(ui, &response, pointer, &mut look.window);
            self.is_pinned &= !response.clicked();
            if !self.is_pinned {
                *cell = cells.cell(held);
            }
        }
        let mip_and_layer = [self.mip, self.layer];
        self.painted.take_if(|painted| {
            !Arc::ptr_eq(&painted.source, levels) || painted.look != *look || painted.mip_and_layer != mip_and_layer
        });
        let painted = self.painted.get_or_insert_with(|| {
            let (image, range) = look.paint(cells);
            let texture = ui.load_texture("inspected", image, TextureOptions::NEAREST);
            Painted { texture, range, source: levels.clone(), look: look.clone(), mip_and_layer }
        });
        let painter = ui.painter_at(rect);
        painter.image(painted.texture.id(), rect, WHOLE_TEXTURE, Color32::WHITE);

        let corner = |step: usize| {
            let uv =
                pos2((cell[0] + step) as f32 / cells.size[0] as f32, (cell[1] + step) as f32 / cells.size[1] as f32);
            rect.lerp_inside((uv - look.window.min) / look.window.size())
        };
        let mark = Rect::from_min_max(corner(0), corner(1)).expand(2.0);
        painter.rect_stroke(mark, 0, (1.0, Color32::BLACK), StrokeKind::Outside);
        painter.rect_stroke(mark, 0, (1.0, Color32::WHITE), StrokeKind::Inside);
    }
}

/// Zooms and pans the part of the grid that is in view. Returns the point of the whole grid that is under the pointer.
fn move_window(ui: &Ui, response: &Response, pointer: Pos2, window: &mut Rect) -> Pos2 {
    let within = (pointer - response.rect.min) / response.rect.size();
    let held = window.lerp_inside(within);
    let scroll = ui.input_mut(|input| std::mem::take(&mut input.smooth_scroll_delta.y));
    if response.double_clicked() {
        *window = WHOLE_TEXTURE;
    } else if scroll != 0.0 || response.dragged() {
        let side = (window.width() * (-scroll / SCROLL_PER_ZOOM).exp()).clamp(1e-3, 1.0);
        let corner = held - (within + response.drag_delta() / response.rect.size()) * side;
        *window = Rect::from_min_size(corner.clamp(Pos2::ZERO, pos2(1.0 - side, 1.0 - side)), vec2(side, side));
    }
    held
}

/// For packed state whose fields have no names.
fn choose_bits(ui: &mut Ui, channel: &mut Channel) {
    let mut bits = channel.bits.unwrap_or(BitRange { shift: 0, width: u32::BITS, signed: false });
    ui.add(DragValue::new(&mut bits.width).range(1..=32).speed(0.1));
    ui.add(DragValue::new(&mut bits.shift).range(0..=31).speed(0.1).prefix("from bit "));
    bits.width = bits.width.min(u32::BITS - bits.shift);
    channel.bits = Some(bits).filter(|bits| bits.width < u32::BITS);
}

/// `None` is automatic, and has given the range that is `shown`.
fn choose_range(ui: &mut Ui, range: &mut Option<[f64; 2]>, shown: [f64; 2]) {
    let mut is_automatic = range.is_none();
    let mut ends = range.unwrap_or(shown);
    ui.checkbox(&mut is_automatic, "auto");
    let speed = (ends[1] - ends[0]).abs().max(1e-3) / 200.0;
    for end in &mut ends {
        let number = DragValue::new(end).speed(speed).custom_formatter(|value, _| short_number(value));
        ui.add_enabled(!is_automatic, number);
    }
    *range = (!is_automatic).then_some(ends);
}

fn short_number(value: f64) -> String {
    if value == 0.0 || (0.01..1e5).contains(&value.abs()) {
        ((value * 1e3).round() / 1e3).to_string()
    } else {
        format!("{value:.2e}")
    }
}

impl Subject<'_> {
    /// What the picture can show of an element, with the named bit fields first.
    fn channel_options(&self, element: &Layout) -> Vec<Vec<Channel>> {
        let mut options = Vec::new();
        for word in self.words {
            for field in &word.layout.fields {
                options.push(vec![Channel {
                    bits: Some(field.range()),
                    is_categorical: matches!(field.variable.ty, ValueType::Row(_) | ValueType::Choice(_)),
                    row_colors: self.row_colors(field),
                    ..Channel::new(&word.path_of(field), Scalar::U32, word.offset)
                }]);
            }
        }
        // A table's colours make the most telling picture.
        options.sort_by_key(|channels| channels[0].row_colors.is_empty());
        let plain = channels(element, 0);
        if matches!(element, Layout::Vector(..)) {
            options.push(plain.iter().take(3).cloned().collect());
        }
        options.extend(plain.into_iter().take(MOST_FIELDS).map(|channel| vec![channel]));
        options
    }

    /// By id. Empty unless the field is a row of a table that has a colour.
    fn row_colors(&self, field: &BitField) -> Vec<Color32> {
        let ValueType::Row(table) = field.variable.ty else { return Vec::new() };
        let table = &self.model.tables[table];
        table.rows.iter().map_while(|row| table.swatch(&row.name)).map(|levels| theme::color(&levels)).collect()
    }

    /// Lists the named bit fields of a value, and then its numbers.
    fn fields(&self, ui: &mut Ui, layout: &Layout, bytes: &[u8]) {
        ui.scope(|ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            for packed in self.words {
                let word = packed.read(bytes);
                for field in packed.layout.fields_in(word) {
                    field_row(ui, &packed.path_of(field), &field.variable.doc, |ui| self.bit_field(ui, field, word));
                }
            }
            for Channel { name, scalar, offset, .. } in channels(layout, 0).iter().take(MOST_FIELDS) {
                field_row(ui, name, "", |ui| {
                    ui.monospace(scalar.text(&bytes[*offset..]));
                    if *scalar == Scalar::U32 {
                        ui.weak(format!("{:#010x}", scalar.read(&bytes[*offset..]) as u32));
                    }
                });
            }
        });
    }

    fn bit_field(&self, ui: &mut Ui, field: &BitField, word: u32) {
        if let Some(&color) = self.row_colors(field).get(field.number(word) as usize) {
            let (rect, _) = ui.allocate_exact_size(vec2(12.0, 12.0), Sense::hover());
            ui.painter().rect_filled(rect, 2, color);
        }
        ui.add(Label::new(RichText::new(field.text(word, &self.model.tables)).monospace()).truncate());
    }
}

fn field_row(ui: &mut Ui, name: &str, doc: &str, value: impl FnOnce(&mut Ui)) {
    ui.horizontal(|ui| {
        values::name_label(ui, name.into()).on_hover_text(format!("{name}\n{doc}").trim_end());
        value(ui);
    });
}
