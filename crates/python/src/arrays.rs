//! Element types, as NumPy describes them: a code such as `"<f4"`, or a list of `[name, type, shape]`.

use passgraph::{ElementType, Error, RecordField, Result};
use serde_json::{Value, json};

const CODES: [(&str, ElementType); 11] = [
    ("|u1", ElementType::U8),
    ("|i1", ElementType::I8),
    ("<u2", ElementType::U16),
    ("<i2", ElementType::I16),
    ("<u4", ElementType::U32),
    ("<i4", ElementType::I32),
    ("<u8", ElementType::U64),
    ("<i8", ElementType::I64),
    ("<f2", ElementType::F16),
    ("<f4", ElementType::F32),
    ("<f8", ElementType::F64),
];

pub fn describe(element: &ElementType) -> Value {
    match element {
        ElementType::Record(fields) => {
            fields.iter().map(|field| json!([field.name, describe(&field.element), field.shape])).collect()
        }
        number => json!(CODES.iter().find(|(_, known)| known == number).map(|(code, _)| code)),
    }
}

pub fn element_type(description: &Value) -> Result<ElementType> {
    let refusal = || Error::Input(format!("an array of type {description} cannot go to the GPU"));
    let Some(fields) = description.as_array() else {
        return CODES.into_iter().find(|(code, _)| description == code).map(|(_, number)| number).ok_or_else(refusal);
    };
    let mut record = Vec::new();
    for field in fields {
        let (name, element, shape) = serde_json::from_value(field.clone()).map_err(|_| refusal())?;
        record.push(RecordField { name, shape, element: element_type(&element)? });
    }
    Ok(ElementType::Record(record))
}
