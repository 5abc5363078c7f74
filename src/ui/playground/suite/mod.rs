//! The playground's comparison: the draft's sheet, and the table of its results.

mod boards;
mod checks;
mod detail;
mod import;
mod job;
mod open_sheet;
mod options;
mod pager;
mod rows;
mod scoreboard;
mod table;
mod toolbar;

use leptos::prelude::*;

use super::Playground;
use super::controls::brought_into_view;
use crate::app::suite::Filter;
use crate::ui::widgets::{Icon, IconButton};
use boards::Boards;
use open_sheet::OpenSheet;

/// The settings, which go beside the draft, and the results, which go below both.
pub(super) fn comparison(playground: Playground) -> AnyView {
    let sheet = OpenSheet::follow(playground);
    let boards = Boards::follow(sheet);
    let importer = import::Importer::new(sheet);
    let filter = RwSignal::new(Filter::default());
    let has_results = Memo::new(move |_| boards.read(|_| ()).is_some());
    let results = move || {
        has_results.get().then(|| {
            untrack(|| {
                [
                    scoreboard::draw(boards, filter),
                    table::draw(boards, filter),
                ]
            })
        })
    };
    view! {
        <div class="playground-side">
            <section class="playground-preview" class:hovering=importer.hovering aria-label="Comparison" node_ref=brought_into_view()>
                <div class="row">
                    <h2 class="grow">"Comparison"</h2>
                    {options::scope(playground)}
                    <IconButton icon=Icon::Close label="Close the comparison" on_click=move || playground.compare(false) />
                </div>
                {toolbar::unused_rows(boards)}
                <div>
                    {rows::fold(sheet, importer)}
                    {checks::fold(sheet)}
                    {options::folds(playground)}
                </div>
                {importer.dialogs()}
            </section>
        </div>
        <section class="suite-results stack" aria-label="Results">
            {toolbar::draw(boards)}
            {results}
        </section>
    }
    .into_any()
}
