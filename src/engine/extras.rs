//! Loads the engine's part that a plain reply does without. See [`parts`](super::parts).

use super::parts::{NotLoaded, forget_missing_parsers, is_parser_missing};
use super::{nodes, template};

pub(crate) async fn load() -> Result<(), NotLoaded> {
    nodes::readable_types().await?;
    template::jinja_compiler().await?;
    forget_missing_parsers();
    Ok(())
}

/// Calls `parse`, and if that needed the extras, loads them and calls it again.
pub(crate) async fn load_for<T>(parse: impl Fn() -> T) -> Result<T, NotLoaded> {
    forget_missing_parsers();
    let parsed = parse();
    if !is_parser_missing() {
        return Ok(parsed);
    }
    load().await?;
    Ok(parse())
}
