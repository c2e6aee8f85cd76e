//! `buffer.field[3].x`: a name, and steps into it.

pub const QUOTES: [char; 2] = ['\'', '"'];

#[derive(Clone, Debug, PartialEq)]
pub enum Part {
    Field(String),
    Index(u32),
    /// `['name']`: the index that is a table row's id.
    Row(String),
}

#[derive(Clone, Debug, PartialEq)]
pub struct FieldPath {
    pub root: String,
    pub parts: Vec<Part>,
}

impl Part {
    fn index(text: &str) -> Option<Self> {
        match text.strip_prefix(QUOTES).and_then(|rest| rest.strip_suffix(QUOTES)) {
            Some(row) => Some(Self::Row(row.into())),
            None => text.parse().ok().map(Self::Index),
        }
    }
}

impl FieldPath {
    pub fn parse(text: &str) -> Result<Self, String> {
        let end_of_name = |text: &str| text.find(['.', '[']).unwrap_or(text.len());
        let (root, mut rest) = text.split_at(end_of_name(text));
        let mut parts = Vec::new();
        while !rest.is_empty() {
            if let Some(after) = rest.strip_prefix('.') {
                let (name, after) = after.split_at(end_of_name(after));
                parts.push(Part::Field(name.into()));
                rest = after;
            } else {
                let inside = rest.strip_prefix('[').and_then(|rest| rest.split_once(']'));
                let step = inside.and_then(|(index, after)| Some((Part::index(index.trim())?, after)));
                let (index, after) = step.ok_or_else(|| {
                    format!("in `{text}`, an index must be a whole number, or a row's name in quotes")
                })?;
                parts.push(index);
                rest = after;
            }
        }
        Ok(Self { root: root.into(), parts })
    }
}

impl std::fmt::Display for FieldPath {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(&self.root)?;
        self.parts.iter().try_for_each(|part| match part {
            Part::Field(name) => write!(f, ".{name}"),
            Part::Index(index) => write!(f, "[{index}]"),
            Part::Row(name) => write!(f, "['{name}']"),
        })
    }
}
