//! The Workflows screen: a card for each workflow, and below them what they need and the setup's files.

mod cards;
mod export;
mod file_list;
mod import;
mod new;
mod report;
mod workspace;

use leptos::prelude::*;

use super::editor::{Editor, NewFileButton};
use super::publish::Publisher;
use super::route::PageRoute;
use super::secrets::LeftOut;
use super::setup::Setup;
use super::widgets::{Screen, Section};
use crate::app::publish::SETUP_ZIP;
use crate::app::workflows::report::Report;
use export::ExportButton;
use file_list::FileList;
use import::Importer;
use new::NewButton;

#[component]
pub fn WorkflowsScreen() -> impl IntoView {
    let open_file = Memo::new(|_| match PageRoute::current() {
        PageRoute::Workflows(path) => path,
        _ => None,
    });
    let left_out = LeftOut::new(SETUP_ZIP);
    move || match open_file.get() {
        Some(path) => view! { <Editor path /> }.into_any(),
        None => untrack(|| overview(left_out)),
    }
}

fn overview(left_out: LeftOut) -> AnyView {
    let report = Memo::new(|_| Report::of(&Setup::get().engine()));
    let (importer, publisher) = (Importer::default(), Publisher::new());
    let actions = move || {
        view! { <div class="workflow-actions">{importer.files_button()} {publisher.button()} <NewButton /></div> }
    };
    view! {
        <Screen title="Workflows" actions>
            <div class="workflow-notices stack">
                {importer.notices()}
                {publisher.view()}
                {report::model_notice(report)}
            </div>
            {cards::draw(report, report::user_select())}
            {importer.drop_zone()}
            {report::sections(report)}
            <Section title="Files" about="The whole setup. The workspace holds what nodes read, such as personas.">
                <FileList />
                <div class="row"><NewFileButton /> <ExportButton left_out /></div>
                {left_out.view()}
            </Section>
        </Screen>
    }
    .into_any()
}
