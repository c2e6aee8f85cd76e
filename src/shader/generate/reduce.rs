//! The two entry points of a `Reduce`.
//!
//! In the first, each thread folds up to 16 elements, and each workgroup folds its threads' results as a tree. In the
//! second, one workgroup folds the workgroups' results in the same way. Which values meet depends only on the number of
//! elements, so floats repeat, and no long running sum swallows small terms.

use super::{Callee, Extent, Generated, Link, Subject, TypeName};
use crate::layout::Scalar;
use crate::syntax::map::Reduction;

/// The template of both entry points. A word that starts with `$` stands for a private name or a piece of code.
const TEMPLATE: &str = include_str!("reduce.wgsl");

/// The threads of a workgroup, and how many elements each may fold. The template has these numbers too.
pub const REDUCE_THREADS: u32 = 256;
pub const REDUCE_RUN: u32 = 16;

impl Reduction {
    /// The scalar and lanes of the result for a function that returns `returned`, if that can be folded.
    pub fn result(self, returned: &TypeName) -> Option<(Scalar, usize)> {
        let as_counts = returned.bool_lanes().map(|lanes| (Scalar::U32, lanes));
        let (scalar, lanes) = returned.lanes().or(as_counts)?;
        let scalar = match scalar {
            Scalar::F64 => Scalar::F64,
            Scalar::F16 => Scalar::F32,
            _ if self == Self::Mean => Scalar::F32,
            _ => scalar,
        };
        Some((scalar, lanes))
    }

    /// An expression for `a` and `b` folded into one.
    fn combine(self, scalar: Scalar, lanes: usize) -> String {
        let better = match self {
            Self::Sum | Self::Mean => return "a + b".into(),
            Self::Min => "b < a",
            Self::Max => "b > a",
        };
        // A comparison with a NaN is false, so a NaN in `a` stays by itself. One in `b` must not be lost either.
        match scalar {
            Scalar::F32 => {
                let bits = super::index_type(lanes, "u32");
                let is_nan = format!("(bitcast<{bits}>(b) & {bits}(0x7fffffffu)) > {bits}(0x7f800000u)");
                format!("select(select(a, b, {better}), b, {is_nan})")
            }
            Scalar::F64 => format!("select(select(a, b, {better}), b, b != b)"),
            _ => format!("select(a, b, {better})"),
        }
    }
}

pub struct Reduce<'a> {
    pub callee: &'a Callee,
    /// What the function returns.
    pub returned: &'a TypeName,
    pub extent: Extent,
    pub reduction: Reduction,
    /// As [`Reduction::result`] gives it.
    pub result: (Scalar, usize),
}

/// The names of a `Reduce`'s entry points.
#[derive(Clone)]
pub struct ReduceEntries {
    pub fold: String,
    pub finish: String,
}

impl Generated {
    pub fn add_reduce(&mut self, reduce: &Reduce) -> ReduceEntries {
        let Reduce { callee, returned, extent, reduction, result: (scalar, lanes) } = *reduce;
        let origin = callee.span;
        let names = self.entry_names(&callee.name);
        self.add(origin, format!("\n// The {reduction:?} of `{}` over all elements.", callee.name));
        let size = self.declare_size(&names, Subject::Over, extent, origin);
        let forwarder = self.add_forwarder(&names, callee, extent.rank, Some(returned.as_str()));
        let ty = TypeName::numeric(scalar, lanes, origin).to_string();

        let partials = names.of("partials");
        let result = names.of("result");
        let index = names.of("index");
        self.add_linked(
            origin,
            &partials,
            Link::Partials,
            format!("var<storage, read_write> {partials}: array<{ty}>;"),
        );
        // A second global, so that the pass which only reads the partial results does not count as a writer.
        let folded = names.of("folded");
        self.add_linked(origin, &folded, Link::Partials, format!("var<storage> {folded}: array<{ty}>;"));
        self.add_linked(origin, &result, Link::Result, format!("var<storage, read_write> {result}: array<{scalar}>;"));
        self.add_linked(origin, &index, Link::ResultIndex, format!("override {index}: u32;"));

        let outcome = match reduction {
            Reduction::Mean => format!("total / {scalar}({}())", names.of("count")),
            _ => "total".into(),
        };
        let store_lane = |lane| format!("{result}[{index} + {lane}u] = outcome[{lane}];");
        let store = match lanes {
            1 => format!("{result}[{index}] = outcome;"),
            _ => (0..lanes).map(store_lane).collect::<Vec<_>>().join("\n    "),
        };
        let combine = reduction.combine(scalar, lanes);
        let text = names.fill(
            TEMPLATE,
            &[
                ("TYPE", &ty),
                ("SIZE", &size),
                ("COUNT", extent.count()),
                ("CELL", extent.cell()),
                ("CALL", &forwarder),
                ("COMBINE", &combine),
                ("OUTCOME", &outcome),
                ("STORE", &store),
            ],
        );
        let entries = ReduceEntries { fold: names.of("reduce"), finish: names.of("finish") };
        self.add(origin, text);
        entries
    }
}
