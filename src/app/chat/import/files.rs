//! Which of an export's files hold conversations, and which hold their images.

use std::collections::BTreeMap;

/// The first two hold an address and a phone number. ChatGPT's other two only look like conversations.
const NOT_READ: [&str; 4] = [
    "user.json",
    "users.json",
    "shared_conversations.json",
    "message_feedback.json",
];

/// The files that were picked together, with those in their zips.
#[derive(Default)]
pub(crate) struct ExportedFiles {
    /// The index of each, by its name without its folders.
    by_name: BTreeMap<String, usize>,
}

impl ExportedFiles {
    pub fn add(&mut self, index: usize, path: &str) {
        self.by_name.insert(name_of(path).to_owned(), index);
    }

    /// Whether the file at `path` is part of an export, and not to be read.
    pub fn is_skipped(path: &str) -> bool {
        let name = name_of(path).to_lowercase();
        name.starts_with("._") || NOT_READ.contains(&&*name)
    }

    /// Whether an entry of a zip may hold conversations.
    pub fn is_worth_reading(path: &str) -> bool {
        let ending = path.rsplit('.').next().unwrap_or_default().to_lowercase();
        ["json", "jsonl"].contains(&&*ending) && !Self::is_skipped(path)
    }

    /// The index and the name of the file with this id. The user's own name for it may follow the id.
    pub(super) fn with_id(&self, id: &str) -> Option<(usize, &str)> {
        let from_id = self.by_name.range(id.to_owned()..);
        let mut alike = from_id.map_while(|(name, index)| Some((name.strip_prefix(id)?, index)));
        let (rest, index) =
            alike.find(|(rest, _)| rest.is_empty() || rest.starts_with(['-', '.']))?;
        (!id.is_empty()).then(|| (*index, rest.strip_prefix('-').unwrap_or("Image")))
    }
}

fn name_of(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}
