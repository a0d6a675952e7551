//! Units of measurement. Quantities are held in the coherent units of the SI, so that they can be mixed freely.

use statewalk_syntax::unit_micros;

const SI: [&str; 16] =
    ["m", "s", "A", "V", "W", "J", "N", "Pa", "Hz", "Ω", "C", "F", "mol", "rad", "bit", "one"];
const PREFIXES: [(&str, f64); 8] =
    [("G", 1e9), ("M", 1e6), ("k", 1e3), ("c", 1e-2), ("m", 1e-3), ("μ", 1e-6), ("u", 1e-6), ("n", 1e-9)];

fn unqualified(unit: &str) -> &str {
    unit.rsplit("::").next().unwrap_or(unit)
}

/// The microseconds in a unit of time. `m` is the metre, and `S` the siemens.
pub fn micros(unit: &str) -> Option<i64> {
    let unit = unqualified(unit);
    unit_micros(unit).filter(|_| unit != "m" && !unit.contains(char::is_uppercase))
}

/// What turns an amount in a unit such as `km/h` or `m*s^-2` into SI units: a multiplier and a divisor.
pub fn ratio(unit: &str) -> Option<(f64, f64)> {
    let (mut multiplier, mut divisor) = (1.0, 1.0);
    for (position, product) in unit.replace("**", "^").split('/').enumerate() {
        let factors: Vec<&str> = product.split(['*', '⋅']).collect();
        if position > 0 && factors.len() > 1 {
            return None;
        }
        for factor in factors {
            let (name, power) = factor.split_once('^').unwrap_or((factor, "1"));
            let power = power.parse::<i8>().ok()?;
            let scale =
                scale(unqualified(name))?.powi(if position == 0 { power.into() } else { -i32::from(power) });
            // Dividing by 1000 is exact where multiplying by 0.001 is not.
            if scale >= 1.0 { multiplier *= scale } else { divisor *= (1e6 / scale).round() / 1e6 }
        }
    }
    Some((multiplier, divisor))
}

fn scale(name: &str) -> Option<f64> {
    let plain = |name: &str| match name {
        "g" | "L" => Some(1e-3),
        _ => SI.contains(&name).then_some(1.0),
    };
    let prefixed =
        || PREFIXES.iter().find_map(|(prefix, scale)| Some(scale * plain(name.strip_prefix(prefix)?)?));
    micros(name).map(|micros| micros as f64 / 1e6).or(plain(name)).or_else(prefixed)
}
