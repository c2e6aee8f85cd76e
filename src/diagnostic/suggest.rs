//! Finds the known name that a mistyped one stands for.

use strsim::osa_distance;

/// Longer names take too long to compare, and nobody types them.
const LONGEST_NAME: usize = 200;
/// A list of choices is given only if it has no more than this.
const MOST_CHOICES: usize = 24;

/// The known name that `name` is most likely a typo of.
pub fn nearest<S: AsRef<str>>(name: &str, known: impl IntoIterator<Item = S>) -> Option<S> {
    if name.len() >= LONGEST_NAME {
        return None;
    }
    let lower = name.to_lowercase();
    let letters = name.chars().count();
    // About one slip in three letters. Any more, and `size` would be taken for `time`.
    let most_edits = (letters + 1) / 3;
    let scored = known.into_iter().filter_map(|candidate| {
        let other = candidate.as_ref();
        if other.len() >= LONGEST_NAME || other.chars().count().abs_diff(letters) > most_edits {
            return None;
        }
        let edits = osa_distance(&lower, &other.to_lowercase());
        // Letter case only breaks ties.
        (edits <= most_edits).then(|| [edits, osa_distance(name, other)]).map(|score| (score, candidate))
    });
    scored.min_by_key(|(score, _)| *score).map(|(_, candidate)| candidate)
}

/// "did you mean", or else the list of names if it is short.
pub fn suggestion<S: AsRef<str>>(name: &str, known: impl IntoIterator<Item = S>) -> Option<String> {
    let known: Vec<S> = known.into_iter().collect();
    if let Some(near) = nearest(name, &known) {
        return Some(format!("did you mean `{}`?", near.as_ref()));
    }
    if known.is_empty() || known.len() > MOST_CHOICES {
        return None;
    }
    let quoted: Vec<_> = known.iter().map(|name| format!("`{}`", name.as_ref())).collect();
    let choice = if known.len() > 1 { "one of " } else { "" };
    Some(format!("expected {choice}{}", quoted.join(", ")))
}

/// The message for an unknown name that comes from an argument instead of a file.
pub fn unknown<S: AsRef<str>>(what: &str, name: &str, known: impl IntoIterator<Item = S>) -> String {
    let help = suggestion(name, known).map(|help| format!("; {help}")).unwrap_or_default();
    format!("unknown {what} `{name}`{help}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_typo_finds_its_name() {
        assert_eq!(nearest("cuont", ["cells", "count"]), Some("count"));
        assert_eq!(nearest("Size", ["side", "size"]), Some("size"));
        assert_eq!(nearest("X", ["y", "x"]), Some("x"));
    }

    #[test]
    fn an_unrelated_name_is_not_offered_as_a_typo() {
        assert_eq!(nearest("x", ["y"]), None);
        assert_eq!(nearest("size", ["time"]), None);
        assert_eq!(suggestion("x", ["y", "z"]).unwrap(), "expected one of `y`, `z`");
    }
}
