//! Matches a table to the buffer or texture that a shader declares for it.

use std::sync::Arc;

use wgpu::{TextureFormat, TextureSampleType, TextureViewDimension};

use super::pack::{Packer, ShaderField, Supply};
use super::unused::TablePart;
use crate::diagnostic::all;
use crate::layout::{Field, Layout, Scalar};
use crate::model::build::Builder;
use crate::model::table::{Column, ColumnKind};
use crate::model::{Formula, Resource, ResourceId, Role, Table, TableId, Texture};
use crate::shader::{Global, GlobalKind};
use crate::source::Span;
use crate::syntax::node::Name;

/// How a shader declares a table.
struct Declaration {
    layout: Layout,
    texture: Option<Texture>,
    /// The fields of one element. A column that is bound alone counts as a struct of one field.
    fields: Vec<Field>,
}

impl Builder<'_> {
    /// `member` is the field or rule set after the dot, if any.
    pub fn table_resource(
        &mut self,
        id: TableId,
        member: Option<&str>,
        global: &Global,
        span: Span,
    ) -> Option<ResourceId> {
        let table = &self.model.tables[id];
        let name = member.map_or(table.name.clone(), |member| format!("{}.{member}", table.name));
        let part = TablePart { table: id, set: table.rule_sets.iter().position(|set| Some(&*set.name) == member) };
        let column = table.columns.iter().find(|column| Some(&*column.name) == member);
        if let (Some(member), None) = (member, column) {
            let known = table.columns.iter().map(|column| &column.name);
            return self.problems.unknown(span, "field", member, known).none();
        }
        let lone_column = column.filter(|column| !matches!(column.kind, ColumnKind::RuleCount));
        let Some(Declaration { layout, texture, fields }) = declaration(table, part, lone_column, global) else {
            let problem = self.problems.error(global.span, format!("`{}` cannot hold the table `{name}`", global.name));
            problem.also(span, "bound here");
            problem.help("declare it as `var<storage> x: array<YourStruct>`, or bind one field to a `texture_2d`");
            return problem
                .help(format!("an array of fixed length must have {} elements", part.elements(table)))
                .none();
        };
        let is_same = |known: &Resource| {
            known.role == Role::Table && known.name == name && known.layout == layout && known.texture == texture
        };
        if let Some(known) = self.model.resources.iter().position(is_same) {
            return Some(ResourceId(known));
        }

        self.table_usage.bound.insert(part);
        let filled = fields.iter().filter(|field| !field.name.starts_with('_'));
        let fields = all(filled.map(|field| self.shader_field(part, field, global)))?;
        let mut packer = Packer {
            tables: &self.model.tables,
            env: &self.model.env,
            problems: self.problems,
            part,
            fields: &fields,
            declared: global.span,
        };
        let contents = packer.pack(&layout)?;

        let table_span = self.model.tables[id].span;
        let resource = self.add_resource(&Name { value: name, span: table_span }, texture, Role::Table);
        self.typed.insert(resource, global.span);
        self.model.size_order.push(resource);
        let entry = &mut self.model.resources[resource];
        entry.layout = layout;
        entry.size.axes = contents.grid[..2].iter().map(|&len| Formula::number(len as f64, table_span)).collect();
        entry.start = Some(Arc::new(contents));
        Some(resource)
    }

    fn shader_field(&mut self, part: TablePart, field: &Field, global: &Global) -> Option<ShaderField> {
        let span = global.field_span(&field.name);
        let supply = self.supply(part, field, span)?;
        match supply {
            Supply::Column { index, .. } => _ = self.table_usage.read.insert((part, index)),
            Supply::Next => _ = self.table_usage.walked.insert(part),
            Supply::Found | Supply::Name | Supply::Hidden => {}
        }
        let mut scalars = Vec::new();
        field.layout.each_scalar("", field.offset, 0, &mut |_, scalar, offset| scalars.push((scalar, offset)));
        Some(ShaderField { span, supply, scalars })
    }

    /// What fills a field of the shader's struct.
    fn supply(&mut self, part: TablePart, field: &Field, span: Span) -> Option<Supply> {
        let table = &self.model.tables[part.table];
        let columns = part.columns(table);
        let Some(index) = columns.iter().position(|column| column.name == field.name) else {
            let supply = match (part.set, field.name.as_str()) {
                (Some(_), "found") => Supply::Found,
                (Some(_), "next") => Supply::Next,
                (None, "name") => Supply::Name,
                (None, "hidden") => Supply::Hidden,
                _ => {
                    let message = format!("the table `{}` has no field `{}`", table.name, field.name);
                    let problem = self.problems.error(span, message).also(table.span, "declared here");
                    return problem.suggest(&field.name, columns.iter().map(|column| &column.name)).none();
                }
            };
            if supply == Supply::Name && !holds_a_name(&field.layout) {
                let message = "a row's `name` must be a `vec4u` or an `array<u32, N>`, with N up to 256";
                return self.problems.error(span, message).none();
            }
            if supply != Supply::Name && field.layout != Layout::Scalar(Scalar::U32) {
                return self.problems.error(span, format!("`{}` must be a `u32`", field.name)).none();
            }
            return Some(supply);
        };
        let column = &columns[index];
        // A `Computed` field fits any scalar that can hold its values, which packing checks.
        if column.formula().is_some() && matches!(field.layout, Layout::Scalar(_)) {
            return Some(Supply::Column { index, first_lane: 0 });
        }
        if let Some(first_lane) = column.variable.first_lane(&field.layout) {
            return Some(Supply::Column { index, first_lane });
        }
        let Column { variable, span: declared, .. } = column.clone();
        let problem =
            self.wrong_type(&field.name, &variable.type_name(), &variable.shader_types(), &field.layout, span);
        problem.also(declared, "declared here").none()
    }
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
