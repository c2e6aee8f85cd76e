//! The options of a `Choice`.

use std::collections::HashMap;
use std::sync::Arc;

/// Names in order. A clone is cheap, and so is finding a name, however many there are.
#[derive(Clone, Debug, PartialEq)]
pub struct Options(Arc<Indexed>);

#[derive(Debug, PartialEq)]
struct Indexed {
    names: Vec<String>,
    places: HashMap<String, usize>,
}

impl Options {
    pub fn position(&self, name: &str) -> Option<usize> {
        self.0.places.get(name).copied()
    }
}

impl From<Vec<String>> for Options {
    fn from(names: Vec<String>) -> Self {
        let places = names.iter().cloned().zip(0..).collect();
        Self(Arc::new(Indexed { names, places }))
    }
}

impl std::ops::Deref for Options {
    type Target = [String];

    fn deref(&self) -> &[String] {
        &self.0.names
    }
}
