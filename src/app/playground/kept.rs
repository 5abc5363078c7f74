//! A draft as it is stored. Tabs that edit one draft merge their copies, part by part.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh64::xxh64;

use super::{PlaygroundDraft, PromptField, SuiteSettings};
use crate::app::backup::Records;
use crate::app::secrets::Secrets;
use crate::app::storage::record::{Record, Upgrade, is_default};
use crate::engine::text::clipped;

/// Format 1 is a bare [`PlaygroundDraft`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct KeptDraft {
    #[serde(flatten)]
    pub(crate) draft: PlaygroundDraft,
    /// When it was last opened or changed, in milliseconds since 1970.
    #[serde(default)]
    pub(crate) used_at: i64,
    /// The variables that the last save or a sheet mapped to the user's message.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) mapped: Vec<String>,
    /// The variables that were secrets in their workflow, which may since have changed or gone.
    #[serde(default, skip_serializing_if = "is_default")]
    secret_variables: BTreeMap<String, bool>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) suite: SuiteSettings,
    /// How often each part has been changed.
    #[serde(default)]
    revisions: BTreeMap<String, u32>,
}

impl Record for KeptDraft {
    const VERSION: u32 = 2;
    const UPGRADES: &'static [Upgrade] = &[Upgrade::ADDITIONS];
}

/// A field of a draft that is merged as a whole.
struct Part {
    name: &'static str,
    differs: fn(&PlaygroundDraft, &PlaygroundDraft) -> bool,
    copy: fn(&PlaygroundDraft, &mut PlaygroundDraft),
}

macro_rules! parts {
    ($($field:ident),*) => {{
        // The pattern stops compiling when a field is left out. Each tab shows its own variant.
        const _: fn(PlaygroundDraft) = |PlaygroundDraft { shown: _, edited: _, $($field: _),* }| {};
        &[$(Part {
            name: stringify!($field),
            differs: |one, other| one.$field != other.$field,
            copy: |from, to| to.$field.clone_from(&from.$field),
        }),*]
    }};
}

const PARTS: &[Part] = parts!(
    node,
    variants,
    variables,
    messages,
    unlabelled,
    clock,
    discussion_id,
    user,
    responds,
    silent,
    model,
    prompt_template,
    comparison,
    origin
);

/// What must be stored after a merge.
#[derive(Default)]
pub(crate) struct Merged {
    /// The stored copy lacks a change of this one.
    pub is_ahead: bool,
    /// This copy as it was, if both had changed one part at the same time.
    pub overruled: Option<KeptDraft>,
}

impl KeptDraft {
    /// The key of a browser's first draft, so that two tabs that start on the sample share it.
    pub(crate) const FIRST_KEY: &str = "playground/draft";

    /// Gives a backup's first draft a key of its own, if it is not the `own` one of this browser.
    pub(crate) fn keep_both_first(backed_up: &mut Records, own: Option<&str>) {
        let draft = |text: &str| Self::decode(text).map(|kept| kept.draft);
        if let Some((theirs, own)) = backed_up.get(Self::FIRST_KEY).zip(own)
            && draft(theirs) != draft(own)
        {
            let key = format!("{}-{:x}", Self::FIRST_KEY, xxh64(theirs.as_bytes(), 0));
            backed_up.insert(key, theirs.clone());
        }
    }

    pub(crate) fn new(draft: PlaygroundDraft) -> Self {
        Self {
            draft,
            ..Self::default()
        }
    }

    /// Notes which of the variables that came from its workflow are secrets.
    pub(crate) fn marking(mut self, secrets: &Secrets) -> Self {
        if let Some(origin) = &self.draft.origin {
            let names = origin.variables.keys();
            let secret = names.filter(|name| secrets.is_variable_secret(origin.path(), name));
            self.secret_variables = secret.map(|name| (name.clone(), true)).collect();
        }
        self
    }

    /// Whether it came from the file that is renamed.
    pub(crate) fn follow_rename(&mut self, from: &str, to: &str) -> bool {
        let follows = self
            .draft
            .origin
            .as_ref()
            .is_some_and(|it| it.path() == from);
        if follows {
            let was_edited = self.draft.edited;
            self.edit(|draft| {
                draft
                    .origin
                    .iter_mut()
                    .for_each(|it| it.file = it.file.replacen(from, to, 1))
            });
            self.draft.edited = was_edited;
        }
        follows
    }

    pub(crate) fn edit<T>(&mut self, change: impl FnOnce(&mut PlaygroundDraft) -> T) -> T {
        let before = self.draft.clone();
        let result = change(&mut self.draft);
        self.count_changes_since(&before);
        result
    }

    fn count_changes_since(&mut self, before: &PlaygroundDraft) {
        self.draft.edited = true;
        for part in PARTS.iter().filter(|it| (it.differs)(before, &self.draft)) {
            let revision = self.revision(part).saturating_add(1);
            self.revisions.insert(part.name.to_owned(), revision);
        }
    }

    /// Takes each part of `stored`, unless this copy has a later one.
    pub(crate) fn merge(&mut self, stored: &Self) -> Merged {
        let clashes = |part: &Part| {
            let own = self.revision(part);
            own > 0 && own == stored.revision(part) && (part.differs)(&self.draft, &stored.draft)
        };
        let mut merged = Merged {
            overruled: PARTS.iter().any(clashes).then(|| self.clone()),
            is_ahead: false,
        };
        for part in PARTS {
            let revision = stored.revision(part);
            if self.revision(part) > revision {
                merged.is_ahead = true;
            } else {
                (part.copy)(&stored.draft, &mut self.draft);
                self.revisions.insert(part.name.to_owned(), revision);
            }
        }
        let draft = &mut self.draft;
        draft.shown = draft.shown.min(draft.variants.len().saturating_sub(1));
        draft.edited |= stored.draft.edited;
        if stored.used_at > self.used_at {
            self.used_at = stored.used_at;
            self.mapped.clone_from(&stored.mapped);
            self.suite = SuiteSettings {
                is_shown: self.suite.is_shown,
                ..stored.suite.clone()
            };
        }
        merged
    }

    /// The start of its prompt, which tells it from other drafts of one node.
    pub(crate) fn excerpt(&self) -> String {
        const WORDS: usize = 20;
        const CHARS: usize = 80;
        let texts = [PromptField::Prompt, PromptField::System].map(|it| self.draft.text(it));
        let words = texts.into_iter().flat_map(str::split_whitespace);
        clipped(&words.take(WORDS).collect::<Vec<_>>().join(" "), CHARS)
    }

    fn revision(&self, part: &Part) -> u32 {
        self.revisions.get(part.name).copied().unwrap_or_default()
    }
}
