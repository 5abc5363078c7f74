//! Reads a backup, and explains why a file is not one.

use super::Backup;
use crate::app::storage::file_kind::seems_to_be;
use crate::app::storage::record::{Record, Unreadable};

const REMEDY: &str = "Pick a .json file as Tabloom saved it, or the export of another chat app. Workflows are imported under Workflows.";

/// Enough for the envelope and the first key of its data.
const OPENING_CHARS: usize = 64;

impl Backup {
    /// The error is a sentence for the user.
    pub fn read(name: &str, bytes: &[u8]) -> Result<Self, String> {
        Self::check_start(name, bytes)?;
        let text = str::from_utf8(bytes).map_err(|_| not_utf8(name))?;
        Self::decode(text.trim_start_matches('\u{feff}')).map_err(|why| unreadable(name, why))
    }

    /// Whether it starts as one of Tabloom's records does, of any version.
    pub(crate) fn is_meant(head: &[u8]) -> bool {
        split_version(&opening(head)).is_some_and(|(_, rest)| rest.starts_with(r#","data":"#))
    }

    /// Rejects a file early if its first bytes show that it is not a backup that this version can read.
    pub(crate) fn check_start(name: &str, head: &[u8]) -> Result<(), String> {
        let opening = opening(head);
        let (version, rest) = split_version(&opening).unzip();
        let data = rest.and_then(|rest| rest.strip_prefix(r#","data":"#));
        // A program that sorts keys puts the version last.
        let data = data.or_else(|| opening.strip_prefix(r#"{"data":"#));
        let parts = [r#"{"library":"#, r#"{"tables":"#, r#"{"preferences":"#];
        match version {
            Some(newer) if newer > Self::VERSION && (data.is_some() || rest == Some("}")) => {
                Err(unreadable(name, Unreadable::Newer(newer)))
            }
            _ if data.is_some_and(|data| parts.iter().any(|it| data.starts_with(it))) => Ok(()),
            _ => Err(something_else(name, head)),
        }
    }
}

/// The first characters, without white space or a byte order mark.
fn opening(head: &[u8]) -> String {
    let bytes = head.strip_prefix("\u{feff}".as_bytes()).unwrap_or(head);
    let solid = bytes.iter().filter(|byte| !byte.is_ascii_whitespace());
    solid.take(OPENING_CHARS).copied().map(char::from).collect()
}

fn split_version(opening: &str) -> Option<(u32, &str)> {
    let rest = opening.strip_prefix(r#"{"version":"#)?;
    let (version, rest) = rest.split_at(rest.find([',', '}'])?);
    Some((version.parse().ok()?, rest))
}

fn something_else(name: &str, head: &[u8]) -> String {
    let is_utf16 = head.starts_with(b"\xff\xfe") || head.starts_with(b"\xfe\xff");
    match seems_to_be(head) {
        _ if is_utf16 => not_utf8(name),
        _ if name.to_lowercase().starts_with("manifest") => format!(
            "{name} holds no chats. If it is from Claude, download the zips that it links to, and pick those."
        ),
        Some(kind) => format!("{name} cannot be restored: it seems to be {kind}. {REMEDY}"),
        None => format!("{name} is not a whole Tabloom backup or chat. {REMEDY}"),
    }
}

fn not_utf8(name: &str) -> String {
    format!("{name} is not UTF-8 text. Pick the file as it was downloaded.")
}

fn unreadable(name: &str, why: Unreadable) -> String {
    match why {
        Unreadable::Newer(_) => format!("{name} cannot be restored: {why}."),
        Unreadable::Damaged(cause) => {
            format!("{name} is not a whole Tabloom backup or chat ({cause}). {REMEDY}")
        }
    }
}
