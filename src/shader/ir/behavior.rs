//! The ways in which control can leave a statement, as WGSL's behavior analysis defines them.

use naga::{Block, Statement};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Behavior {
    /// It can go on to the next statement.
    pub next: bool,
    pub breaks: bool,
    pub continues: bool,
    pub returns_value: bool,
    pub returns_nothing: bool,
}

impl Behavior {
    pub const NEXT: Self =
        Self { next: true, breaks: false, continues: false, returns_value: false, returns_nothing: false };

    pub fn of_block(block: &Block) -> Self {
        let mut behavior = Self::NEXT;
        for statement in block {
            if behavior.next {
                behavior = Self { next: false, ..behavior }.or(Self::of(statement));
            }
        }
        behavior
    }

    pub fn of(statement: &Statement) -> Self {
        let never = Self::default();
        match statement {
            Statement::Block(block) => Self::of_block(block),
            Statement::If { accept, reject, .. } => Self::of_block(accept).or(Self::of_block(reject)),
            Statement::Switch { cases, .. } => {
                // A case that falls through is an empty one, which shares the next case's body.
                let bodies = cases.iter().filter(|case| !case.fall_through);
                let any = bodies.fold(never, |any, case| any.or(Self::of_block(&case.body)));
                Self { next: any.next || any.breaks, breaks: false, ..any }
            }
            Statement::Loop { body, break_if, .. } => {
                let body = Self::of_block(body);
                let repeats = body.next || body.continues;
                Self { next: body.breaks || (repeats && break_if.is_some()), breaks: false, continues: false, ..body }
            }
            Statement::Break => Self { breaks: true, ..never },
            Statement::Continue => Self { continues: true, ..never },
            Statement::Return { value: Some(_) } => Self { returns_value: true, ..never },
            Statement::Return { value: None } => Self { returns_nothing: true, ..never },
            _ => Self::NEXT,
        }
    }

    fn or(self, other: Self) -> Self {
        Self {
            next: self.next || other.next,
            breaks: self.breaks || other.breaks,
            continues: self.continues || other.continues,
            returns_value: self.returns_value || other.returns_value,
            returns_nothing: self.returns_nothing || other.returns_nothing,
        }
    }
}
