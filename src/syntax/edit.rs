//! Writes a preset into a pipeline's text, leaving every other character as it was.

use indexmap::IndexMap;

use super::node::{Kind, Node};
use super::script::map;
use super::value::Value;

pub fn has_preset(root: &Node, name: &str) -> bool {
    let Some(Node { kind: Kind::Map(presets), .. }) = root.field("presets") else { return false };
    presets.iter().any(|(key, _)| key.word() == Some(name))
}

/// `root` is `text`, parsed. A preset of the same name is replaced.
pub fn with_preset(text: &str, root: &Node, name: &str, values: &IndexMap<String, Value>) -> Option<String> {
    let key = Value::from(name);
    let values = map(values);
    let (range, new) = match root.field("presets") {
        Some(Node { kind: Kind::Map(presets), span }) => {
            match (presets.iter().find(|(key, _)| key.word() == Some(name)), presets.last()) {
                (Some((_, old)), _) => (old.span.start..old.span.end, values),
                (None, Some((_, last))) => (last.span.end..last.span.end, format!(",\n        {key}: {values}")),
                (None, None) => (span.start + 1..span.start + 1, format!("{key}: {values}")),
            }
        }
        Some(none) => (none.span.start..none.span.end, format!("{{{key}: {values}}}")),
        None => {
            let end = root.field("uniforms").or(root.field("version"))?.span.end;
            (end..end, format!(",\n    presets: {{\n        {key}: {values},\n    }}"))
        }
    };
    Some([text.get(..range.start)?, &new, text.get(range.end..)?].concat())
}
