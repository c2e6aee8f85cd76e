//! Packs a table into the buffer or texture that a shader declares.

use std::sync::Arc;

use wgpu::{TextureFormat, TextureSampleType, TextureViewDimension};

use super::Builder;
use crate::data::Contents;
use crate::layout::{Field, Layout, Scalar};
use crate::model::table::{Column, OTHER, THIS};
use crate::model::{Formula, ResourceId, Role, Table, TableId, Texture, ValueType};
use crate::shader::{Global, GlobalKind};
use crate::source::Span;
use crate::syntax::node::Name;
use crate::syntax::value::Value;

/// One field of the shader's struct, and what fills it.
struct Cell {
    /// `None` for a rule's `found`.
    column: Option<usize>,
    first_lane: usize,
    scalars: Vec<(Scalar, usize)>,
}

impl Builder<'_> {
    /// `part` is the field or rule set after the dot, if any.
    pub fn table_resource(
        &mut self,
        id: TableId,
        part: Option<&str>,
        global: &Global,
        span: Span,
    ) -> Option<ResourceId> {
        let table = &self.model.tables[id];
        let name = part.map_or(table.name.clone(), |part| format!("{}.{part}", table.name));
        let rules = table.rule_sets.iter().position(|set| Some(&*set.name) == part);
        let lone = table.columns.iter().find(|column| Some(&*column.name) == part && !column.counts_rules);
        if let (Some(part), None, None) = (part, rules, lone) {
            let known = table.columns.iter().map(|it| &it.name);
            return self.problems.unknown(span, "field", part, known).none();
        }
        let as_struct = |layout: Layout, column: &Column| vec![Field { name: column.name.clone(), offset: 0, layout }];
        let (layout, texture, fields) = match (&global.kind, lone) {
            (GlobalKind::Storage { layout: layout @ Layout::Array { item, len, .. }, writable: false }, _)
                if len.is_none_or(|len| len == table.max.pow(1 + u32::from(rules.is_some()))) =>
            {
                match (&**item, lone) {
                    (Layout::Struct { fields, .. }, None) => (layout.clone(), None, Some(fields.clone())),
                    (_, lone) => (layout.clone(), None, lone.map(|column| as_struct((**item).clone(), column))),
                }
            }
            (&GlobalKind::Texture { dimension: TextureViewDimension::D2, sample, .. }, Some(column)) => {
                let (format, item) = lookup_texel(column, sample);
                let texture = Texture { format, dimension: TextureViewDimension::D2 };
                (Layout::of_texture(format), Some(texture), Some(as_struct(item, column)))
            }
            _ => (Layout::Scalar(Scalar::U32), None, None),
        };
        let Some(fields) = fields else {
            let problem = self.problems.error(global.span, format!("`{}` cannot hold the table `{name}`", global.name));
            let help = "declare it as `var<storage> x: array<YourStruct>`, or bind one field to a `texture_2d`";
            return problem.also(span, "bound here").help(help).none();
        };
        let same = |it: &crate::model::Resource| {
            it.role == Role::Table && it.name == name && it.layout == layout && it.texture == texture
        };
        if let Some(known) = self.model.resources.iter().position(same) {
            return Some(ResourceId(known));
        }

        let table = self.model.tables[id].clone();
        let cells = crate::diagnostic::all(
            fields.iter().filter(|it| !it.name.starts_with('_')).map(|it| self.cell_for(&table, rules, it, global)),
        )?;
        let mut contents =
            Contents::zeros(layout.clone(), [table.max, if rules.is_some() { table.max } else { 1 }, 1], 2);
        self.pack(&table, rules, &cells, &mut contents);

        let resource = self.add_resource(&Name { value: name, span: table.span }, texture, Role::Table);
        let axes = contents.grid[..2].iter().map(|&len| Formula::number(len as f64, table.span)).collect();
        self.typed.insert(resource, global.span);
        self.model.size_order.push(resource);
        let entry = &mut self.model.resources[resource];
        (entry.layout, entry.size.axes, entry.start) = (layout, axes, Some(Arc::new(contents)));
        Some(resource)
    }

    fn cell_for(&mut self, table: &Table, rules: Option<usize>, field: &Field, global: &Global) -> Option<Cell> {
        let (columns, span) =
            (rules.map_or(&table.columns, |set| &table.rule_sets[set].columns), global.field_span(&field.name));
        let mut scalars = Vec::new();
        if field.layout.size(0) <= 64 {
            field.layout.each_scalar("", field.offset, 0, &mut |_, scalar, offset| scalars.push((scalar, offset)));
        }
        if rules.is_some() && field.name == "found" && field.layout == Layout::Scalar(Scalar::U32) {
            return Some(Cell { column: None, first_lane: 0, scalars });
        }
        let Some(index) = columns.iter().position(|column| column.name == field.name) else {
            let problem =
                self.problems.error(span, format!("the table `{}` has no field `{}`", table.name, field.name));
            return problem
                .also(table.span, "declared here")
                .suggest(&field.name, columns.iter().map(|it| &it.name))
                .none();
        };
        let column = &columns[index];
        let first_lane = match (&column.computed, &field.layout) {
            (Some(_), &Layout::Scalar(scalar)) => {
                for row in &table.rows {
                    let of_rules = |set: usize| row.rules.get(set).into_iter().flatten().map(|it| &it.values).collect();
                    let values: Vec<&Vec<Value>> = rules.map_or(vec![&row.values], of_rules);
                    let misfit = values
                        .iter()
                        .filter_map(|it| it.get(index))
                        .find(|it| matches!(it, Value::Number(it) if !scalar.holds(*it)));
                    if let (Some(value), Some(row_span)) = (misfit, row.span) {
                        let message =
                            format!("`{}` is {value} for `{}`, which does not fit in {scalar}", field.name, row.name);
                        return self.problems.error(row_span, message).also(span, "read here").none();
                    }
                }
                Some(0)
            }
            _ => column.variable.first_lane(&field.layout),
        };
        let Some(first_lane) = first_lane else {
            self.wrong_type(
                &field.name,
                &column.variable.type_name(),
                &column.variable.shader_types(),
                &field.layout,
                span,
            )
            .also(column.span, "declared here");
            return None;
        };
        Some(Cell { column: Some(index), first_lane, scalars })
    }

    fn pack(&self, table: &Table, rules: Option<usize>, cells: &[Cell], contents: &mut Contents) {
        let Layout::Array { stride, .. } = contents.layout else { return };
        let columns = rules.map_or(&table.columns, |set| &table.rule_sets[set].columns);
        let rows = table.rows.len().min(table.max);
        for (this, other) in (0..rows).flat_map(|this| (0..rules.map_or(1, |_| rows)).map(move |other| (this, other))) {
            let values = match rules {
                Some(set) => table.rule(set, this, other).map(|rule| &rule.values),
                None => Some(&table.rows[this].values),
            };
            let element = &mut contents.bytes[rules.map_or(this, |_| this * table.max + other) * stride..];
            for cell in cells {
                let lanes =
                    match cell.column.map(|index| (&columns[index], values.and_then(|values| values.get(index)))) {
                        None => vec![f64::from(values.is_some())],
                        Some((column, value)) => match (value.or(column.default.as_ref()), &column.variable.ty) {
                            (Some(Value::Text(name)), ValueType::Row(_)) if name == THIS => vec![this as f64],
                            (Some(Value::Text(name)), ValueType::Row(_)) if name == OTHER => vec![other as f64],
                            (Some(value), _) => column.variable.lanes(value, &self.model.tables),
                            (None, _) => Vec::new(),
                        },
                    };
                for (&(scalar, offset), &value) in cell.scalars.iter().zip(lanes.iter().skip(cell.first_lane)) {
                    scalar.write(value, &mut element[offset..]);
                }
            }
        }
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
