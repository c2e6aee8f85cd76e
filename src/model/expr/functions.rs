//! The functions that expressions may call.

#[derive(Debug)]
pub struct Function {
    pub name: &'static str,
    pub arguments: usize,
    /// What it gives, in words. A suggestion says this, so that a near name cannot pass for the one that was typed.
    pub meaning: &'static str,
    pub(super) apply: fn([f64; 3]) -> f64,
}

impl PartialEq for Function {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Function {
    pub fn named(name: &str) -> Option<&'static Self> {
        FUNCTIONS.iter().find(|function| function.name == name)
    }

    const fn new(name: &'static str, arguments: usize, meaning: &'static str, apply: fn([f64; 3]) -> f64) -> Self {
        Self { name, arguments, meaning, apply }
    }
}

pub static FUNCTIONS: [Function; 19] = [
    Function::new("ceil", 1, "which rounds up", |[x, ..]| x.ceil()),
    Function::new("floor", 1, "which rounds down", |[x, ..]| x.floor()),
    Function::new("round", 1, "which rounds to the nearest whole number", |[x, ..]| x.round()),
    Function::new("abs", 1, "the absolute value", |[x, ..]| x.abs()),
    Function::new("sqrt", 1, "the square root", |[x, ..]| x.sqrt()),
    Function::new("log", 1, "the natural logarithm", |[x, ..]| x.ln()),
    Function::new("log2", 1, "the logarithm to base 2", |[x, ..]| x.log2()),
    Function::new("log10", 1, "the logarithm to base 10", |[x, ..]| x.log10()),
    Function::new("exp", 1, "e to a power", |[x, ..]| x.exp()),
    Function::new("sin", 1, "the sine of an angle in radians", |[x, ..]| x.sin()),
    Function::new("cos", 1, "the cosine of an angle in radians", |[x, ..]| x.cos()),
    Function::new("tan", 1, "the tangent of an angle in radians", |[x, ..]| x.tan()),
    Function::new("radians", 1, "which turns degrees into radians", |[x, ..]| x.to_radians()),
    Function::new("isfinite", 1, "which is false for NaN and the infinities", |[x, ..]| x.is_finite().into()),
    Function::new("min", 2, "the least of its arguments", |[a, b, _]| a.min(b)),
    Function::new("max", 2, "the greatest of its arguments", |[a, b, _]| a.max(b)),
    Function::new("pow", 2, "one number to the power of another", |[a, b, _]| a.powf(b)),
    Function::new("clamp", 3, "which keeps a number between two others", |[x, low, high]| x.max(low).min(high)),
    Function::new("if", 3, "as in `if(test, a, b)`", |[test, a, b]| if super::is_true(test) { a } else { b }),
];

/// Rounds a number as storing it in a field of that type does. Users cannot call these.
pub static TO_F32: Function = Function::new("f32", 1, "", |[x, ..]| (x as f32).into());
pub static TO_F16: Function = Function::new("f16", 1, "", |[x, ..]| half::f16::from_f64(x).to_f64());

/// `x` if it is a whole number from `low` to `high`, and otherwise NaN. Users cannot call it.
pub static WITHIN: Function =
    Function::new(
        "within",
        3,
        "",
        |[x, low, high]| {
            if x.fract() == 0.0 && (low..=high).contains(&x) { x } else { f64::NAN }
        },
    );

/// What to write for a function that other languages have, and expressions lack.
pub fn equivalent(name: &str) -> Option<&'static str> {
    Some(match &*name.to_lowercase() {
        "ln" => "log(x)",
        "log1p" => "log(1 + x)",
        "exp2" => "pow(2, x)",
        "expm1" => "exp(x) - 1",
        "cbrt" => "pow(x, 1 / 3)",
        "rsqrt" | "inversesqrt" => "1 / sqrt(x)",
        "hypot" => "sqrt(x * x + y * y)",
        "sinh" => "(exp(x) - exp(-x)) / 2",
        "cosh" => "(exp(x) + exp(-x)) / 2",
        "tanh" => "1 - 2 / (exp(2 * x) + 1)",
        "degrees" => "x * 180 / pi",
        "sign" | "signum" => "(x > 0) - (x < 0)",
        "fract" => "x - floor(x)",
        "trunc" | "int" | "u32" | "i32" => "x - x % 1",
        "mod" | "fmod" | "rem" => "a % b",
        "mix" | "lerp" => "a + (b - a) * t",
        "saturate" => "clamp(x, 0, 1)",
        "select" => "if(test, when_true, when_false)",
        "isnan" => "x != x",
        "isinf" => "x == x && !isfinite(x)",
        "not" => "!(test)",
        "len" | "length" | "size" | "arraylength" => "count(resource)",
        "pi" => "pi",
        _ => return None,
    })
}
