//! The setup's files, by kind.

use leptos::prelude::*;
use web_sys::{Event, HtmlDetailsElement};

use super::workspace::UploadButton;
use crate::engine::config::FileKind;
use crate::ui::editor::remove_file;
use crate::ui::route::PageRoute;
use crate::ui::setup::Setup;
use crate::ui::widgets::{Icon, IconButton, download, wrapping_name};

const CONFIGS: &str = "Configs/";

#[derive(Clone, Copy, PartialEq)]
enum FileGroup {
    Kind(FileKind),
    OtherConfiguration,
    Workspace,
}

impl FileGroup {
    fn of(path: &str) -> Self {
        match FileKind::of(path) {
            Some(kind) => Self::Kind(kind),
            None if path.starts_with(CONFIGS) => Self::OtherConfiguration,
            None => Self::Workspace,
        }
    }

    fn folder(self) -> &'static str {
        match self {
            Self::Kind(kind) => kind.root(),
            Self::OtherConfiguration => CONFIGS,
            Self::Workspace => "",
        }
    }

    fn title(self) -> &'static str {
        match self {
            Self::Kind(kind) => kind
                .root()
                .trim_start_matches(CONFIGS)
                .trim_end_matches('/'),
            Self::OtherConfiguration => "Other configuration",
            Self::Workspace => "Workspace",
        }
    }
}

#[component]
pub fn FileList() -> impl IntoView {
    let groups = FileKind::ALL
        .map(FileGroup::Kind)
        .into_iter()
        .chain([FileGroup::OtherConfiguration, FileGroup::Workspace]);
    let setup = Setup::get();
    let removed = Memo::new(move |_| {
        let mut paths = setup.resettable();
        paths.retain(|path| setup.files().get(path).is_none());
        paths
    });
    let restore = move |_| removed.get().iter().for_each(|path| setup.reset(path));
    view! {
        <div>{groups.map(draw_group).collect_view()}</div>
        <div hidden=move || removed.read().is_empty()>
            <button on:click=restore>"Restore removed samples"</button>
        </div>
    }
    .into_any()
}

/// Its rows are drawn only while it is open, since an imported folder can hold thousands.
fn draw_group(group: FileGroup) -> AnyView {
    let paths = Memo::new(move |_| {
        let files = Setup::get().files();
        let paths = files
            .paths_under(group.folder())
            .filter(|path| FileGroup::of(path) == group);
        paths.map(str::to_owned).collect::<Vec<_>>()
    });
    let open = RwSignal::new(false);
    let follow =
        move |event: Event| _ = open.try_set(event_target::<HtmlDetailsElement>(&event).open());
    let is_workspace = group == FileGroup::Workspace;
    view! {
        <details class="file-group" hidden=move || !is_workspace && paths.read().is_empty() on:toggle=follow>
            <summary>{group.title()} " " <span class="hint">{move || paths.read().len()}</span></summary>
            <Show when=move || open.get()>
                <ul class="item-list">
                    <For each=move || paths.get() key=String::clone children=move |path| file_row(path, group) />
                </ul>
                {is_workspace.then(|| view! { <UploadButton /> })}
            </Show>
        </details>
    }
    .into_any()
}

fn file_row(path: String, group: FileGroup) -> AnyView {
    let name = path
        .strip_prefix(group.folder())
        .unwrap_or(&path)
        .to_owned();
    let (href, path) = (
        PageRoute::Workflows(Some(path.clone())).href(),
        StoredValue::new(path),
    );
    // Configuration leaves through the export, which takes the keys out.
    let download_button = (group == FileGroup::Workspace).then(|| {
        let label = format!("Download {name}");
        view! { <IconButton icon=Icon::Download label on_click=move || save(&path.get_value()) /> }
    });
    view! {
        <li>
            <a class="grow" href=href>{wrapping_name(&name)}</a>
            {download_button}
            <IconButton icon=Icon::Trash label=format!("Remove {name}") on_click=move || remove_file(path.get_value()) />
        </li>
    }
    .into_any()
}

fn save(path: &str) {
    let (files, name) = (
        Setup::get().files(),
        path.rsplit('/').next().unwrap_or(path),
    );
    download(
        name,
        "application/octet-stream",
        files.get(path).unwrap_or_default().as_bytes(),
    );
}
