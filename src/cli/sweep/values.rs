//! What follows `--vary`.

use crate::Value;
use crate::cli::args::pair;
use crate::limits;

#[derive(Clone, Debug)]
pub struct Varied {
    pub name: String,
    pub values: Vec<Value>,
}

impl Varied {
    pub fn parse(text: &str) -> Result<Self, String> {
        let (name, values) = pair::<String>(text)?;
        let numbers: Option<Vec<f64>> = values.split(':').map(|part| part.trim().parse().ok()).collect();
        let values = match numbers.as_deref() {
            Some(&[from, to, step]) => range(from, to, step)?,
            Some([_, _, ..]) => return Err("a range is FROM:TO:STEP".into()),
            _ => list(&values)?,
        };
        Ok(Self { name, values })
    }
}

fn list(text: &str) -> Result<Vec<Value>, String> {
    // With a comma at its end, one vector is read as a list of one, and not as a list of its numbers.
    match Value::parse(&format!("{},", text.trim().trim_end_matches(','))) {
        Value::List(values) => Ok(values),
        _ => Err("expected values with commas between them, or FROM:TO:STEP".into()),
    }
}

/// `to` is included if a step lands on it.
fn range(from: f64, to: f64, step: f64) -> Result<Vec<Value>, String> {
    const TOLERANCE: f64 = 1e-9;
    let steps = ((to - from) / step + TOLERANCE).floor();
    if !steps.is_finite() || !step.is_finite() || steps < 0.0 {
        return Err(format!("steps of {step} do not lead from {from} to {to}"));
    }
    if steps >= limits::SWEEP_RUNS as f64 {
        return Err(format!("the sweep has more than the limit of {} runs", limits::SWEEP_RUNS));
    }
    // Rounding to the decimals that were typed makes 0.1 + 2 × 0.1 the 0.3 that `--set` would give.
    let decimals = decimals(from).max(decimals(step));
    let value = |index: u32| Value::parse(&format!("{:.decimals$}", from + f64::from(index) * step));
    Ok((0..=steps as u32).map(value).map(without_negative_zero).collect())
}

fn decimals(number: f64) -> usize {
    number.to_string().split_once('.').map_or(0, |(_, fraction)| fraction.len())
}

fn without_negative_zero(value: Value) -> Value {
    if value == Value::Number(0.0) { Value::Number(0.0) } else { value }
}

#[cfg(test)]
mod tests {
    use super::Varied;

    fn values(text: &str) -> Result<String, String> {
        Ok(Varied::parse(text)?.values.iter().map(ToString::to_string).collect::<Vec<_>>().join(" "))
    }

    #[test]
    fn lists_and_ranges_give_what_was_typed() {
        let cases = [
            ("a=1,2.5, 3,", "1 2.5 3"),
            ("a=7", "7"),
            ("a=Top,Side", r#""Top" "Side""#),
            ("a=(1,0)", "(1, 0)"),
            ("a=(1,0),(0,1)", "(1, 0) (0, 1)"),
            ("a=0.1:0.4:0.1", "0.1 0.2 0.3 0.4"),
            ("a=0.3:-0.1:-0.1", "0.3 0.2 0.1 0 -0.1"),
            ("a=0:10:4", "0 4 8"),
            ("a=1e-7:3e-7:1e-7", "0.0000001 0.0000002 0.0000003"),
        ];
        for (text, expected) in cases {
            assert_eq!(values(text).as_deref(), Ok(expected), "{text}");
        }
    }

    #[test]
    fn a_range_that_leads_nowhere_is_refused() {
        for text in
            ["a", "a=", "a=1,,2", "a=1:2", "a=1:2:0", "a=1:1:0", "a=2:1:1", "a=0:1:inf", "a=0:nan:1", "a=0:1:1e-9"]
        {
            assert!(values(text).is_err(), "{text}");
        }
    }
}
