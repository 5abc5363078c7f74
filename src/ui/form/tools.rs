//! The control for a node's tools: a small form for each, and a menu of those that the setup has.

use leptos::prelude::*;
use serde_json::{Value, json};

use super::slot::Slot;
use super::{any_value, entries, nested};
use crate::app::editor::value;
use crate::app::form::FormField;
use crate::app::tools::Offer;
use crate::engine::tools::ToolKind;
use crate::ui::setup::Setup;
use crate::ui::widgets::{Icon, MenuItem, Popover};

pub(super) fn draw(slot: Slot) -> AnyView {
    let count = Memo::new(move |_| value::items(&slot.value.read()).len());
    let row = move |index| {
        let entry = entries::item_slot(slot, index);
        let kind = Memo::new(move |_| ToolKind::of(&entry.value.read()));
        let control = move || match kind.get() {
            Some(kind) => untrack(|| nested(entry, FormField::of_tool(kind))),
            None => untrack(|| any_value::draw(entry, false)),
        };
        view! { <div class="form-tool">{control} {entries::remove_button(entry)}</div> }
    };
    let item = move |icon: Icon, label: String, entry: Value| {
        view! { <MenuItem icon label on_click=move || entries::push(slot, entry.clone()) /> }
    };
    let offered = move |offer: Offer| {
        let icon = match offer {
            Offer::Python => Icon::Code,
            Offer::Documents(_) => Icon::Search,
            Offer::Mcp(_) => Icon::Server,
        };
        item(icon, offer.words().0, offer.entry())
    };
    let label = Signal::stored("Add a tool".to_owned());
    view! {
        <div class="form-entries">
            <div class="form-entry-list"><For each=move || 0..count.get() key=|index| *index children=row /></div>
            <div class="row form-add-tool">
                <Popover icon=Icon::Plus label text=label>
                    <div class="menu">
                        {Offer::all(&Setup::get().files()).into_iter().map(offered).collect_view()}
                        {item(Icon::Workflow, "Another workflow".to_owned(), json!({ ToolKind::Workflow.key(): "" }))}
                        <p class="hint">"MCP servers are added in Settings."</p>
                    </div>
                </Popover>
            </div>
        </div>
    }
    .into_any()
}
