//! What a file seems to be, by its first bytes, for an error that names the true cause.

use crate::engine::nodes::keys;
use infer::MatcherType;
use memchr::memmem;

/// How much of a file's start is looked at.
pub(crate) const HEAD_BYTES: usize = 64 * 1024;

/// Any shorter start matches some signature by chance.
const SHORTEST_SIGNATURE: usize = 8;

const CHATGPT: &str = "an export from ChatGPT";
const LLAMA_CPP: &str = "an export from llama.cpp's web page";
const SILLY_TAVERN: &str = "a chat from SillyTavern";
const OPEN_WEBUI: &str = "an export from Open WebUI";

/// A JSON file is of the first kind whose keys it has.
type JsonKinds = [(&'static [&'static str], &'static str)];

const OWN_KINDS: &JsonKinds = &[(&["library", "chats"], "a Tabloom backup or chat")];
const EXPORT_KINDS: &JsonKinds = &[
    (&["chat_messages"], "an export from Claude"),
    (&["mapping", "title"], CHATGPT),
    (&["mapping", "parent"], CHATGPT),
    (&["current_node"], CHATGPT),
    (&["create_time", "title"], CHATGPT),
    (&["currNode"], LLAMA_CPP),
    (&["convId"], LLAMA_CPP),
    (&["lastModified", "messages"], LLAMA_CPP),
    (&["lastModified", "harness"], LLAMA_CPP),
    (&["chat_metadata"], SILLY_TAVERN),
    (&["is_user", "mes"], SILLY_TAVERN),
    (&["childrenIds"], OPEN_WEBUI),
    (&["history", "currentId"], OPEN_WEBUI),
    (&["history", "parentId"], OPEN_WEBUI),
    (&["title", "models", "messages"], OPEN_WEBUI),
];
const WORKFLOW_KINDS: &JsonKinds = &[
    (&[keys::ENDPOINT], "a workflow"),
    (&["nodes"], "a workflow"),
];

/// Files in the zip that ChatGPT or Claude exports.
const EXPORTED_NAMES: [&str; 3] = ["conversations.json", "conversations-0", "chat.html"];

/// Words that follow "seems to be", such as `a PNG image` or `an export from ChatGPT`.
pub(crate) fn seems_to_be(bytes: &[u8]) -> Option<String> {
    binary_kind(bytes).or_else(|| text_kind(head(bytes)).map(str::to_owned))
}

/// As [`seems_to_be`], but `None` for any text.
pub(crate) fn binary_kind(bytes: &[u8]) -> Option<String> {
    let head = head(bytes);
    // Text can start as a signature does: "BMI" as a bitmap, "ID3" as an MP3.
    let is_control = |byte: &u8| *byte < b' ' && !b"\t\n\x0b\x0c\r\x1b".contains(byte);
    let is_binary = head.iter().any(is_control) || head.starts_with(b"%PDF-");
    if !is_binary || head.len() < SHORTEST_SIGNATURE {
        return None;
    }
    let kind = infer::get(head)?;
    let is_in_zip = |name: &&str| memmem::find(head, name.as_bytes()).is_some();
    let noun = match (kind.matcher_type(), kind.extension()) {
        (_, "zip") if EXPORTED_NAMES.iter().any(is_in_zip) => {
            return Some("a ZIP archive of chats from ChatGPT or Claude".to_owned());
        }
        (MatcherType::Text, _) => return None,
        (MatcherType::Doc | MatcherType::Book, _) | (_, "pdf") => "document",
        (_, "zip" | "tar" | "rar" | "7z" | "gz") => "archive",
        (MatcherType::Image, _) => "image",
        (MatcherType::Audio, _) => "recording",
        (MatcherType::Video, _) => "video",
        (MatcherType::Font, _) => "font",
        _ => "file",
    };
    let format = kind.extension().to_uppercase();
    // Picks "a" or "an". Most extensions are pronounced letter by letter.
    let takes_an = format.starts_with(['A', 'E', 'I', 'M', 'O', 'X']);
    Some(format!(
        "{} {format} {noun}",
        if takes_an { "an" } else { "a" }
    ))
}

/// Whether this is JSON in which another app has exported chats.
pub(crate) fn is_exported_chats(bytes: &[u8]) -> bool {
    json_kind(head(bytes), &[EXPORT_KINDS]).is_some()
}

pub(crate) fn is_zip(bytes: &[u8]) -> bool {
    infer::archive::is_zip(bytes)
}

fn text_kind(head: &[u8]) -> Option<&'static str> {
    let is_html = || infer::text::is_html(text_of(head).as_bytes());
    json_kind(head, &[OWN_KINDS, EXPORT_KINDS, WORKFLOW_KINDS])
        .or_else(|| is_html().then_some("a web page"))
}

fn json_kind(head: &[u8], kinds: &[&JsonKinds]) -> Option<&'static str> {
    let text = Some(text_of(head)).filter(|it| it.starts_with(['{', '[']))?;
    let has_key = |key: &&str| text.contains(&format!("\"{key}\":"));
    let found = kinds
        .iter()
        .copied()
        .flatten()
        .find(|(keys, _)| keys.iter().all(has_key));
    found.map(|(_, kind)| *kind)
}

fn text_of(head: &[u8]) -> String {
    let text = String::from_utf8_lossy(head);
    text.trim_start_matches('\u{feff}').trim_start().to_owned()
}

fn head(bytes: &[u8]) -> &[u8] {
    bytes.get(..HEAD_BYTES).unwrap_or(bytes)
}
