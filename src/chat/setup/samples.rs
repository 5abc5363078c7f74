//! The files that every setup starts with.

use super::json_file;
use crate::engine::config::Files;

macro_rules! samples {
    ($($path:literal,)*) => {
        &[$(($path, include_str!(concat!("../../../www/samples/", $path))),)*]
    };
}

/// Workflows are offered in this order.
pub const SAMPLES: &[(&str, &str)] = samples![
    "Configs/Users/tabloom.json",
    "Configs/ApiTypes/Gemini.json",
    "Configs/ApiTypes/OpenAI-Extended.json",
    "Configs/ApiTypes/OpenAI-Hosted.json",
    "Configs/Workflows/tabloom/Plain.json",
    "Configs/Workflows/tabloom/Think then answer.json",
    "Configs/Workflows/tabloom/Panel of views.json",
    "Configs/Workflows/tabloom/Tutor in Jinja2.json",
    "Configs/Workflows/tabloom/Router.json",
    "Configs/Workflows/tabloom/Draft and review.json",
    "Configs/Workflows/tabloom/Extract an event.json",
    "Configs/Workflows/tabloom/parts/Code.json",
    "Configs/Workflows/tabloom/parts/General.json",
    "Configs/Workflows/tabloom/parts/Maths.json",
    "Configs/Workflows/tabloom/parts/Revise.json",
    "Configs/StructuredOutputs/tabloom/Event.json",
];

/// The samples, with their variables `replyTokens` and `noteTokens` set for a model. No fixed limit
/// would do: a long reply leaves a small context no room for history.
pub fn fitted(reply_tokens: usize) -> Files {
    let limits = [
        ("replyTokens", reply_tokens),
        ("noteTokens", reply_tokens / 2),
    ];
    let mut files: Files = SAMPLES.iter().copied().collect();
    for (path, _) in SAMPLES {
        json_file::update(&mut files, path, &|sample| {
            for (name, tokens) in limits {
                if let Some(value) = sample.get_mut(name) {
                    *value = tokens.into();
                }
            }
        });
    }
    files
}
