//! Checks, and the `ui` section.

use std::collections::HashMap;

use super::Builder;
use super::expr::Purpose;
use super::scope::{MAIN, ScopeId};
use crate::diagnostic::all;
use crate::model::{Camera, Check, Expr, Key, Piece, Reading, Style, ValueType, Var, key_names};
use crate::source::Span;
use crate::syntax::node::Name;
use crate::syntax::pipeline::Stage;
use crate::syntax::ui::{CameraDecl, PieceDecl, UiDecl};

impl Builder<'_> {
    pub fn resolve_ui(&mut self) {
        for scope in (0..self.scopes.len()).map(ScopeId) {
            for (name, check) in self.scopes[scope].decl.clone().checks.good() {
                let Some(formula) = self.formula(&check.test.term, Purpose::Check.at_top(scope)) else { continue };
                let name = self.qualified(scope, name).value;
                let test = Reading { text: check.test.text.clone(), formula };
                self.model.checks.push(Check { name, test, hint: check.hint.clone() });
            }
        }
        let decl = self.scopes[MAIN].decl.clone();
        if let Some(budget) = &decl.ui.budget_ms {
            if budget.value > 0.0 {
                self.model.ui.budget_ms = Some(budget.value);
            } else {
                self.problems.warning(budget.span, "`budget_ms` has no effect unless it is above zero");
            }
        }
        self.model.ui.camera = decl.ui.camera.as_ref().and_then(|camera| self.camera(camera));
        for line in &decl.ui.overlay {
            let pieces = all(line.0.iter().map(|piece| self.piece(piece)));
            self.model.ui.overlay.extend(pieces);
        }
        for plot in &decl.ui.plots {
            let formula = self.overlay_formula(&plot.term);
            if let Some(formula) = formula {
                self.model.ui.plots.push(Reading { text: plot.text.clone(), formula });
            }
        }
        self.resolve_keys(&decl.ui);
    }

    /// The keys of uniforms, and then those of `ui.keys`.
    fn resolve_keys(&mut self, decl: &UiDecl) {
        let mut taken = HashMap::new();
        for (id, declared) in self.declared_uniforms() {
            let Some(key) = &declared.key else { continue };
            let uniform = self.model.uniforms[id].clone();
            if !matches!(uniform.variable.ty, ValueType::Bool | ValueType::Choice(_) | ValueType::Row(_)) {
                self.problems
                    .error(key.span, "only a Bool, Choice or Row can have a `key`")
                    .help("use `ui.keys` to set other values");
            } else if let Some(name) = self.key_name(key, &mut taken) {
                let doc = if uniform.variable.doc.is_empty() {
                    uniform.name
                } else {
                    format!("{}: {}", uniform.name, uniform.variable.doc)
                };
                self.model.ui.keys.push(Key { name, doc, set: Vec::new(), hold: Vec::new(), step: Some(id) });
            }
        }
        for (name, key) in decl.keys.good() {
            let set = self.assignments(&key.set);
            let hold = self.assignments(&key.hold);
            if let Some(name) = self.key_name(name, &mut taken) {
                self.model.ui.keys.push(Key { name, doc: key.doc.clone(), set, hold, step: None });
            }
        }
    }

    fn key_name(&mut self, key: &Name, taken: &mut HashMap<String, Span>) -> Option<String> {
        let Some(name) = key_names().find(|name| name.eq_ignore_ascii_case(&key.value)) else {
            let problem =
                self.problems.error(key.span, format!("`{}` is not a key that a pipeline can bind", key.value));
            if is_the_viewers(&key.value) {
                problem.help("the viewer keeps Space, Home, Page Up, Page Down, Escape and the F keys for itself");
            }
            return problem
                .help("use a letter, a digit, punctuation, an arrow, Enter, Backspace, Delete, Shift, Ctrl or Alt")
                .none();
        };
        match taken.insert(name.clone(), key.span) {
            Some(first) if first != key.span => self
                .problems
                .error(key.span, format!("the key {name} is bound twice"))
                .also(first, "first bound here")
                .none(),
            // Every instance of an included file declares its keys in the same place.
            Some(_) => {
                let message = format!("the key {name} works only in the first instance of this file");
                self.problems
                    .warning(key.span, message)
                    .help("declare the uniform in the including file, for all of them");
                None
            }
            None => Some(name),
        }
    }

    fn camera(&mut self, decl: &CameraDecl) -> Option<Camera> {
        let world = self.formulas(&decl.world, Purpose::Pass(Stage::Frame).at_top(MAIN))?.try_into().ok()?;
        Some(Camera { world, fit: decl.fit, pan: decl.pan, zoom: decl.zoom })
    }

    fn piece(&mut self, decl: &PieceDecl) -> Option<Piece> {
        let (term, style) = match decl {
            PieceDecl::Text(text) => return Some(Piece::Text(text.clone())),
            PieceDecl::Value(term, style) => (term, style),
        };
        let formula = self.overlay_formula(term);
        let style = match style {
            Some(name) => self.style(name)?,
            None => self.usual_style(&formula.as_ref()?.expr),
        };
        Some(Piece::Value(formula?, style))
    }

    /// A `Choice` or a `Row` alone shows its name.
    fn usual_style(&self, expr: &Expr) -> Style {
        let Expr::Var(Var::Uniform(id, _)) = *expr.bare() else { return Style::Plain };
        match self.model.uniforms[id].variable.ty {
            ValueType::Choice(_) => Style::Option(id),
            ValueType::Row(table) => Style::Row(table),
            _ => Style::Plain,
        }
    }

    /// What follows the colon in `{value:style}`.
    fn style(&mut self, name: &Name) -> Option<Style> {
        let text = &*name.value;
        if text == "%" {
            return Some(Style::Percent(0));
        }
        if let Some(decimals) = text.trim_end_matches('%').strip_prefix('.') {
            return match decimals.parse() {
                Ok(decimals @ 0..=17) if text.ends_with('%') => Some(Style::Percent(decimals)),
                Ok(decimals @ 0..=17) => Some(Style::Decimals(decimals)),
                _ => self.problems.error(name.span, "expected from 0 to 17 decimals, as in `:.2`").none(),
            };
        }
        let is_like_printf = text.len() == 1 || text.starts_with(|first: char| first.is_ascii_digit());
        if is_like_printf && self.find(MAIN, text, Purpose::Overlay).is_none() {
            return self.problems.error(name.span, "expected `:.2`, `:%`, `:.1%` or a table's name").none();
        }
        self.table_named(MAIN, name).map(Style::Row)
    }
}

fn is_the_viewers(key: &str) -> bool {
    let key = key.to_lowercase().replace(' ', "");
    let is_function_key = key.strip_prefix('f').is_some_and(|number| number.parse::<u8>().is_ok());
    is_function_key || ["", "space", "home", "pageup", "pagedown", "esc", "escape"].contains(&&*key)
}
