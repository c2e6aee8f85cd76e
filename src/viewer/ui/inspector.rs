//! Any texture or buffer, after any pass.

use std::sync::Arc;

use egui::{
    Color32, ComboBox, DragValue, Grid, Pos2, Rect, Sense, Slider, TextureHandle, TextureOptions, Ui, pos2, vec2,
};

use super::heat::{Cells, Channel, ColorMap, Look, channels};
use super::theme;
use crate::data::Contents;
use crate::layout::{Layout, Scalar};
use crate::syntax::pipeline::Stage;
use crate::viewer::protocol::{Inspected, Inspection, RunStatus};

const WHOLE: Rect = Rect::from_min_max(Pos2::ZERO, pos2(1.0, 1.0));
/// The most fields listed for one value.
const MOST_FIELDS: usize = 256;

#[derive(Default)]
pub struct Inspector {
    inspection: Option<Inspection>,
    mip: usize,
    layer: usize,
    /// Chosen for the type beside it.
    look: Option<(Layout, Look)>,
    painted: Option<Painted>,
    /// The cell that the pointer was last over.
    cell: [usize; 2],
}

/// A picture, with all that it was made from.
struct Painted {
    texture: TextureHandle,
    range: [f64; 2],
    source: Arc<[Contents]>,
    settings: (Look, [usize; 2]),
}

fn row<R>(ui: &mut Ui, name: &str, add: impl FnOnce(&mut Ui) -> R) {
    ui.label(name);
    ui.horizontal(add);
    ui.end_row();
}

fn choose<T: PartialEq>(
    ui: &mut Ui,
    id: &str,
    chosen: &mut T,
    options: impl IntoIterator<Item = T>,
    name: impl Fn(&T) -> String,
) {
    ComboBox::from_id_salt(id).width(200.0).height(400.0).selected_text(name(chosen)).show_ui(ui, |ui| {
        for option in options {
            let name = name(&option);
            ui.selectable_value(chosen, option, name);
        }
    });
}

impl Inspector {
    /// Returns what it wants to be sent.
    pub fn show(&mut self, ui: &mut Ui, run: &RunStatus, inspected: Option<&Inspected>) -> Option<Inspection> {
        let model = run.pipeline.model();
        let state = run.pipeline.state();
        let largest =
            state.iter().rev().max_by_key(|&&id| model.env.shapes[id].count()).unwrap_or(&crate::model::SCREEN);
        let inspection = self
            .inspection
            .get_or_insert_with(|| Inspection { resource: model.resources[*largest].name.clone(), after: None });
        let levels = inspected.and_then(|it| it.as_ref().ok());
        Grid::new("what").min_col_width(64.0).show(ui, |ui| {
            let names: indexmap::IndexSet<_> = model.resources.iter().map(|resource| resource.name.clone()).collect();
            row(ui, "Resource", |ui| choose(ui, "resource", &mut inspection.resource, names, String::clone));
            let passes =
                [None].into_iter().chain(model.passes.iter().map(|pass| Some((pass.stage, pass.name.clone()))));
            let name = |after: &Option<(Stage, String)>| {
                after.as_ref().map_or("the last tick".into(), |(stage, pass)| format!("{}: {pass}", stage.name()))
            };
            row(ui, "After", |ui| choose(ui, "after", &mut inspection.after, passes, name));
            let Some(levels) = levels else { return };
            self.mip = self.mip.min(levels.len() - 1);
            for (name, index, count) in
                [("Layer", &mut self.layer, levels[self.mip].grid[2]), ("Mip", &mut self.mip, levels.len())]
            {
                (count > 1).then(|| row(ui, name, |ui| ui.add(Slider::new(index, 0..=count - 1))));
            }
        });
        match inspected {
            Some(Ok(levels)) => self.contents(ui, levels),
            Some(Err(message)) => _ = ui.colored_label(theme::ACCENT, message),
            None => {}
        }
        self.inspection.clone()
    }

    fn contents(&mut self, ui: &mut Ui, levels: &Arc<[Contents]>) {
        let contents = &levels[self.mip];
        if let Some(cells) = Cells::of(contents, self.layer) {
            self.settings(ui, &cells);
            self.picture(ui, levels, &cells);
            let [x, y] = self.cell;
            ui.label(theme::heading(&if contents.rank < 2 {
                format!("Element {}", y * cells.size[0] + x)
            } else {
                format!("Cell ({x}, {y})")
            }));
            cells
                .at(self.cell)
                .filter(|_| x < cells.size[0])
                .inspect(|cell| fields(ui, "cell", &channels(cells.item, 0), cell));
        }
        if !matches!(contents.layout, Layout::Array { .. }) {
            fields(ui, "whole", &channels(&contents.layout, 0), &contents.bytes);
        }
    }

    fn settings(&mut self, ui: &mut Ui, cells: &Cells) {
        let all = channels(cells.item, 0);
        let mut options: Vec<Vec<Channel>> =
            all.iter().take(MOST_FIELDS).map(|channel| vec![channel.clone()]).collect();
        if matches!(cells.item, Layout::Vector(..)) {
            options.insert(0, all.iter().take(3).cloned().collect());
        }
        self.look.take_if(|(layout, _)| layout != cells.item);
        let fresh = || Look {
            channels: options[0].clone(),
            bits: [0, 32],
            range: None,
            map: ColorMap::default(),
            window: WHOLE,
        };
        let (_, look) = self.look.get_or_insert_with(|| (cells.item.clone(), fresh()));
        Grid::new("how").min_col_width(64.0).show(ui, |ui| {
            let name =
                |channels: &Vec<Channel>| channels.iter().map(|channel| &*channel.name).collect::<Vec<_>>().join(", ");
            row(ui, "Channel", |ui| choose(ui, "channel", &mut look.channels, options, name));
            if look.channels[0].scalar == Scalar::U32 {
                row(ui, "Bits", |ui| {
                    ui.add(DragValue::new(&mut look.bits[1]).range(1..=32).speed(0.1));
                    ui.add(DragValue::new(&mut look.bits[0]).range(0..=31).speed(0.1).prefix("from bit "));
                });
            }
            row(ui, "Range", |ui| {
                let (mut automatic, mut range) = (
                    look.range.is_none(),
                    look.range.or(self.painted.as_ref().map(|it| it.range)).unwrap_or([0.0, 1.0]),
                );
                ui.checkbox(&mut automatic, "auto");
                let speed = (range[1] - range[0]).abs().max(1e-3) / 200.0;
                range
                    .iter_mut()
                    .for_each(|end| _ = ui.add_enabled(!automatic, DragValue::new(end).speed(speed).max_decimals(3)));
                look.range = (!automatic).then_some(range);
            });
            if look.channels.len() == 1 {
                row(ui, "Colours", |ui| choose(ui, "map", &mut look.map, ColorMap::ALL, |map| format!("{map:?}")));
            }
        });
    }

    fn picture(&mut self, ui: &mut Ui, levels: &Arc<[Contents]>, cells: &Cells) {
        let Some((_, look)) = &mut self.look else { return };
        let aspect = (cells.size[1] as f32 / cells.size[0] as f32).clamp(0.1, 1.5);
        let (rect, response) =
            ui.allocate_exact_size(vec2(1.0, aspect) * ui.available_width(), Sense::click_and_drag());
        if let Some(pointer) = response.hover_pos() {
            let within = (pointer - rect.min) / rect.size();
            let (held, scroll) = (
                look.window.lerp_inside(within),
                ui.input_mut(|input| std::mem::take(&mut input.smooth_scroll_delta.y)),
            );
            let side = if response.double_clicked() {
                1.0
            } else {
                (look.window.width() * (-scroll / 250.0).exp()).clamp(1e-3, 1.0)
            };
            let corner = held - (within + response.drag_delta() / rect.size()) * side;
            if scroll != 0.0 || response.dragged() || response.double_clicked() {
                look.window =
                    Rect::from_min_size(corner.clamp(Pos2::ZERO, pos2(1.0 - side, 1.0 - side)), vec2(side, side));
            }
            self.cell = cells.cell(held);
        }
        let settings = (look.clone(), [self.mip, self.layer]);
        self.painted.take_if(|painted| !Arc::ptr_eq(&painted.source, levels) || painted.settings != settings);
        let painted = self.painted.get_or_insert_with(|| {
            let (image, range) = look.paint(cells);
            Painted {
                texture: ui.load_texture("inspected", image, TextureOptions::NEAREST),
                range,
                source: levels.clone(),
                settings,
            }
        });
        ui.painter().image(painted.texture.id(), rect, WHOLE, Color32::WHITE);
    }
}

fn fields(ui: &mut Ui, id: &str, channels: &[Channel], bytes: &[u8]) {
    Grid::new(id).striped(true).min_col_width(64.0).show(ui, |ui| {
        for Channel { name, scalar, offset } in channels.iter().take(MOST_FIELDS) {
            ui.label(name);
            ui.monospace(scalar.text(&bytes[*offset..]));
            (*scalar == Scalar::U32).then(|| ui.weak(format!("{:#010x}", scalar.read(&bytes[*offset..]) as u32)));
            ui.end_row();
        }
    });
}
