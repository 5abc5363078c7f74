//! Which of an export's files hold conversations, and which hold their images.

use std::collections::BTreeMap;

/// They hold an address and a phone number.
const PRIVATE: [&str; 2] = ["user.json", "users.json"];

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

    /// The indices of the paths of one zip that may hold conversations.
    pub fn worth_reading(paths: &[String]) -> Vec<usize> {
        let names = paths.iter().map(|path| name_of(path).to_lowercase());
        let is_json = |name: &String| name.ends_with(".json") || name.ends_with(".jsonl");
        let is_wanted = |name: &String| !name.starts_with('.') && !PRIVATE.contains(&&**name);
        let mut all = Vec::from_iter(
            names
                .enumerate()
                .filter(|(_, it)| is_json(it) && is_wanted(it)),
        );
        // Beside these, ChatGPT lists shared links and ratings, which look like conversations.
        let is_main = |(_, name): &(usize, String)| name.starts_with("conversations");
        if all.iter().any(is_main) {
            all.retain(is_main);
        }
        all.into_iter().map(|(index, _)| index).collect()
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
