//! The `keys` builtin: a bit for each key that is down, at the key's code in a browser.

use serde::{Deserialize, Serialize};

use super::ui::key_names;

const NAMED_CODES: [(&str, u8); 22] = [
    ("Backspace", 8),
    ("Enter", 13),
    ("Shift", 16),
    ("Ctrl", 17),
    ("Alt", 18),
    ("Space", 32),
    ("Left", 37),
    ("Up", 38),
    ("Right", 39),
    ("Down", 40),
    ("Delete", 46),
    (";", 186),
    ("=", 187),
    (",", 188),
    ("-", 189),
    (".", 190),
    ("/", 191),
    ("`", 192),
    ("[", 219),
    ("\\", 220),
    ("]", 221),
    ("'", 222),
];

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct KeyState(pub [u32; 8]);

impl KeyState {
    /// The keys that it has a bit for.
    pub fn names() -> impl Iterator<Item = String> {
        key_names().chain(["Space".into()])
    }

    pub fn code(name: &str) -> Option<u8> {
        match name.as_bytes() {
            [letter] if letter.is_ascii_alphanumeric() => Some(letter.to_ascii_uppercase()),
            _ => NAMED_CODES.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|(_, code)| *code),
        }
    }

    pub fn set(&mut self, name: &str, is_down: bool) {
        let Some(code) = Self::code(name) else { return };
        let word = &mut self.0[usize::from(code / 32)];
        let bit = 1 << (code % 32);
        *word = if is_down { *word | bit } else { *word & !bit };
    }

    pub fn is_down(&self, name: &str) -> bool {
        Self::code(name).is_some_and(|code| self.0[usize::from(code / 32)] & (1 << (code % 32)) != 0)
    }
}
