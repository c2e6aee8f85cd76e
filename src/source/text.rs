//! Bytes as editors save them, to text and back.

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

/// UTF-8, or UTF-16 with a byte-order mark. Every line end becomes `\n`.
pub fn decode(bytes: &[u8]) -> Result<String, String> {
    let (text, encoding, malformed) = UTF_8.decode(bytes);
    let line_at = |offset: usize| text[..offset].matches('\n').count() + 1;
    if let Some(offset) = text.find('\0') {
        return Err(format!(
            "line {} holds a zero byte, as binary files, UTF-32 and UTF-16 with no byte-order mark do; \
             save the file as UTF-8",
            line_at(offset)
        ));
    }
    if malformed {
        let offset = text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0);
        return Err(format!("line {} is not {}; save the file as UTF-8", line_at(offset), encoding.name()));
    }
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}

/// `text` with the encoding, byte-order mark and line ends of `original`.
pub fn encode_like(original: &[u8], text: &str) -> Vec<u8> {
    let (encoding, mark_length) = Encoding::for_bom(original).unwrap_or((UTF_8, 0));
    let line_end = if UTF_8.decode(original).0.contains('\r') { "\r\n" } else { "\n" };
    let text = text.replace('\n', line_end);
    let mut bytes = original[..mark_length].to_vec();
    if encoding == UTF_16LE {
        bytes.extend(text.encode_utf16().flat_map(u16::to_le_bytes));
    } else if encoding == UTF_16BE {
        bytes.extend(text.encode_utf16().flat_map(u16::to_be_bytes));
    } else {
        bytes.extend(text.into_bytes());
    }
    bytes
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_is_written_back_as_it_was_saved() {
        // In UTF-16, one byte of `č` is that of a carriage return.
        for text in ["\u{feff}č\nb\n", "\u{feff}č\r\nb\r\n"] {
            let files: [Vec<u8>; 4] = [
                text.into(),
                text.trim_start_matches('\u{feff}').into(),
                text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
                text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            ];
            for file in files {
                assert_eq!(decode(&file).unwrap(), "č\nb\n");
                assert_eq!(encode_like(&file, "č\nb\n"), file);
            }
        }
    }
}
