//! The filters that read and round numbers.

use minijinja::value::Kwargs;
use minijinja::{State, Value, filters as stock};

use super::arguments::{bind, or, string, whole};
use super::{Outcome, invalid, methods};

pub fn int(state: &mut State, args: &[Value]) -> Outcome {
    let [value, default, base] = bind(args, ["value", "default", "base"])?;
    let (value, base) = (numeric(value)?, whole(&base, 10)?.try_into().ok());
    if stock::float(state, &value, None, no_options()).is_ok_and(|it| !is_finite(it)) {
        return Ok(or(default, 0));
    }
    stock::int(state, &value, Some(or(default, 0)), base, no_options())
}

fn is_finite(number: Value) -> bool {
    f64::try_from(number).is_ok_and(f64::is_finite)
}

pub fn float(state: &mut State, args: &[Value]) -> Outcome {
    let [value, default] = bind(args, ["value", "default"])?;
    stock::float(
        state,
        &numeric(value)?,
        Some(or(default, 0.0)),
        no_options(),
    )
}

/// Python reads a number with white space around it, and with `_` between its digits.
fn numeric(value: Value) -> Outcome {
    if value.is_undefined() {
        return Err(invalid("an undefined value is not a number"));
    }
    let Some(text) = value.as_str().map(|it| it.trim_matches(methods::is_space)) else {
        return Ok(value);
    };
    let is_grouped = text.split('_').all(|group| !group.is_empty());
    Ok(if is_grouped {
        text.replace('_', "").into()
    } else {
        value
    })
}

pub fn round(state: &mut State, args: &[Value]) -> Outcome {
    let [value, precision, method] = bind(args, ["value", "precision", "method"])?;
    let method = or(method, "common");
    let method = string(&method)?;
    let precision = whole(&precision, 0)?.clamp(-400, 400) as i32;
    // Jinja2 rounds up or down by dividing, which always gives a float.
    let value = match method {
        "ceil" | "floor" if value.is_integer() => stock::float(state, &value, None, no_options())?,
        _ => value,
    };
    stock::round(value, Some(precision), Some(method), no_options())
}

fn no_options() -> Kwargs {
    std::iter::empty::<(&str, Value)>().collect()
}
