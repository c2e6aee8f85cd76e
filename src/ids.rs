//! Typed indices, and the lists that they index.

pub use typed_index_collections::{TiSlice as IdSlice, TiVec as IdVec};

/// Declares an id. It indexes only an [`IdVec`] of its own kind.
macro_rules! id {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub usize);

        impl From<usize> for $name {
            fn from(index: usize) -> Self {
                Self(index)
            }
        }

        impl From<$name> for usize {
            fn from(id: $name) -> Self {
                id.0
            }
        }
    };
}
pub(crate) use id;
