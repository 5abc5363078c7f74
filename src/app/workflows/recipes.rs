//! What a new workflow can start from.

use crate::app::editor::{Folder, starter};
use crate::app::setup::HOME_USER;
use crate::engine::Result;
use crate::engine::analysis::Synopsis;
use crate::engine::config::{FileKind, Files, parse_json};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Recipe {
    Blank,
    Steps,
    Branches,
    Rounds,
    Documents,
}

impl Recipe {
    pub const ALL: [Self; 5] = [
        Self::Blank,
        Self::Steps,
        Self::Branches,
        Self::Rounds,
        Self::Documents,
    ];

    pub fn title(self) -> &'static str {
        match self {
            Self::Blank => "Blank",
            Self::Steps => "Steps in a row",
            Self::Branches => "Sort and branch",
            Self::Rounds => "Revise until good",
            Self::Documents => "Answer from documents",
        }
    }

    pub fn about(self) -> String {
        match self {
            Self::Blank => "One step that asks your model. Add the rest yourself.".to_owned(),
            _ => Synopsis::of(&parse_json(self.text()).unwrap_or_default()).description,
        }
    }

    /// A free name, for a workflow that is given none.
    pub fn spare_name(self, files: &Files) -> String {
        let name = match self {
            Self::Blank => "Untitled",
            _ => self.title(),
        };
        let numbered = (2..).map(|number| format!("{name} {number}"));
        let mut names = [name.to_owned()].into_iter().chain(numbered);
        let is_free = |name: &String| files.get(&home_path(name)).is_none();
        names.find(is_free).unwrap_or_default()
    }

    /// The path and the text of the new file.
    pub fn file(self, name: &str, files: &Files) -> Result<(String, &'static str)> {
        let name = match name.trim() {
            "" => &self.spare_name(files),
            name => name,
        };
        let path = Folder::of(&home_path("*")).path_for(name, files)?;
        Ok((path, self.text()))
    }

    fn text(self) -> &'static str {
        match self {
            Self::Blank => starter(&home_path("*")),
            Self::Steps => include_str!("recipes/steps.json"),
            Self::Branches => include_str!("recipes/branches.json"),
            Self::Rounds => include_str!("recipes/rounds.json"),
            Self::Documents => include_str!("recipes/documents.json"),
        }
    }
}

fn home_path(name: &str) -> String {
    FileKind::Workflow.path(&[HOME_USER, name])
}

#[cfg(test)]
mod tests {

    #[test]
    fn a_new_workflow_gets_a_free_path() {
        let files: super::Files = ["Untitled", "Untitled 2", "Mine"]
            .map(|it| (super::home_path(it), "[]"))
            .into_iter()
            .collect();
        let cases = [
            (super::Recipe::Blank, "", Some("Untitled 3")),
            (super::Recipe::Rounds, "  ", Some("Revise until good")),
            (super::Recipe::Steps, " Café ", Some("Café")),
            (super::Recipe::Blank, "Mine", None),
            (super::Recipe::Blank, "../Mine", None),
        ];
        for (recipe, typed, name) in cases {
            let path = recipe.file(typed, &files).ok().map(|(path, _)| path);
            assert_eq!(path, name.map(super::home_path), "{typed:?}");
        }
    }
}
