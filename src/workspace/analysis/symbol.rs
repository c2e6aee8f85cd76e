//! Something that has a name, with all that an editor shows of it.

use std::sync::Arc;

use naga::ShaderStage;

use super::file::Place;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// A word of either language.
    Keyword,
    /// Of a RON record, a WGSL struct, a table or a packed word.
    Field,
    /// A table's field that is `Computed` or `Packed`, which rows do not write.
    DerivedField,
    /// A table's `Rules` field. Its members are the fields of a rule.
    Rules,
    /// One of a `Choice`'s or a `Tags`' options.
    Option,
    Uniform,
    Builtin,
    Resource,
    Sampler,
    Table,
    Row,
    Size,
    BitLayout,
    Pass,
    Function,
    EntryPoint(ShaderStage),
    Struct,
    Alias,
    Constant,
    Override,
    /// A `var<uniform>`.
    UniformBlock,
    /// Any other global that a pass binds.
    Binding,
    /// A parameter, a local, or a private or workgroup global.
    Variable,
    File,
}

#[derive(Clone)]
pub struct Symbol {
    pub name: String,
    pub kind: Kind,
    /// Its name in its declaration. For generated WGSL, that of what it is generated from.
    pub declared: Option<Place>,
    /// Its declaration in short, as code.
    pub signature: String,
    /// Its sizes, range, value and the like, as Markdown.
    pub facts: String,
    pub doc: String,
    /// In WGSL: the type of its value, of its elements, or of what it returns.
    pub ty: Option<String>,
    /// How many axes a resource has.
    pub rank: usize,
    /// Its fields or its options. After a packed word's fields comes the WGSL that is generated from it.
    pub members: Vec<Arc<Symbol>>,
    /// Whether its options are tags.
    pub is_tags: bool,
    /// The table that a row is in, or whose rows a `Row` names.
    pub table: Option<String>,
}

impl Symbol {
    pub fn new(name: impl Into<String>, kind: Kind) -> Self {
        Self {
            name: name.into(),
            kind,
            declared: None,
            signature: String::new(),
            facts: String::new(),
            doc: String::new(),
            ty: None,
            rank: 0,
            members: Vec::new(),
            is_tags: false,
            table: None,
        }
    }

    pub fn member(&self, name: &str) -> Option<&Arc<Self>> {
        self.members.iter().find(|member| member.name == name)
    }

    /// Its name in the file that declares it, without those of the includes around that.
    pub fn own_name(&self) -> &str {
        match self.kind {
            Kind::Row | Kind::Option | Kind::File => &self.name,
            _ => self.name.rsplit('/').next().unwrap_or_default(),
        }
    }

    /// Its description and its facts, as Markdown.
    pub fn description(&self) -> String {
        let paragraphs = [&*self.doc, &*self.facts];
        paragraphs.into_iter().filter(|text| !text.is_empty()).collect::<Vec<_>>().join("\n\n")
    }
}
