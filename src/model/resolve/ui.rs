//! The phases for `checks` and for the `ui` section.

use std::collections::HashMap;

use super::expr::Purpose;
use super::resolver::Resolver;
use super::scope::{FoundUniform, MAIN};
use super::values::assignments;
use crate::diagnostic::{Problems, all};
use crate::model::{
    Builtin, Camera, Check, Expr, Key, Model, Piece, Reading, Style, Ui, UniformId, ValueType, Var, key_names,
};
use crate::source::Span;
use crate::syntax::expr::Term;
use crate::syntax::node::{Name, Spanned};
use crate::syntax::orbit::CameraPlace;
use crate::syntax::pipeline::Stage;
use crate::syntax::ui::{CameraDecl, PieceDecl, UiDecl};

/// The checks of every file. Later code may assume that each reads only uniforms, builtins that do not depend on the
/// window, and single numbers of readback buffers.
pub fn checks(resolver: &mut Resolver) -> Vec<Check> {
    let mut checks = Vec::new();
    for (scope_id, scope) in resolver.scopes.iter() {
        for (name, check) in scope.decl.checks.good() {
            let Some(formula) = resolver.formula(&check.test.term, Purpose::Check.at_top(scope_id)) else { continue };
            let test = Reading { text: check.test.text.clone(), formula };
            checks.push(Check { name: scope.qualified(name).value, test, hint: check.hint.clone() });
        }
    }
    checks
}

/// The expression that ends a run: the one that is `given` from outside, or else the main file's. It reads only what a
/// check may.
pub fn until(resolver: &mut Resolver, given: Option<&str>) -> Option<Reading> {
    let site = Purpose::Check.at_top(MAIN);
    let main = &resolver.scopes[MAIN];
    let declared =
        main.decl.until.as_ref().and_then(|until| {
            Some(Reading { text: until.text.clone(), formula: resolver.formula(&until.term, site)? })
        });
    let Some(text) = given else { return declared };

    // The text is in no file, so its mistakes are told in words alone.
    let earlier = std::mem::take(resolver.problems);
    let term = Term::parse(text, Span { file: main.file, start: 0, end: 0 }, None, resolver.problems);
    let formula = term.and_then(|term| resolver.formula(&term, site));
    let mistakes = std::mem::replace(resolver.problems, earlier);
    if mistakes.errors() > 0 {
        return resolver.problems.error(None, format!("cannot run until `{text}`: {}", mistakes.summary())).none();
    }
    let formula = formula?;
    let never_holds = formula.expr.is_constant() && !formula.is_true(&resolver.model.env);
    if never_holds { None } else { Some(Reading { text: text.into(), formula }) }
}

/// The main file's `ui`. Later code may assume that each key is one of [`key_names`], is bound once, and sets values
/// that fit.
pub fn resolve(resolver: &mut Resolver, camera_place: CameraPlace) -> Ui {
    let decl = &resolver.scopes[MAIN].decl.ui;
    let mut ui = Ui::default();
    if let Some(budget) = &decl.budget_ms {
        if budget.value > 0.0 {
            ui.budget_ms = Some(budget.value);
        } else {
            resolver.problems.warning(budget.span, "`budget_ms` has no effect unless it is above zero");
        }
    }
    ui.camera = decl.camera.as_ref().and_then(|decl| camera(resolver, decl));
    ui.brush = decl.brush.as_ref().and_then(|decl| super::brush::resolve(resolver, decl));
    for line in &decl.overlay {
        if let Some(pieces) = all(line.0.iter().map(|decl| piece(resolver, decl))) {
            ui.overlay.push(pieces);
        }
    }
    for plot in &decl.plots {
        if let Some(formula) = resolver.formula(&plot.term, Purpose::Overlay.at_top(MAIN)) {
            ui.plots.push(Reading { text: plot.text.clone(), formula });
        }
    }
    ui.keys = keys(resolver, decl);
    ui.orbit = super::orbit::resolve(resolver, decl.orbit.as_ref().map(|orbit| &orbit.value), camera_place);
    ui.window_size = decl.window_size.as_ref().and_then(|names| window_size(resolver, names));
    ui.reads_keys = resolver.usage.builtins.contains(&Builtin::Keys);
    ui.reads_wheel = resolver.usage.builtins.contains(&Builtin::Wheel);
    ui
}

fn window_size(resolver: &mut Resolver, names: &Spanned<Vec<Name>>) -> Option<[UniformId; 2]> {
    let mut uniform = |name: &Name| match resolver.find_uniform(MAIN, &name.value, name.span) {
        Some(FoundUniform::Plain(id)) if resolver.model.uniforms[id].variable.ty == ValueType::U32 => Some(id),
        Some(FoundUniform::Broken) => None,
        Some(_) => resolver.problems.error(name.span, format!("`{}` must be a U32", name.value)).none(),
        None => {
            resolver.problems.unknown(name.span, "uniform", &name.value, resolver.scopes.uniform_names(MAIN)).none()
        }
    };
    match all(names.value.iter().map(&mut uniform))?[..] {
        [width, height] if width != height => Some([width, height]),
        _ => resolver.problems.error(names.span, "expected two uniforms, for the width and the height").none(),
    }
}

/// The keys of uniforms, and then those of `ui.keys`.
fn keys(resolver: &mut Resolver, decl: &UiDecl) -> Vec<Key> {
    let mut keys = Vec::new();
    let mut taken = HashMap::new();
    for (id, declared) in resolver.scopes.declared_uniforms() {
        let Some(key) = &declared.key else { continue };
        let uniform = &resolver.model.uniforms[id];
        if !matches!(uniform.variable.ty, ValueType::Bool | ValueType::Choice(_) | ValueType::Row(_)) {
            let problem = resolver.problems.error(key.span, "only a Bool, Choice or Row can have a `key`");
            problem.help("use `ui.keys` to set other values");
        } else if let Some(name) = claim_key(key, &mut taken, resolver.problems) {
            let doc = match uniform.variable.doc.as_str() {
                "" => uniform.name.clone(),
                doc => format!("{}: {doc}", uniform.name),
            };
            keys.push(Key { name, doc, set: Vec::new(), hold: Vec::new(), step: Some(id) });
        }
    }
    for (name, key) in decl.keys.good() {
        let set = assignments(resolver, &key.set);
        let hold = assignments(resolver, &key.hold);
        if let Some(name) = claim_key(name, &mut taken, resolver.problems) {
            keys.push(Key { name, doc: key.doc.clone(), set, hold, step: None });
        }
    }
    keys
}

/// The key's usual spelling, unless there is no such key or it is `taken` already.
fn claim_key(key: &Name, taken: &mut HashMap<String, Span>, problems: &mut Problems) -> Option<String> {
    let Some(name) = key_names().find(|name| name.eq_ignore_ascii_case(&key.value)) else {
        let problem = problems.error(key.span, format!("`{}` is not a key that a pipeline can bind", key.value));
        if is_kept_by_viewer(&key.value) {
            problem.help("the viewer keeps Space, Home, Page Up, Page Down, Escape and the F keys for itself");
        }
        problem.help("use a letter, a digit, punctuation, an arrow, Enter, Backspace, Delete, Shift, Ctrl or Alt");
        return None;
    };
    match taken.insert(name.clone(), key.span) {
        Some(first) if first != key.span => {
            problems.error(key.span, format!("the key {name} is bound twice")).also(first, "first bound here").none()
        }
        // Every instance of an included file declares its keys in the same place.
        Some(_) => {
            let message = format!("the key {name} works only in the first instance of this file");
            problems
                .warning(key.span, message)
                .help("declare the uniform in the including file, for all of them")
                .none()
        }
        None => Some(name),
    }
}

fn is_kept_by_viewer(key: &str) -> bool {
    let key = key.to_lowercase().replace(' ', "");
    let is_function_key = key.strip_prefix('f').is_some_and(|number| number.parse::<u8>().is_ok());
    is_function_key || ["", "space", "home", "pageup", "pagedown", "esc", "escape"].contains(&&*key)
}

fn camera(resolver: &mut Resolver, decl: &CameraDecl) -> Option<Camera> {
    let world = resolver.formulas(&decl.world, Purpose::Pass(Stage::Frame).at_top(MAIN))?.try_into().ok()?;
    Some(Camera { world, fit: decl.fit, pan: decl.pan, zoom: decl.zoom })
}

fn piece(resolver: &mut Resolver, decl: &PieceDecl) -> Option<Piece> {
    let (term, style) = match decl {
        PieceDecl::Text(text) => return Some(Piece::Text(text.clone())),
        PieceDecl::Value(term, style) => (term, style),
    };
    let formula = resolver.formula(term, Purpose::Overlay.at_top(MAIN));
    let style = match style {
        Some(name) => named_style(resolver, name)?,
        None => usual_style(resolver.model, &formula.as_ref()?.expr),
    };
    Some(Piece::Value(formula?, style))
}

/// A `Choice` or a `Row` alone shows its name.
fn usual_style(model: &Model, expr: &Expr) -> Style {
    let Expr::Var(Var::Uniform(id, _)) = *expr.bare() else { return Style::Plain };
    match model.uniforms[id].variable.ty {
        ValueType::Choice(_) => Style::Option(id),
        ValueType::Row(table) => Style::Row(table),
        _ => Style::Plain,
    }
}

/// What follows the colon in `{value:style}`.
fn named_style(resolver: &mut Resolver, name: &Name) -> Option<Style> {
    let text = &*name.value;
    if text == "%" {
        return Some(Style::Percent(0));
    }
    if let Some(decimals) = text.trim_end_matches('%').strip_prefix('.') {
        return match decimals.parse() {
            Ok(decimals @ 0..=17) if text.ends_with('%') => Some(Style::Percent(decimals)),
            Ok(decimals @ 0..=17) => Some(Style::Decimals(decimals)),
            _ => resolver.problems.error(name.span, "expected from 0 to 17 decimals, as in `:.2`").none(),
        };
    }
    let is_like_printf = text.len() == 1 || text.starts_with(|first: char| first.is_ascii_digit());
    if is_like_printf && resolver.find(MAIN, text).is_none() {
        return resolver.problems.error(name.span, "expected `:.2`, `:%`, `:.1%` or a table's name").none();
    }
    resolver.types(MAIN).table(name).map(Style::Row)
}
