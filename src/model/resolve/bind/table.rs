//! Matches a table to the buffer or texture that a shader declares for it.

use std::collections::HashSet;
use std::sync::Arc;

use wgpu::{TextureFormat, TextureSampleType, TextureViewDimension};

use super::Binder;
use super::pack::{Packer, ShaderField, Supply};
use super::uniform_block::wrong_type;
use crate::diagnostic::{Problems, all};
use crate::layout::{Field, Layout, Scalar};
use crate::model::table::{Column, ColumnKind};
use crate::model::{Formula, Resource, ResourceId, Role, Table, TableId, Texture};
use crate::shader::{Global, GlobalKind};
use crate::source::Span;

/// A table's rows, or with `set` the rules of that rule set.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TablePart {
    pub table: TableId,
    pub set: Option<usize>,
}

/// What the shaders take from the tables.
#[derive(Default)]
pub struct TableUsage {
    pub bound: HashSet<TablePart>,
    /// With the index of the column.
    pub read: HashSet<(TablePart, usize)>,
    /// The rule sets for which some shader declares `next`.
    pub walked: HashSet<TablePart>,
}

/// How a shader declares a table.
struct Declaration {
    layout: Layout,
    texture: Option<Texture>,
    /// The fields of one element. A column that is bound alone counts as a struct of one field.
    fields: Vec<Field>,
}

impl Binder<'_, '_> {
    /// The resource that holds a table as `global` declares it. `member` is the field or rule set after the dot, if any.
    pub(super) fn table_resource(
        &mut self,
        id: TableId,
        member: Option<&str>,
        global: &Global,
        span: Span,
    ) -> Option<ResourceId> {
        let model = self.resolver.model;
        let table = &model.tables[id];
        let name = member.map_or(table.name.clone(), |member| format!("{}.{member}", table.name));
        let part = TablePart { table: id, set: table.rule_sets.iter().position(|set| Some(&*set.name) == member) };
        let column = table.columns.iter().find(|column| Some(&*column.name) == member);
        if let (Some(member), None) = (member, column) {
            let known = table.columns.iter().map(|column| &column.name);
            return self.resolver.problems.unknown(span, "field", member, known).none();
        }
        let lone_column = column.filter(|column| !matches!(column.kind, ColumnKind::RuleCount));
        let Some(Declaration { layout, texture, fields }) = declaration(table, part, lone_column, global) else {
            let message = format!("`{}` cannot hold the table `{name}`", global.name);
            let problem = self.resolver.problems.error(global.span, message).also(span, "bound here");
            problem.help("declare it as `var<storage> x: array<YourStruct>`, or bind one field to a `texture_2d`");
            problem.help(format!("an array of fixed length must have {} elements", part.elements(table)));
            return None;
        };
        let is_same = |known: &Resource| known.name == name && known.layout == layout && known.texture == texture;
        if let Some(&known) = self.table_resources.iter().find(|&&known| is_same(&self.resources[known])) {
            return Some(known);
        }

        self.table_usage.bound.insert(part);
        let filled = fields.iter().filter(|field| !field.name.starts_with('_'));
        let fields = all(filled.map(|field| self.shader_field(part, field, global)))?;
        let mut packer = Packer {
            tables: &model.tables,
            env: &model.env,
            problems: self.resolver.problems,
            part,
            fields: &fields,
            declared: global.span,
        };
        let contents = packer.pack(&layout)?;

        let mut resource = Resource::new(name, table.span, texture, Role::Table);
        resource.layout = layout;
        resource.type_span = Some(global.span);
        resource.size.axes = contents.grid[..2].iter().map(|&len| Formula::number(len as f64, table.span)).collect();
        resource.start = Some(Arc::new(contents));
        let id = ResourceId(self.resources.len());
        self.resources.push(resource);
        self.table_resources.push(id);
        Some(id)
    }

    fn shader_field(&mut self, part: TablePart, field: &Field, global: &Global) -> Option<ShaderField> {
        let table = &self.resolver.model.tables[part.table];
        let span = global.field_span(&field.name);
        let supply = supply(table, part, field, span, self.resolver.problems)?;
        match supply {
            Supply::Column { index, .. } => {
                self.table_usage.read.insert((part, index));
                self.resolver.usage.references.add(span, part.columns(table)[index].span);
            }
            Supply::Next => {
                self.table_usage.walked.insert(part);
            }
            Supply::Found | Supply::Name | Supply::Hidden => {}
        }
        let mut scalars = Vec::new();
        field.layout.each_scalar("", field.offset, 0, &mut |_, scalar, offset| scalars.push((scalar, offset)));
        Some(ShaderField { span, supply, scalars })
    }
}

/// What fills a field of the shader's struct, which is declared at `span`.
fn supply(table: &Table, part: TablePart, field: &Field, span: Span, problems: &mut Problems) -> Option<Supply> {
    let columns = part.columns(table);
    let Some(index) = columns.iter().position(|column| column.name == field.name) else {
        return builtin_supply(table, part, field, span, problems);
    };
    let column = &columns[index];
    // A `Computed` field fits any scalar that can hold its values, which packing checks.
    if column.formula().is_some() && matches!(field.layout, Layout::Scalar(_)) {
        return Some(Supply::Column { index, first_lane: 0 });
    }
    let variable = &column.variable;
    if let Some(first_lane) = variable.first_lane(&field.layout) {
        return Some(Supply::Column { index, first_lane });
    }
    let problem =
        wrong_type(&field.name, variable.type_name(), &variable.shader_types(), &field.layout, span, problems);
    problem.also(column.span, "declared here").none()
}

/// What fills a field that the schema does not have.
fn builtin_supply(
    table: &Table,
    part: TablePart,
    field: &Field,
    span: Span,
    problems: &mut Problems,
) -> Option<Supply> {
    let supply = match (part.set, field.name.as_str()) {
        (Some(_), "found") => Supply::Found,
        (Some(_), "next") => Supply::Next,
        (None, "name") => Supply::Name,
        (None, "hidden") => Supply::Hidden,
        _ => {
            let message = format!("the table `{}` has no field `{}`", table.name, field.name);
            let problem = problems.error(span, message).also(table.span, "declared here");
            return problem.suggest(&field.name, part.columns(table).iter().map(|column| &column.name)).none();
        }
    };
    if supply == Supply::Name && !holds_a_name(&field.layout) {
        let message = "a row's `name` must be a `vec4u` or an `array<u32, N>`, with N up to 256";
        return problems.error(span, message).none();
    }
    if supply != Supply::Name && field.layout != Layout::Scalar(Scalar::U32) {
        return problems.error(span, format!("`{}` must be a `u32`", field.name)).none();
    }
    Some(supply)
}

fn holds_a_name(layout: &Layout) -> bool {
    match layout {
        Layout::Vector(Scalar::U32, _) => true,
        Layout::Array { item, len: Some(1..=256), .. } => **item == Layout::Scalar(Scalar::U32),
        _ => false,
    }
}

/// `None` if the global cannot hold the table.
fn declaration(table: &Table, part: TablePart, lone_column: Option<&Column>, global: &Global) -> Option<Declaration> {
    let lone_field = |column: &Column, layout: Layout| vec![Field { name: column.name.clone(), offset: 0, layout }];
    match &global.kind {
        GlobalKind::Storage { layout: layout @ Layout::Array { item, len, .. }, writable: false }
        | GlobalKind::Uniform { layout: layout @ Layout::Array { item, len, .. }, .. } => {
            if len.is_some_and(|len| len != part.elements(table)) {
                return None;
            }
            let fields = match (lone_column, &**item) {
                (Some(column), item) => lone_field(column, item.clone()),
                (None, Layout::Struct { fields, .. }) => fields.clone(),
                (None, _) => return None,
            };
            Some(Declaration { layout: layout.clone(), texture: None, fields })
        }
        &GlobalKind::Texture { dimension: dimension @ TextureViewDimension::D2, sample, .. } => {
            let column = lone_column?;
            let (format, texel) = lookup_texel(column, sample);
            Some(Declaration {
                layout: Layout::of_texture(format),
                texture: Some(Texture { format, dimension }),
                fields: lone_field(column, texel),
            })
        }
        _ => None,
    }
}

/// The format of a lookup texture, and the part of its texel that the column fills.
fn lookup_texel(column: &Column, sample: TextureSampleType) -> (TextureFormat, Layout) {
    match sample {
        TextureSampleType::Uint => (TextureFormat::R32Uint, Layout::Scalar(Scalar::U32)),
        TextureSampleType::Sint => (TextureFormat::R32Sint, Layout::Scalar(Scalar::I32)),
        _ => match column.variable.width() {
            lanes @ 2..=4 => (TextureFormat::Rgba32Float, Layout::Vector(Scalar::F32, lanes)),
            _ => (TextureFormat::R32Float, Layout::Scalar(Scalar::F32)),
        },
    }
}
