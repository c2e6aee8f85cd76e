//! Describes what a pipeline's RON files declare.

use std::collections::HashSet;
use std::sync::Arc;

use super::file::{File, Place};
use super::glossary;
use super::links::FileGraph;
use super::ron::{Atom, Role};
use super::symbol::{Kind, Symbol};
use crate::layout::Layout;
use crate::model::table::{Column, ColumnKind};
use crate::model::{self, BitField, BitLayout, Builtin, Model, ResourceId, SCREEN, Table, ValueType, Variable};
use crate::shader::generate::{Storage, TypeName};
use crate::source::{FileId, Sources, Span};
use crate::workspace::tokens::Language;

/// A longer declaration is shown by its first line.
const SIGNATURE_BYTES: usize = 400;
/// Type names want a place for messages, which these never have.
const NOWHERE: Span = Span { file: FileId(0), start: 0, end: 0 };

/// Turns the spans of a build into places.
#[derive(Clone, Copy)]
pub struct Places<'a> {
    pub graph: &'a FileGraph,
    pub sources: &'a Sources,
}

impl Places<'_> {
    pub fn of(self, span: Span) -> Option<Place> {
        let file = self.graph.file(&self.sources.texts().get(span.file.0)?.identity)?;
        file.text().get(span.start..span.end)?;
        Some(file.place(span.start..span.end))
    }
}

pub fn in_model(model: &Model, places: Places) -> Vec<Symbol> {
    let describer = Describer { model, places };
    let mut symbols = Vec::new();
    for uniform in &model.uniforms {
        let mut symbol = describer.variable(&uniform.name, Kind::Uniform, uniform.span, &uniform.variable);
        symbol.facts += &format!(" Default: `{}`.", uniform.default);
        symbols.push(symbol);
    }
    symbols.extend(model.computed.keys().filter_map(|name| describer.computed(name)));
    // A table has a resource for each way in which shaders declare it.
    let declared = model.resource_ids().filter(|&id| model.resources[id].role != model::Role::Table);
    symbols.extend(declared.map(|id| describer.resource(id)));
    for table in &model.tables {
        symbols.push(describer.table(table));
        symbols.extend(describer.rows(table));
    }
    symbols.extend(model.bit_layouts.iter().map(|layout| describer.bit_layout(layout)));
    symbols.extend(model.passes.iter().filter_map(|pass| describer.pass(pass)));
    symbols
}

struct Describer<'a> {
    model: &'a Model,
    places: Places<'a>,
}

impl Describer<'_> {
    /// Its description is the comment on its declaration.
    fn symbol(&self, name: &str, kind: Kind, span: Span) -> Symbol {
        let declared = self.places.of(span);
        Symbol { doc: declared.as_ref().map(Place::comment).unwrap_or_default(), declared, ..Symbol::new(name, kind) }
    }

    fn variable(&self, name: &str, kind: Kind, span: Span, variable: &Variable) -> Symbol {
        let mut symbol = self.symbol(name, kind, span);
        symbol.signature = format!("{name}: {}", variable.type_name());
        if !variable.doc.is_empty() {
            symbol.doc.clone_from(&variable.doc);
        }
        let types: Vec<_> = variable.shader_types().iter().map(uniform_type).collect();
        symbol.facts = format!("In WGSL: `{}`.", types.join("` or `"));
        symbol.ty = types.into_iter().next();
        if let Some([low, high]) = variable.range {
            symbol.facts += &format!(" From {low} to {high}.");
        }
        if let Some(fixed) = variable.fixed_point {
            symbol.facts += &format!(" As an integer it is `round({} * (value + {}))`.", fixed.scale, fixed.offset);
        }
        if let ValueType::Row(table) = variable.ty {
            let table = &self.model.tables[table].name;
            symbol.facts += &format!(" A row of `{table}`.");
            symbol.table = Some(table.clone());
            return symbol;
        }
        symbol.is_tags = matches!(variable.ty, ValueType::Tags(_));
        let options = variable.options(&self.model.tables);
        for option in &options {
            let number = variable.number_of(option, &self.model.tables).unwrap_or_default();
            symbol.members.push(Arc::new(Symbol {
                declared: symbol.declared.clone(),
                signature: format!("{option} = {number}"),
                facts: format!("An option of `{name}`."),
                ..Symbol::new(*option, Kind::Option)
            }));
        }
        if !options.is_empty() {
            let names: Vec<_> = options.iter().map(|option| option.as_str()).collect();
            symbol.facts += &format!(" Options: {}.", names.join(", "));
        }
        symbol
    }

    /// The model keeps the place of its expression, and the outline has the key in front of that.
    fn computed(&self, name: &str) -> Option<Symbol> {
        let formula = &self.model.computed[name];
        let expression = self.places.of(formula.span)?;
        let file = self.places.graph.file(&expression.file.identity)?;
        let key = file.ron().key(file.ron().atom_at(expression.range.start)?)?;
        let mut symbol = Symbol { name: name.into(), ..entry(file, key, Kind::Uniform) };
        if !formula.expr.varies() {
            symbol.facts = format!("With the defaults: `{}`.", formula.value(&self.model.env));
        }
        Some(symbol)
    }

    fn resource(&self, id: ResourceId) -> Symbol {
        let resource = &self.model.resources[id];
        let mut symbol = self.symbol(&resource.name, Kind::Resource, resource.span);
        if id == SCREEN {
            symbol.declared = None;
            symbol.doc = "The window or the screenshot. It is linear, and black at the start of each frame.".into();
        }
        let rank = resource.size.axes.len();
        let element = match &resource.layout {
            Layout::Array { item, len: None, .. } => &**item,
            whole => whole,
        };
        if let Some(texture) = resource.texture {
            let storage = Storage::Texture { format: texture.format, dimension: texture.dimension };
            symbol.ty = storage.texel_type(NOWHERE).map(|ty| ty.to_string());
            symbol.signature = format!("{}: Texture<{:?}>", resource.name, texture.format);
        } else if resource.type_span.is_some() {
            let ty = self.type_name(element);
            symbol.signature = format!("{}: Buffer<{ty}>", resource.name);
            symbol.ty = Some(ty);
            symbol.members = self.struct_of(element).map(|declared| declared.members.clone()).unwrap_or_default();
        } else {
            symbol.signature = format!("{}: Buffer", resource.name);
        }
        symbol.rank = rank;
        for word in resource.bits.iter().filter(|word| word.path.is_empty()) {
            symbol.members.extend(word.layout.fields.iter().map(|field| Arc::new(self.bit_field(field))));
        }

        let mut facts = Vec::new();
        let shape = self.model.env.shapes[id];
        // A resource with errors has a shape of one, whatever its size says.
        let mut axes = resource.size.axes.iter().zip(shape.size);
        if symbol.ty.is_some() && axes.all(|(axis, length)| axis.value(&self.model.env) == f64::from(length)) {
            let bytes = byte_count(resource.bytes(shape));
            let axes: Vec<_> = shape.size.iter().take(rank).map(u32::to_string).collect();
            facts.push(match rank {
                0 => format!("{bytes}."),
                _ => format!("{} elements of {}: {bytes}.", axes.join(" × "), byte_count(element.size(0) as u64)),
            });
            if shape.mips > 1 {
                facts.push(format!("{} mips.", shape.mips));
            }
        }
        let traits = [
            (resource.window_sized, "Its size follows the screen's."),
            (resource.role == model::Role::Transient, "Transient."),
            (resource.role == model::Role::Cache, "A cache."),
            (resource.readback, "Read back to the CPU."),
        ];
        facts.extend(traits.into_iter().filter(|(holds, _)| *holds).map(|(_, text)| text.to_owned()));
        if rank > 0 {
            facts.push(format!("Edges: `{:?}`.", resource.edges));
        }
        symbol.facts = facts.join(" ");
        symbol
    }

    fn type_name(&self, layout: &Layout) -> String {
        match (layout.lanes(), self.struct_of(layout)) {
            (Some((scalar, lanes)), _) => TypeName::numeric(scalar, lanes, NOWHERE).to_string(),
            (_, Some(declared)) => declared.name.clone(),
            _ => layout.to_string(),
        }
    }

    /// A layout has lost the name of its struct, so that is found again by its fields.
    fn struct_of(&self, layout: &Layout) -> Option<&Arc<Symbol>> {
        let Layout::Struct { fields, .. } = layout else { return None };
        let shaders = self.places.graph.files().filter(|file| file.language() == Language::Wgsl);
        shaders.flat_map(|file| file.declarations()).find(|symbol| {
            symbol.kind == Kind::Struct && symbol.members.iter().map(|it| &it.name).eq(fields.iter().map(|it| &it.name))
        })
    }

    fn table(&self, table: &Table) -> Symbol {
        let mut symbol = self.symbol(&table.name, Kind::Table, table.span);
        symbol.signature = format!("{}: Table", table.name);
        symbol.facts = format!("{} rows, of at most {}.", table.live_names().count(), table.max);
        for column in &table.columns {
            let mut field = self.column(column);
            if let Some(rules) = table.rule_sets.iter().find(|rules| rules.name == column.name) {
                field = self.symbol(&column.name, Kind::Rules, column.span);
                field.signature = format!("{}: Rules", column.name);
                field.members = rules.columns.iter().map(|column| Arc::new(self.column(column))).collect();
            }
            symbol.members.push(Arc::new(field));
        }
        symbol
    }

    fn column(&self, column: &Column) -> Symbol {
        if let ColumnKind::Computed(_) | ColumnKind::Packed(..) = column.kind
            && let Some(place) = self.places.of(column.span)
            && let Some(file) = self.places.graph.file(&place.file.identity)
            && let Some(key) = file.ron().atom_at(place.range.start)
        {
            return entry(file, key, Kind::DerivedField);
        }
        let mut symbol = self.variable(&column.name, Kind::Field, column.span, &column.variable);
        if let Some(default) = &column.default {
            symbol.facts += &format!(" Default: `{default}`.");
        }
        symbol
    }

    fn rows(&self, table: &Table) -> Vec<Symbol> {
        let mut rows = Vec::new();
        for (id, row) in table.rows.iter().enumerate() {
            let Some(span) = row.span else { continue };
            let columns = table.columns.iter().zip(&row.values);
            let telling =
                columns.filter(|(column, value)| column.is_written() && column.default.as_ref() != Some(value));
            let values: Vec<_> = telling.map(|(column, value)| format!(" `{}: {value}`", column.name)).collect();
            rows.push(Symbol {
                declared: self.places.of(span),
                signature: format!("{}: row {id} of {}", row.name, table.name),
                facts: values.join(",").trim_start().into(),
                doc: row.listing.doc.clone(),
                table: Some(table.name.clone()),
                ..Symbol::new(&row.name, Kind::Row)
            });
        }
        rows
    }

    fn bit_layout(&self, layout: &BitLayout) -> Symbol {
        let mut symbol = self.symbol(&layout.name, Kind::BitLayout, layout.span);
        symbol.signature = format!("{}: u32", layout.name);
        let fields: Vec<_> = layout.fields.iter().map(|field| format!("- `{}`: {}", field.name, bits(field))).collect();
        symbol.facts = fields.join("\n");
        symbol.members = layout.fields.iter().map(|field| Arc::new(self.bit_field(field))).collect();

        for declaration in layout.wgsl_declarations() {
            let field = layout.fields.iter().position(|field| field.span == declaration.origin);
            let origin = field.map_or(&symbol, |field| &symbol.members[field]);
            let signature = declaration.text.split(['{', ';']).next().unwrap_or_default().trim_end();
            let kind = if signature.starts_with("fn") { Kind::Function } else { Kind::Constant };
            let generated = Symbol {
                name: declaration.name.clone(),
                kind,
                signature: signature.into(),
                ty: Some(signature.split_once("-> ").map_or("u32", |(_, result)| result).into()),
                members: Vec::new(),
                ..origin.clone()
            };
            symbol.members.push(Arc::new(generated));
        }
        symbol
    }

    fn bit_field(&self, field: &BitField) -> Symbol {
        let symbol = self.variable(&field.name, Kind::Field, field.span, &field.variable);
        Symbol { facts: format!("In {} of its word.", bits(field)), ..symbol }
    }

    /// `None` for a pass that no file declares.
    fn pass(&self, pass: &model::Pass) -> Option<Symbol> {
        let mut symbol = self.symbol(&pass.name, Kind::Pass, pass.span);
        let declared = symbol.declared.as_ref()?;
        let outline = self.places.graph.file(&declared.file.identity)?.ron();
        let written = outline.pass(outline.atom_at(declared.range.start)?)?;
        symbol.signature = format!("{}(name: {:?})", outline.tag(written), pass.name);
        symbol.facts = format!("In `{}`.", pass.stage.name());
        for (verb, is_write) in [("Reads", false), ("Writes", true)] {
            let uses = pass.uses.iter().filter(|it| if is_write { it.writes } else { it.reads });
            let names: indexmap::IndexSet<_> = uses.map(|it| &*self.model.resources[it.view.resource].name).collect();
            if !names.is_empty() {
                symbol.facts += &format!(" {verb} `{}`.", Vec::from_iter(names).join("`, `"));
            }
        }
        Some(symbol)
    }
}

fn uniform_type(layout: &Layout) -> String {
    TypeName::of_uniform(layout, NOWHERE).to_string()
}

fn bits(field: &BitField) -> String {
    match field.width {
        0 | 1 => format!("bit {}", field.shift),
        width => format!("bits {} to {}", field.shift, field.shift + width - 1),
    }
}

fn byte_count(bytes: u64) -> String {
    let units = [(1_u64 << 30, "GiB"), (1 << 20, "MiB"), (1 << 10, "KiB")];
    match units.into_iter().find(|&(size, _)| bytes >= size) {
        Some((size, unit)) => format!("{} {unit}", (bytes as f64 / size as f64 * 10.0).round() / 10.0),
        None if bytes == 1 => "1 byte".into(),
        None => format!("{bytes} bytes"),
    }
}

/// Adds the builtins, and each declaration that the model has no place for or has left out because of errors.
pub fn add_from_outlines(symbols: &mut Vec<Symbol>, graph: &FileGraph) {
    let places = symbols.iter().filter_map(|symbol| symbol.declared.as_ref());
    let known: HashSet<_> = places.map(|place| (place.file.identity.clone(), place.range.start)).collect();
    for file in graph.files().filter(|file| file.language() == Language::Ron) {
        let table = graph.table_of(file.identity());
        for atom in file.ron().atoms.iter().filter(|atom| atom.is_string) {
            let kind = if table.is_some() { row_at(file, atom) } else { declaration_at(file, atom) };
            if let Some(kind) = kind
                && !known.contains(&(file.identity().clone(), atom.range.start))
            {
                symbols.push(Symbol { table: table.map(String::from), ..entry(file, atom, kind) });
            }
        }
    }
    for name in Builtin::names() {
        let ty = Builtin::named(&name).map_or("u32".into(), |builtin| uniform_type(&builtin.shader_types()[0]));
        symbols.push(Symbol {
            signature: format!("{name}: {ty}"),
            doc: glossary::builtin(&name).into(),
            ty: Some(ty),
            ..Symbol::new(name, Kind::Builtin)
        });
    }
}

fn row_at(file: &File, atom: &Atom) -> Option<Kind> {
    file.ron().fields(atom).eq(["name"]).then_some(Kind::Row)
}

/// What an atom of a pipeline is the name of, if anything.
fn declaration_at(file: &File, atom: &Atom) -> Option<Kind> {
    let outline = file.ron();
    if atom.role != Role::Key {
        return outline.names_pass(atom).then_some(Kind::Pass);
    }
    let is_map = file.text()[atom.range.end..atom.entry_end].trim_start_matches([':', ' ', '\n']).starts_with('{');
    match outline.field(atom) {
        _ if outline.fields(atom).count() != 1 => None,
        "uniforms" if !is_map => Some(Kind::Uniform),
        _ if outline.key(atom).is_some() => None,
        "textures" | "buffers" => Some(Kind::Resource),
        "samplers" => Some(Kind::Sampler),
        "tables" => Some(Kind::Table),
        "sizes" => Some(Kind::Size),
        "bit_fields" => Some(Kind::BitLayout),
        _ => None,
    }
}

/// An entry of a map, described by its own text.
fn entry(file: &File, key: &Atom, kind: Kind) -> Symbol {
    let whole = &file.text()[key.range.start..key.entry_end];
    let signature = if whole.len() > SIGNATURE_BYTES { whole.lines().next().unwrap_or_default() } else { whole };
    let declared = file.place(key.range.clone());
    Symbol {
        signature: signature.into(),
        doc: declared.comment(),
        declared: Some(declared),
        ..Symbol::new(&key.text, kind)
    }
}
