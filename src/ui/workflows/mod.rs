//! The Workflows screen: importing, the report on what will run, and the setup's files.

mod export;
mod file_list;
mod file_pane;
mod import;
mod report;
mod uploads;
mod workspace;

use leptos::prelude::*;

use super::route::Route;
use super::site::PublishSection;
use super::widgets::Screen;
use export::ExportButton;
use file_list::FileList;
use file_pane::FilePane;
use import::ImportSection;
use report::ReportSections;

#[component]
pub fn WorkflowsScreen() -> impl IntoView {
    let open_file = Memo::new(|_| match Route::current() {
        Route::Workflows(path) => path,
        _ => None,
    });
    move || match open_file.get() {
        Some(path) => view! { <FilePane path /> }.into_any(),
        None => view! {
            <Screen title="Workflows" actions=|| view! { <ExportButton /> }>
                <ImportSection />
                <ReportSections />
                <FileList />
                <PublishSection />
            </Screen>
        }
        .into_any(),
    }
}
