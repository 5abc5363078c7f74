//! Two samples were once made of several files. A setup that builds on those keeps them.

use crate::engine::config::Files;

/// A path and a text.
type File = (&'static str, &'static str);

macro_rules! former {
    ($name:literal) => {
        (
            concat!("Configs/Workflows/tabloom/", $name, ".json"),
            include_str!(concat!("../../../www/former-samples/", $name, ".json")),
        )
    };
}

/// Each sample, with the parts that it called.
const FORMER: [(File, &[File]); 2] = [
    (
        former!("Router"),
        &[
            former!("parts/Code"),
            former!("parts/General"),
            former!("parts/Maths"),
        ],
    ),
    (former!("Draft and review"), &[former!("parts/Revise")]),
];

pub(super) fn parts() -> impl Iterator<Item = File> {
    FORMER.iter().flat_map(|(_, parts)| *parts).copied()
}

/// Adds to `samples` the parts that the user's `own` files name. If one of those is an edited part, its
/// sample stays as it was, so that the edit stays in use.
pub(super) fn restore<'a>(
    samples: &mut Files,
    own: impl Iterator<Item = (&'a str, &'a str)> + Clone,
) {
    let is_named = |(path, _): &File| {
        let name = path.trim_start_matches("Configs/Workflows/tabloom/");
        let name = format!("{}\"", name.trim_end_matches(".json"));
        let mut configuration = own.clone().filter(|(path, _)| path.starts_with("Configs/"));
        configuration.any(|(_, text)| text.contains(&name))
    };
    let is_edited = |(part, _): &File| own.clone().any(|(path, _)| path == *part);
    for (sample, parts) in FORMER {
        let has_edits = parts.iter().any(is_edited);
        let needed = parts.iter().filter(|part| has_edits || is_named(part));
        for (path, text) in needed.chain(has_edits.then_some(&sample)) {
            samples.insert(*path, *text);
        }
    }
}
