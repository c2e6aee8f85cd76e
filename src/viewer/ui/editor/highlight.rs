//! What is drawn with the text: its colours, its line numbers, its mistakes and the matches of a search.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use egui::text::{CCursor, LayoutJob, TextFormat};
use egui::text_edit::TextEditOutput;
use egui::{Align2, Color32, FontId, Galley, Rect, Sense, Ui, pos2};

use super::text::{char_at, offset_of};
use super::{FONT, GUTTER};
use crate::viewer::ui::theme;
use crate::workspace::tokens::{Language, TokenKind, tokenize};
use crate::{Diagnostic, Severity};

/// A search marks no more matches than this, since each costs a walk through the text.
const MOST_MARKED_MATCHES: usize = 300;

fn color_of(kind: TokenKind) -> Color32 {
    match kind {
        TokenKind::Comment => Color32::from_rgb(0x7f, 0x8a, 0x99),
        TokenKind::String => Color32::from_rgb(0x9e, 0xce, 0x8a),
        TokenKind::Number => Color32::from_rgb(0xf2, 0xb0, 0x72),
        TokenKind::Keyword => Color32::from_rgb(0xc7, 0x9b, 0xf0),
        TokenKind::Type => Color32::from_rgb(0x6f, 0xd0, 0xd6),
        TokenKind::Function | TokenKind::Field => Color32::from_rgb(0x86, 0xb4, 0xf5),
        TokenKind::Attribute => Color32::from_rgb(0xe5, 0xc7, 0x7b),
        TokenKind::Name => Color32::from_gray(220),
        TokenKind::Symbol => Color32::from_gray(165),
    }
}

/// Remembers the last text that it coloured, since that is asked for in every frame.
#[derive(Default)]
pub struct Highlighter {
    language: Option<Language>,
    job: LayoutJob,
}

impl Highlighter {
    pub fn lay_out(&mut self, ui: &Ui, text: &str, language: Language, width: f32) -> Arc<Galley> {
        if self.job.text != text || self.language != Some(language) {
            self.job = colored(text, language);
            self.language = Some(language);
        }
        self.job.wrap.max_width = width;
        ui.fonts_mut(|fonts| fonts.layout_job(self.job.clone()))
    }
}

fn colored(text: &str, language: Language) -> LayoutJob {
    let mut job = LayoutJob::default();
    let mut done = 0;
    for token in tokenize(text, language) {
        job.append(&text[done..token.range.end], 0.0, TextFormat::simple(FONT, color_of(token.kind)));
        done = token.range.end;
    }
    job.append(&text[done..], 0.0, TextFormat::simple(FONT, color_of(TokenKind::Name)));
    job
}

/// Where a cursor before a character would be on the screen.
pub fn rect_at(field: &TextEditOutput, character: usize) -> Rect {
    field.galley.pos_from_cursor(CCursor::new(character)).translate(field.galley_pos.to_vec2())
}

/// The part of a range of bytes that lies on its first row, and at least about a letter.
fn rect_of(field: &TextEditOutput, text: &str, range: &Range<usize>) -> Rect {
    let start = rect_at(field, char_at(text, range.start));
    let end = rect_at(field, char_at(text, range.end));
    let right = if end.top() == start.top() { end.right() } else { field.galley_pos.x + field.galley.size().x };
    start.with_max_x(right.max(start.left() + FONT.size / 2.0))
}

pub fn paint_matches(ui: &Ui, field: &TextEditOutput, text: &str, matches: &[Range<usize>], current: &Range<usize>) {
    for range in matches.iter().take(MOST_MARKED_MATCHES).filter(|range| *range != current) {
        ui.painter().rect_filled(rect_of(field, text, range), 2, theme::ACCENT.gamma_multiply(0.18));
    }
    if matches.contains(current) {
        ui.painter().rect_filled(rect_of(field, text, current), 2, theme::ACCENT.gamma_multiply(0.45));
    }
}

/// Paints the line numbers, and marks the places in `file` that the diagnostics name.
pub fn paint_margin(ui: &Ui, field: &TextEditOutput, text: &str, file: &str, diagnostics: &[Diagnostic]) {
    let mut marked_lines = HashMap::new();
    for (index, diagnostic) in diagnostics.iter().enumerate() {
        let color = if diagnostic.severity == Severity::Error { theme::BAD } else { theme::ACCENT };
        for (part, place) in diagnostic.spans.iter().enumerate().filter(|(_, place)| place.file == file) {
            marked_lines.entry(place.line).or_insert(color);
            let range = offset_of(text, place.line, place.column)..offset_of(text, place.end_line, place.end_column);
            let rect = rect_of(field, text, &range);
            let row = Rect::from_x_y_ranges(ui.clip_rect().x_range(), rect.y_range());
            ui.painter().rect_filled(row, 0, color.gamma_multiply(0.1));
            ui.painter().hline(rect.x_range(), rect.bottom(), (1.5, color));
            ui.interact(rect, ui.scope_id().with((index, part)), Sense::hover()).on_hover_ui(|ui| {
                ui.colored_label(color, &diagnostic.message);
                for note in [&place.label].into_iter().chain(&diagnostic.help).filter(|note| !note.is_empty()) {
                    ui.label(note);
                }
            });
        }
    }

    let mut line = 1;
    let mut starts_line = true;
    for row in &field.galley.rows {
        let corner = pos2(field.galley_pos.x - f32::from(GUTTER) / 4.0, field.galley_pos.y + row.rect().center().y);
        if starts_line && ui.clip_rect().expand(FONT.size).contains(corner) {
            let color = marked_lines.get(&line).copied().unwrap_or(Color32::from_gray(95));
            ui.painter().text(corner, Align2::RIGHT_CENTER, line, FontId::monospace(10.5), color);
        }
        starts_line = row.ends_with_newline;
        line += usize::from(starts_line);
    }
}
