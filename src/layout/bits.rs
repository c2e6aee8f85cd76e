//! Numbers that take only some of the bits of a 32-bit word.

use serde::{Deserialize, Serialize};

/// Which bits of a word hold a number.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct BitRange {
    /// Its lowest bit.
    pub shift: u32,
    pub width: u32,
    /// Whether it is in two's complement.
    pub signed: bool,
}

impl BitRange {
    /// Whether it has at least one bit, and all lie inside the word. The other methods assume so.
    pub fn is_sound(self) -> bool {
        self.width >= 1 && self.shift.saturating_add(self.width) <= u32::BITS
    }

    /// Its bits, where they lie in the word.
    pub fn mask(self) -> u32 {
        (u32::MAX >> (u32::BITS - self.width)) << self.shift
    }

    pub fn number(self, word: u32) -> i64 {
        let at_top = word << (u32::BITS - self.shift - self.width);
        let back_down = u32::BITS - self.width;
        if self.signed { (at_top.cast_signed() >> back_down).into() } else { (at_top >> back_down).into() }
    }

    /// The least and the greatest number that it holds.
    pub fn limits(self) -> [i64; 2] {
        let count = 1i64 << self.width;
        if self.signed { [-count / 2, count / 2 - 1] } else { [0, count - 1] }
    }
}

/// A bit field with all that it takes to show it, for use where the pipeline is not at hand.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NamedBits {
    pub name: String,
    /// Of its word within an element, in bytes.
    pub offset: usize,
    #[serde(flatten)]
    pub range: BitRange,
    /// What its numbers stand for, from 0 up. Empty if they are just numbers.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub labels: Vec<String>,
}

impl NamedBits {
    /// Its value in an element. `None` if it does not lie inside that, as in a damaged file.
    pub fn text(&self, element: &[u8]) -> Option<String> {
        let word = u32::from_le_bytes(*element.get(self.offset..)?.first_chunk()?);
        if !self.range.is_sound() {
            return None;
        }
        let number = self.range.number(word);
        let label = usize::try_from(number).ok().and_then(|index| self.labels.get(index));
        Some(label.cloned().unwrap_or_else(|| number.to_string()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_range_reads_its_own_bits_at_either_end_of_the_word() {
        let read = |shift, width, signed| BitRange { shift, width, signed }.number(0xf000_0a5e);
        assert_eq!([read(0, 4, false), read(0, 4, true), read(4, 4, true)], [14, -2, 5]);
        assert_eq!([read(31, 1, false), read(0, 32, false), read(0, 32, true)], [1, 0xf000_0a5e, -0x0fff_f5a2]);
        assert_eq!(BitRange { shift: 0, width: 32, signed: false }.mask(), u32::MAX);
        assert_eq!(BitRange { shift: 17, width: 6, signed: true }.limits(), [-32, 31]);
    }

    #[test]
    fn a_field_from_a_damaged_file_has_no_text() {
        let field = |offset, shift, width| NamedBits {
            name: "a".into(),
            offset,
            range: BitRange { shift, width, signed: false },
            labels: vec!["none".into()],
        };
        assert_eq!(field(0, 0, 1).text(&[0; 4]).as_deref(), Some("none"));
        for damaged in [field(1, 0, 1), field(9, 0, 1), field(0, 0, 0), field(0, u32::MAX, 2)] {
            assert_eq!(damaged.text(&[0; 4]), None);
        }
    }
}
