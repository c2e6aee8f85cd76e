//! Fonts and colours.

use egui::{Color32, FontData, FontDefinitions, FontFamily, Frame, RichText, Ui};

pub const ACCENT: Color32 = Color32::from_rgb(0xf2, 0xa6, 0x4b);
pub const BAD: Color32 = Color32::from_rgb(0xff, 0x7b, 0x72);
pub const GOOD: Color32 = Color32::from_rgb(0x6f, 0xcf, 0x97);
pub const BACKDROP: Color32 = Color32::from_rgb(0x0c, 0x0d, 0x10);
pub const PASS: Color32 = Color32::from_rgb(0x2a, 0x2e, 0x37);
pub const LOOP: Color32 = Color32::from_rgb(0x25, 0x33, 0x4a);
const PANEL: Color32 = Color32::from_rgb(0x18, 0x1a, 0x1f);

pub fn apply(context: &egui::Context) {
    let mut fonts = FontDefinitions::empty();
    for (name, data) in [("text", epaint_default_fonts::UBUNTU_LIGHT), ("code", epaint_default_fonts::HACK_REGULAR)] {
        fonts.font_data.insert(name.into(), FontData::from_static(data).into());
    }
    fonts.families.insert(FontFamily::Proportional, vec!["text".into(), "code".into()]);
    fonts.families.insert(FontFamily::Monospace, vec!["code".into(), "text".into()]);
    context.set_fonts(fonts);
    context.set_theme(egui::Theme::Dark);
    context.global_style_mut(|style| {
        let visuals = &mut style.visuals;
        visuals.panel_fill = PANEL;
        visuals.window_fill = PANEL;
        visuals.extreme_bg_color = BACKDROP;
        visuals.selection.bg_fill = Color32::from_rgb(0x80, 0x55, 0x20);
        visuals.selection.stroke.color = Color32::WHITE;
        visuals.slider_trailing_fill = true;
        visuals.widgets.noninteractive.fg_stroke.color = Color32::from_gray(200);
        visuals.widgets.inactive.fg_stroke.color = Color32::from_gray(215);
        visuals.widgets.inactive.bg_fill = Color32::from_rgb(0x30, 0x34, 0x3d);
        visuals.widgets.inactive.weak_bg_fill = visuals.widgets.inactive.bg_fill;
        style.spacing.item_spacing = egui::vec2(6.0, 5.0);
        style.interaction.selectable_labels = false;
    });
}

pub fn panel(ui: &Ui) -> Frame {
    Frame::new().fill(ui.visuals().panel_fill).inner_margin(egui::Margin::symmetric(10, 6))
}

/// Over the picture.
pub fn glass() -> Frame {
    Frame::new().fill(Color32::from_black_alpha(170)).corner_radius(6).inner_margin(8)
}

pub fn heading(text: &str) -> RichText {
    RichText::new(text).color(ACCENT)
}

/// From sRGB levels of 0 to 1.
pub fn color(levels: &[f64]) -> Color32 {
    let [red, green, blue] = [0, 1, 2].map(|lane| (levels.get(lane).unwrap_or(&0.0) * 255.0).round() as u8);
    Color32::from_rgb(red, green, blue)
}
