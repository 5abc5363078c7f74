//! The files that every setup starts with.

use serde_json::{Map, Value, json};
use xxhash_rust::xxh64::xxh64;

use super::{former_samples, json_file, servers};
use crate::engine::config::{FileKind, Files};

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
    "Configs/Workflows/tabloom/Long chat.json",
    "Configs/Workflows/tabloom/Recall by search.json",
    "Configs/Workflows/tabloom/Ask my documents.json",
    "Configs/Workflows/tabloom/Calculate with Python.json",
    "Configs/Workflows/tabloom/Memory settings.json",
    "Configs/Workflows/tabloom/parts/Latest notes.json",
    "Configs/Workflows/tabloom/parts/Take notes.json",
    "Configs/Workflows/tabloom/parts/Whole question.json",
    "Configs/Workflows/tabloom/parts/Write a memory.json",
    "Configs/StructuredOutputs/tabloom/Event.json",
    "Configs/StructuredOutputs/tabloom/Memory.json",
];

/// The samples that have changed since a release, as it had them: the XXH64 of their compact JSON.
const SUPERSEDED: &[u64] = &[
    0x7d7c_3c0e_ac1c_80de, // ApiTypes/Gemini
    0x588c_a576_ce86_96bf, // ApiTypes/OpenAI-Hosted
    0x2958_7c53_9630_f4c3, // Draft and review
    0x9587_8d85_0dd9_cf78, // Extract an event
    0xcb9c_683c_210e_e789, // Long chat
    0x12d1_ba5f_7a1c_962e, // Panel of views
    0xcdfd_9a8f_4a1b_756d, // Plain
    0x5b6a_1221_4bf8_2f85, // Recall by search
    0x3673_3534_3295_3d51, // Router
    0x64ad_fffc_e780_954b, // Think then answer
    0x56fa_7a2f_e6e1_fb6f, // Tutor in Jinja2
    0xc1d1_d665_6252_9db6, // parts/Code
    0xfa63_5252_cce8_7b7a, // parts/General
    0xcd88_1fa8_9232_028d, // parts/Maths
    0x0c9f_8647_5e1d_8c0b, // parts/Revise
];

const PLAIN: &str = "Configs/Workflows/tabloom/Plain.json";
const REPLY_TOKENS: &str = "replyTokens";
/// The reply limit that the samples are written for.
const WRITTEN_REPLY_TOKENS: usize = 4096;

/// A workflow that sets this keeps its own limits, whatever the model.
const FIXED_LIMITS: &str = "fixedReplyLimits";

pub fn all() -> Files {
    SAMPLES.iter().copied().collect()
}

/// Sets the workflows' variables `replyTokens` and `noteTokens` for a model. No fixed limit would
/// do: a long reply leaves a small context no room for history.
pub fn fit(files: &mut Files, reply_tokens: usize) {
    let limits = [
        (REPLY_TOKENS, reply_tokens),
        ("noteTokens", reply_tokens / 2),
    ];
    let before = files.clone();
    let paths = before.paths_under(FileKind::Workflow.root());
    for path in paths.filter(|path| json_file::read(&before, path).is_some()) {
        json_file::update(files, path, &|workflow| {
            if workflow
                .get(FIXED_LIMITS)
                .is_some_and(|fixed| fixed == true)
            {
                return;
            }
            for (name, tokens) in limits {
                if let Some(value) = workflow.get_mut(name) {
                    *value = tokens.into();
                }
            }
        });
    }
}

/// The plain workflow, with this reply limit or else one that follows the model.
pub(crate) fn plain(reply_tokens: Option<usize>) -> Map<String, Value> {
    let mut workflow = json_file::read(&all(), PLAIN).unwrap_or_default();
    match reply_tokens {
        Some(limit) => json_file::set(
            &mut workflow,
            json!({ REPLY_TOKENS: limit, FIXED_LIMITS: true }),
        ),
        None => follow_model(&mut workflow, WRITTEN_REPLY_TOKENS),
    }
    workflow
}

/// Makes a copy of a sample follow the model as the sample does, until it is edited.
pub(crate) fn follow_model(workflow: &mut Map<String, Value>, reply_tokens: usize) {
    if workflow.get(REPLY_TOKENS) == Some(&reply_tokens.into()) {
        let values = json!({ REPLY_TOKENS: WRITTEN_REPLY_TOKENS, FIXED_LIMITS: false });
        json_file::set(workflow, values);
    }
}

/// [`fit`] for the workflows that [`follow_model`] has marked.
pub(super) fn fit_copies(files: &mut Files, reply_tokens: usize) {
    let is_marked = |path: &&str| {
        files.get(path).is_some_and(|it| it.contains(FIXED_LIMITS))
            && json_file::read(files, path).is_some_and(|workflow| {
                workflow.get(FIXED_LIMITS) == Some(&false.into())
                    && workflow.get(REPLY_TOKENS) == Some(&WRITTEN_REPLY_TOKENS.into())
            })
    };
    let marked = files
        .paths_under(FileKind::Workflow.root())
        .filter(is_marked);
    let mut copies: Files = marked
        .filter_map(|path| Some((path, files.get(path)?)))
        .collect();
    fit(&mut copies, reply_tokens);
    for (path, text) in copies.iter() {
        files.insert(path, text.clone());
    }
}

/// The paths at which `files` hold a sample, as it comes or as it is fitted to their model. In a
/// setup that an earlier release exported, its samples count too.
pub(crate) fn untouched(files: &Files) -> Vec<&'static str> {
    let reply_tokens = servers::my_server(files).unwrap_or_default().reply_limit();
    let known = || SAMPLES.iter().copied().chain(former_samples::parts());
    let paths = || known().map(|(path, _)| path);
    let own = paths().filter_map(|path| Some((path, files.get(path)?)));
    let mut as_written: Files = own.collect();
    let mut refitted = as_written.clone();
    fit(&mut as_written, WRITTEN_REPLY_TOKENS);
    fit(&mut refitted, reply_tokens);
    let samples: Files = known().collect();
    let digest = |files: &Files, path: &str| {
        let json = Value::Object(json_file::read(files, path)?);
        Some(xxh64(json.to_string().as_bytes(), 0))
    };
    let is_current =
        |path: &&str| json_file::read(&as_written, path) == json_file::read(&samples, path);
    let is_superseded =
        |path: &&str| digest(&as_written, path).is_some_and(|it| SUPERSEDED.contains(&it));
    let has_usual_limits = |path: &&str| {
        [digest(&as_written, path), digest(&refitted, path)].contains(&digest(files, path))
    };

    // A few such files among current ones are the user's choice: to take out a field can give one.
    let is_old_export = paths().filter(is_superseded).count() > SUPERSEDED.len() / 2;
    let is_sample = |path: &&str| is_current(path) || (is_old_export && is_superseded(path));
    paths().filter(is_sample).filter(has_usual_limits).collect()
}

/// Keeps [`fit`] away from the workflows whose limits are not those that it gives for `reply_tokens`.
pub(crate) fn fix_own_limits(files: &mut Files, reply_tokens: usize) {
    let mut fitted = files.clone();
    fit(&mut fitted, reply_tokens);
    for (path, text) in fitted.iter() {
        if files.get(path) != Some(text) {
            json_file::update(files, path, &|workflow| {
                workflow.insert(FIXED_LIMITS.to_owned(), true.into());
            });
        }
    }
}
