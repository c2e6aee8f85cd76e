//! `Map` and `Reduce`: passes that call a plain function for each element of a resource.

use super::expr::Term;
use super::node::{Name, Spanned};
use super::pass::{ShaderUse, Target, shader_use};
use super::read::{Fields, keywords};

keywords!(Reduction, "reduction": Sum Mean Min Max);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reduction {
    Sum,
    Mean,
    Min,
    Max,
}

/// What `Map` and `Reduce` have in common.
#[derive(Clone, Debug)]
pub struct CallDecl {
    pub shader: ShaderUse,
    /// The function; if left out, the one of the pass's name.
    pub entry: Option<Name>,
    /// `None` leaves it to `defaults`.
    pub over: Option<Target>,
}

#[derive(Clone, Debug)]
pub struct MapDecl {
    pub call: CallDecl,
    pub reach: Option<Term>,
}

#[derive(Clone, Debug)]
pub struct ReduceDecl {
    pub call: CallDecl,
    pub op: Spanned<Reduction>,
    /// `None` makes a readback buffer of the pass's name.
    pub into: Option<Name>,
}

impl CallDecl {
    fn read(fields: &mut Fields) -> Self {
        Self { shader: shader_use(fields), entry: fields.optional("entry"), over: fields.optional("over") }
    }
}

impl MapDecl {
    pub(super) fn read(fields: &mut Fields) -> Self {
        Self { call: CallDecl::read(fields), reach: fields.optional("reach") }
    }
}

impl ReduceDecl {
    pub(super) fn read(fields: &mut Fields) -> Option<Self> {
        Some(Self { call: CallDecl::read(fields), into: fields.optional("into"), op: fields.required("op")? })
    }
}
