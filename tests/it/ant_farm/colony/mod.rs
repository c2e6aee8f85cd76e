//! The life cycle. The quick run uses fewer seeds and, where it says so, smaller worlds and shorter lives than the long one.

mod books;
mod deaths;
mod growth;
mod nest;
mod quick_brood;
mod rivals;
