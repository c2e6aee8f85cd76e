//! The keys that are down, and the values that their release brings back.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::syntax::value::Value;

/// Values by the name of their uniform.
pub type Values = IndexMap<String, Value>;

/// For each key that is down, in the order of pressing, the values that its uniforms had before.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct HeldKeys(IndexMap<String, Values>);

impl HeldKeys {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn names(&self) -> impl Iterator<Item = &String> {
        self.0.keys()
    }

    /// A key that is down already keeps the values from its first press.
    pub fn press(&mut self, key: &str, before: Values) {
        self.0.entry(key.to_owned()).or_insert(before);
    }

    /// Returns the values to go back to. A uniform that a later key holds too stays as it is, and that key inherits
    /// the earlier value, so keys may be released in any order.
    pub fn release(&mut self, key: &str) -> Values {
        let mut restored = Values::new();
        let Some((index, _, before)) = self.0.shift_remove_full(key) else { return restored };
        for (uniform, value) in before {
            match self.0.values_mut().skip(index).find_map(|later| later.get_mut(&uniform)) {
                Some(inherited) => *inherited = value,
                None => _ = restored.insert(uniform, value),
            }
        }
        restored
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn gain(value: u32) -> Values {
        Values::from([("gain".to_owned(), value.into())])
    }

    #[test]
    fn two_keys_that_hold_one_uniform_may_be_released_in_either_order() {
        let mut held = HeldKeys::default();
        held.press("A", gain(1));
        held.press("B", gain(100));
        let mut other_order = held.clone();

        assert_eq!(held.release("A"), Values::new());
        assert_eq!(held.release("B"), gain(1));
        assert_eq!(other_order.release("B"), gain(100));
        assert_eq!(other_order.release("A"), gain(1));
    }
}
