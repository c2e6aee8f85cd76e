//! Users' names in the graph's outputs, written so that no character of them has a meaning there.

/// Plain text that stays on its line, with a space for each control character.
pub fn line(text: &str) -> String {
    text.replace(|letter: char| letter.is_control() || matches!(letter, '\u{2028}' | '\u{2029}'), " ")
}

/// A DOT string. Graphviz reads backslash escapes and HTML entities in a label.
pub fn dot(text: &str) -> String {
    let escaped = line(text).replace('\\', r"\\").replace('"', "\\\"").replace('&', "&amp;");
    format!("\"{escaped}\"")
}

/// A Mermaid string. Mermaid reads Markdown and HTML in a label, and some statements even inside quotes, so whatever is
/// not known to be harmless where it stands is written as a character code.
pub fn mermaid(text: &str) -> String {
    // An empty string is a syntax error.
    let text = if text.is_empty() { " ".into() } else { line(text) };
    let mut quoted = String::from('"');
    for (at, letter) in text.char_indices() {
        let before = &text[..at];
        let after = &text[at + letter.len_utf8()..];
        let is_harmless = match letter {
            '/' | ',' | '(' => true,
            // Mermaid takes any line that holds `direction TB` for a statement.
            ' ' => !before.is_empty() && !before.ends_with("direction"),
            // At the edge of a word it starts or ends emphasis.
            '_' => before.ends_with(char::is_alphanumeric) && after.starts_with(char::is_alphanumeric),
            // At the start of a label, `-` and `1)` begin a list.
            '-' => !before.is_empty(),
            ')' => !before.trim_end_matches(|digit: char| digit.is_ascii_digit()).is_empty(),
            // A version, as in `cells@2`. With every `.` escaped, it cannot become an email address.
            '@' => after.starts_with(|digit: char| digit.is_ascii_digit()),
            _ => letter.is_alphanumeric(),
        };
        if is_harmless {
            quoted.push(letter);
        } else {
            quoted.push_str(&format!("#{};", u32::from(letter)));
        }
    }
    quoted.push('"');
    quoted
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ordinary_names_stay_readable() {
        assert_eq!(mermaid("scan/block_sums@2 (Loop, 3 rounds)"), "\"scan/block_sums@2 (Loop, 3 rounds)\"");
        assert_eq!(dot("größe/x@1"), "\"größe/x@1\"");
    }

    #[test]
    fn dot_gets_no_escape_or_entity() {
        assert_eq!(dot("a\\N\"&lt;\n\\"), r#""a\\N\"&amp;lt; \\""#);
    }

    #[test]
    fn mermaid_gets_no_statement_or_markup() {
        for (name, quoted) in [
            ("wind direction LR", "wind direction#32;LR"),
            ("__init__", "#95;#95;init#95;#95;"),
            ("1. seed", "1#46; seed"),
            ("2) grow", "2#41; grow"),
            ("- shrink", "#45; shrink"),
            ("`*a*` %% <b>", "#96;#42;a#42;#96; #37;#37; #60;b#62;"),
            ("", "#32;"),
        ] {
            assert_eq!(mermaid(name), format!("\"{quoted}\""));
        }
    }
}
