//! Types written out from their layouts, for generated code that has no shader to take a struct from.

use super::{Generated, TypeName};
use crate::layout::{Layout, Scalar};
use crate::source::Span;

impl Generated {
    /// A type that has this layout, with any structs that it needs declared. `None` if it holds a runtime-sized array.
    pub fn declare_layout(&mut self, layout: &Layout, origin: Span) -> Option<TypeName> {
        let text = match layout {
            Layout::Scalar(_) | Layout::Vector(..) => {
                let (scalar, lanes) = layout.lanes()?;
                if scalar == Scalar::F16 {
                    self.enable_f16(origin);
                }
                return Some(TypeName::numeric(scalar, lanes, origin));
            }
            Layout::Array { item, len, .. } => format!("array<{}, {}>", self.declare_layout(item, origin)?, (*len)?),
            Layout::Struct { fields, size } => {
                let is_padded = layout.has_explicit_padding();
                let ends = fields.iter().skip(1).map(|next| next.offset).chain([*size]);
                let mut members = String::new();
                for (field, end) in fields.iter().zip(ends) {
                    let ty = self.declare_layout(&field.layout, origin)?;
                    let padding = if is_padded { format!("@size({}) ", end - field.offset) } else { String::new() };
                    members += &format!("    {padding}{}: {ty},\n", field.name);
                }
                let name = format!("{}Struct{}", self.prefix, self.pieces.len());
                self.add(origin, format!("struct {name} {{\n{members}}}"));
                name
            }
        };
        TypeName::parse(&text, origin)
    }

    /// A directive must come before all declarations.
    pub fn enable_f16(&mut self, origin: Span) {
        const DIRECTIVE: &str = "enable f16;";
        if self.pieces.first().is_none_or(|(_, text)| text != DIRECTIVE) {
            self.pieces.insert(0, (origin, DIRECTIVE.into()));
        }
    }
}
