//! What the names in a shader mean. Places in it are indices into [`File::code`].

use std::collections::HashSet;
use std::sync::Arc;

use super::Project;
use super::file::File;
use super::index::find_declared;
use super::symbol::{Kind, Symbol};
use super::wgsl::{self, Local, opening_bracket, split_type};
use crate::shader::PIPELINE_IMPORT;
use crate::source::is_identifier;

/// How many names and brackets are followed to find a type. Declarations that are being typed may form a ring.
const TYPE_STEPS: usize = 24;

/// One file of a shader, with the files whose declarations it can name.
pub struct ShaderScope<'a> {
    project: Project<'a>,
    file: Arc<File>,
    /// The file itself is the first.
    files: Vec<Arc<File>>,
    /// What `passgraph/pipeline.wgsl` declares, if it is imported.
    generated: Vec<&'a Arc<Symbol>>,
}

/// The type of an expression, and the token that the expression starts at.
struct Typed {
    ty: String,
    start: usize,
}

impl<'a> ShaderScope<'a> {
    pub fn new(project: Project<'a>, file: &Arc<File>) -> Self {
        let mut scope = Self { project, file: file.clone(), files: Vec::new(), generated: Vec::new() };
        let mut seen = HashSet::new();
        // Imports join files into one text, so a file also sees the shader that imports it.
        let whole = project.index.graph.whole_shader(file.identity()).and_then(|whole| project.file(whole));
        let mut waiting: Vec<_> = whole.into_iter().chain([file.clone()]).collect();
        let mut imports_pipeline = false;
        while let Some(next) = waiting.pop() {
            if !seen.insert(next.identity().clone()) {
                continue;
            }
            for range in next.imports() {
                let path = &next.text()[range.clone()];
                imports_pipeline |= path == PIPELINE_IMPORT;
                waiting.extend(project.linked_file(&next, path));
            }
            scope.files.push(next);
        }
        if imports_pipeline {
            scope.generated = project.index.generated_for(file).into_iter().map(|it| &it.symbol).collect();
        }
        scope
    }

    /// What the files declare outside their functions.
    pub fn declarations(&self) -> impl Iterator<Item = &Arc<Symbol>> {
        self.files.iter().flat_map(|file| file.declarations())
    }

    fn declaration(&self, name: &str) -> Option<&Arc<Symbol>> {
        self.declarations().find(|symbol| symbol.name == name)
    }

    fn generated_code(&self) -> impl Iterator<Item = &Arc<Symbol>> {
        self.generated.iter().copied().filter(|symbol| symbol.kind != Kind::Field)
    }

    /// All that an expression at `place` can name. Of two with one name, the first hides the second.
    pub fn visible(&self, place: usize) -> Vec<Arc<Symbol>> {
        let locals = wgsl::locals(&self.file, place).into_iter().rev().filter(|local| local.name != place);
        let mut symbols: Vec<_> = locals.map(|local| Arc::new(local.symbol(&self.file))).collect();
        symbols.extend(self.declarations().chain(self.generated_code()).cloned());
        if !self.generated.is_empty() {
            symbols.push(generated_params());
        }
        symbols
    }

    /// Whether `place` is among the fields of a struct.
    pub fn is_in_struct(&self, place: usize) -> bool {
        wgsl::enclosing_keyword(&self.file, place) == "struct"
    }

    pub fn is_in_function(&self, place: usize) -> bool {
        wgsl::enclosing_keyword(&self.file, place) == "fn"
    }

    /// What the name at `place` means. A name that passes bind in several ways has several meanings.
    pub fn resolve(&self, place: usize) -> Vec<Arc<Symbol>> {
        self.resolve_within(place, TYPE_STEPS)
    }

    fn resolve_within(&self, place: usize, steps: usize) -> Vec<Arc<Symbol>> {
        let file = &self.file;
        let name = file.token(place);
        if file.token_before(place) == "." {
            let members = self.members_within(place - 1, steps);
            return members.into_iter().filter(|member| member.own_name() == name).take(1).collect();
        }
        if file.token(place + 1) == ":"
            && let Some(own) = find_declared(file.declarations(), &file.place(file.code()[place].range.clone()))
        {
            return vec![own];
        }
        if let Some(local) = wgsl::locals(file, place).into_iter().rfind(|local| file.token(local.name) == name) {
            return vec![Arc::new(self.local_symbol(local, steps))];
        }
        if let Some(declared) = self.declaration(name) {
            return vec![declared.clone()];
        }
        if name == "params" {
            return vec![generated_params()];
        }
        self.generated_code().filter(|symbol| symbol.name == name).cloned().collect()
    }

    /// One with no type gets that of its value, where that is a name, a call, an element or a field.
    fn local_symbol(&self, local: Local, steps: usize) -> Symbol {
        let mut symbol = local.symbol(&self.file);
        if symbol.ty.is_none()
            && let Some(value) = self.type_of(local.end - 1, steps).filter(|value| value.start > local.name)
            && (local.name + 1..value.start).all(|at| matches!(self.file.token(at), "=" | "&" | "*"))
        {
            symbol.facts = format!("Its type is `{}`.", value.ty);
            symbol.ty = Some(value.ty);
        }
        symbol
    }

    /// What can follow the `.` at `dot`.
    pub fn members(&self, dot: usize) -> Vec<Arc<Symbol>> {
        self.members_within(dot, TYPE_STEPS)
    }

    fn members_within(&self, dot: usize, steps: usize) -> Vec<Arc<Symbol>> {
        let Some(last) = dot.checked_sub(1) else { return Vec::new() };
        if self.is_generated_params(last) {
            return self.params();
        }
        self.type_of(last, steps).map(|owner| self.members_of(&owner.ty)).unwrap_or_default()
    }

    fn is_generated_params(&self, place: usize) -> bool {
        let file = &self.file;
        file.token(place) == "params"
            && file.token_before(place) != "."
            && self.declaration("params").is_none()
            && !wgsl::locals(file, place).iter().any(|local| file.token(local.name) == "params")
    }

    fn params(&self) -> Vec<Arc<Symbol>> {
        let values = self.project.index.visible(&self.file, &[Kind::Uniform, Kind::Builtin]);
        let values = values.into_iter().filter(|(name, _)| is_identifier(name)).map(|(_, symbol)| symbol);
        values.chain(self.generated.iter().copied().filter(|symbol| symbol.kind == Kind::Field)).cloned().collect()
    }

    pub fn members_of(&self, ty: &str) -> Vec<Arc<Symbol>> {
        let ty = self.plain_type(ty);
        let Some(lanes) = ty.strip_prefix("vec").and_then(|rest| rest.chars().next()?.to_digit(10)) else {
            return self.declaration(&ty).map(|declared| declared.members.clone()).unwrap_or_default();
        };
        let scalar = match split_type(&ty) {
            (_, arguments) if !arguments.is_empty() => Some(arguments[0]),
            (name, _) => ["f32", "i32", "u32"].into_iter().find(|scalar| name.ends_with(&scalar[..1])),
        };
        let lane = |name: &str| {
            let signature = scalar.map(|scalar| format!("{name}: {scalar}")).unwrap_or_default();
            Arc::new(Symbol { signature, ty: scalar.map(String::from), ..Symbol::new(name, Kind::Field) })
        };
        ["x", "y", "z", "w"].into_iter().take(lanes as usize).map(lane).collect()
    }

    /// A type without the aliases and pointers that lead to it.
    fn plain_type(&self, ty: &str) -> String {
        let mut ty = ty;
        for _ in 0..TYPE_STEPS {
            let inner = match split_type(ty) {
                ("ptr", arguments) => arguments.get(1).copied(),
                _ => self.declaration(ty).filter(|it| it.kind == Kind::Alias).and_then(|alias| alias.ty.as_deref()),
            };
            let Some(inner) = inner else { break };
            ty = inner;
        }
        ty.into()
    }

    /// The type of the name, call, element or field that ends with the token at `last`.
    fn type_of(&self, last: usize, steps: usize) -> Option<Typed> {
        let steps = steps.checked_sub(1)?;
        let file = &self.file;
        match file.token(last) {
            "]" => {
                let array = self.type_of(opening_bracket(file, last)?.checked_sub(1)?, steps)?;
                let ty = self.plain_type(&array.ty);
                let ("array", arguments) = split_type(&ty) else { return None };
                Some(Typed { ty: arguments.first()?.to_string(), ..array })
            }
            ")" => {
                let opening = opening_bracket(file, last)?;
                let callee = file.token_before(opening);
                if !is_identifier(callee) || matches!(callee, "return" | "if" | "while" | "switch") {
                    let inner = self.type_of(last - 1, steps)?;
                    let is_whole = (opening + 1..inner.start).all(|at| matches!(file.token(at), "&" | "*"));
                    return is_whole.then_some(Typed { start: opening, ..inner });
                }
                let ty = match self.resolve_within(opening - 1, steps).first() {
                    Some(function) => function.ty.clone()?,
                    None if callee.starts_with("vec") || matches!(callee, "f32" | "i32" | "u32") => callee.into(),
                    None => return None,
                };
                Some(Typed { ty, start: opening - 1 })
            }
            name if !is_identifier(name) => None,
            name if file.token_before(last) == "." => {
                let owner_end = last.checked_sub(2)?;
                let (members, start) = if self.is_generated_params(owner_end) {
                    (self.params(), owner_end)
                } else {
                    let owner = self.type_of(owner_end, steps)?;
                    (self.members_of(&owner.ty), owner.start)
                };
                Some(Typed { ty: members.iter().find(|member| member.own_name() == name)?.ty.clone()?, start })
            }
            _ => Some(Typed { ty: self.resolve_within(last, steps).first()?.ty.clone()?, start: last }),
        }
    }
}

fn generated_params() -> Arc<Symbol> {
    Arc::new(Symbol {
        signature: "var<uniform> params".into(),
        doc: "Has a field for each uniform and builtin, and for each `params.field` that a pass sets.".into(),
        ..Symbol::new("params", Kind::UniformBlock)
    })
}
