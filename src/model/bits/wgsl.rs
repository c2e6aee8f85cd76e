//! The functions and constants through which shaders reach bit fields.

use super::{BitField, BitLayout};
use crate::model::ValueType;
use crate::source::Span;

/// One WGSL declaration. It names nothing outside itself, so a shader can get any of them without the others.
#[derive(Clone, Debug)]
pub struct Declaration {
    pub name: String,
    /// The field or the layout that it is made from.
    pub origin: Span,
    pub text: String,
}

impl BitLayout {
    /// They are made once, since every shader asks for them.
    pub fn wgsl_declarations(&self) -> &[Declaration] {
        self.declarations.get_or_init(|| self.declare())
    }

    fn declare(&self) -> Vec<Declaration> {
        let mut declarations = vec![self.pack_function()];
        for field in &self.fields {
            declarations.push(getter(&self.name, field));
            declarations.push(setter(&self.name, field));
            declarations.extend(constants(&self.name, field));
        }
        declarations
    }

    /// `cell_pack(material, age, …)`, which takes the fields that have no `when`, in order.
    fn pack_function(&self) -> Declaration {
        let mut parameters = Vec::new();
        let mut parts = Vec::new();
        for field in self.fields.iter().filter(|field| field.when.is_none()) {
            // The field's own name may be a word that WGSL reserves.
            let parameter = format!("new_{}", field.name);
            parameters.push(format!("{parameter}: {}", wgsl_type(field)));
            parts.push(in_place(&parameter, field));
        }
        let name = format!("{}_pack", self.name);
        let word = if parts.is_empty() { "0u".into() } else { parts.join(" | ") };
        let text = format!("fn {name}({}) -> u32 {{ return {word}; }}", parameters.join(", "));
        Declaration { name, origin: self.span, text }
    }
}

fn wgsl_type(field: &BitField) -> &'static str {
    match field.variable.ty {
        ValueType::Bool => "bool",
        ValueType::I32 => "i32",
        _ => "u32",
    }
}

/// An expression for `value` at the field's place in a word of zeros. Bits that do not fit are dropped.
fn in_place(value: &str, field: &BitField) -> String {
    format!("((u32({value}) << {}u) & {:#x}u)", field.shift, field.range().mask())
}

/// `cell_age(word)`.
fn getter(layout: &str, field: &BitField) -> Declaration {
    let BitField { shift, width, .. } = *field;
    let mask = field.range().mask();
    let value = match field.variable.ty {
        ValueType::Bool => format!("(word & {mask:#x}u) != 0u"),
        ValueType::I32 => format!("i32(word << {}u) >> {}u", u32::BITS - shift - width, u32::BITS - width),
        _ => format!("(word >> {shift}u) & {:#x}u", mask >> shift),
    };
    let name = format!("{layout}_{}", field.name);
    let text = format!("fn {name}(word: u32) -> {} {{ return {value}; }}", wgsl_type(field));
    Declaration { name, origin: field.span, text }
}

/// `cell_with_age(word, value)`.
fn setter(layout: &str, field: &BitField) -> Declaration {
    let name = format!("{layout}_with_{}", field.name);
    let word = format!("(word & {:#x}u) | {}", !field.range().mask(), in_place("value", field));
    let text = format!("fn {name}(word: u32, value: {}) -> u32 {{ return {word}; }}", wgsl_type(field));
    Declaration { name, origin: field.span, text }
}

/// `CELL_AGE_MASK`, `CELL_AGE_SHIFT`, and the value of each option or tag.
fn constants(layout: &str, field: &BitField) -> Vec<Declaration> {
    let constant = |suffix: &str, value: u32| {
        let name = upper_snake_case(&format!("{layout}_{}_{suffix}", field.name));
        let text = format!("const {name} = {value:#x}u;");
        Declaration { name, origin: field.span, text }
    };
    let mut constants = vec![constant("mask", field.range().mask()), constant("shift", field.shift)];
    match &field.variable.ty {
        ValueType::Choice(options) => constants.extend(options.iter().zip(0..).map(|(name, at)| constant(name, at))),
        ValueType::Tags(tags) => constants.extend(tags.iter().zip(0..).map(|(name, bit)| constant(name, 1 << bit))),
        _ => {}
    }
    constants
}

/// `FromTop` and `from top` become `FROM_TOP`. Nothing but letters, digits and `_` is left.
fn upper_snake_case(name: &str) -> String {
    let mut converted = String::new();
    let mut previous = '_';
    for letter in name.chars() {
        if previous.is_lowercase() && letter.is_uppercase() {
            converted.push('_');
        }
        if letter.is_alphanumeric() {
            converted.extend(letter.to_uppercase());
        } else {
            converted.push('_');
        }
        previous = letter;
    }
    converted
}

#[cfg(test)]
mod tests {
    use super::upper_snake_case;

    #[test]
    fn an_options_name_stays_one_wgsl_word() {
        assert_eq!(upper_snake_case("cell_kind_DoubleBridge"), "CELL_KIND_DOUBLE_BRIDGE");
        assert_eq!(upper_snake_case("a = 1; fn b"), "A___1__FN_B");
    }
}
