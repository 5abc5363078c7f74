//! A workflow as a picture, with the chosen step's form beside it and a box to try it in.

mod back_button;
mod branches;
mod dragging;
mod flow;
mod kinds;
mod panel;
mod step_card;
mod step_form;
mod try_box;

use std::collections::HashMap;

use leptos::prelude::*;

use super::open_file::OpenFile;
use super::problems;
use crate::app::editor::picture::{self, Card, Direction, Journey, Light, StepEdit};
use crate::engine::Severity;
use crate::engine::nodes::{Abilities, ListId, NodeId, Purpose};
use crate::ui::widgets::{Icon, focus};
use dragging::Drag;
use kinds::Picking;
use try_box::TryRun;

/// What the parts of the picture share.
#[derive(Clone, Copy)]
struct Builder {
    file: OpenFile,
    picking: RwSignal<Option<Picking>>,
    drag: Drag,
    journey: StoredValue<Option<Journey>>,
    run: TryRun,
    lights: Memo<HashMap<NodeId, Light>>,
    /// The worst problem of each step that has one.
    troubles: Memo<HashMap<NodeId, Severity>>,
    /// The steps that the open one uses.
    feeding: Memo<Vec<NodeId>>,
    /// For screen readers.
    announcement: RwSignal<String>,
}

pub(super) fn draw(file: OpenFile) -> AnyView {
    let run = TryRun::new(file);
    let builder = Builder {
        file,
        picking: RwSignal::new(None),
        drag: Drag::default(),
        journey: StoredValue::new(None),
        run,
        lights: Memo::new(move |_| picture::lights(&run.log.read(), &file.path())),
        troubles: Memo::new(move |_| file.troubles()),
        feeding: Memo::new(move |_| {
            let open = file.open_node.get().unwrap_or_default();
            let card = file.picture.read().card(&open).cloned();
            card.map(|it| it.links.fed_by).unwrap_or_default()
        }),
        announcement: RwSignal::default(),
    };
    back_button::closes_panel(builder);
    view! {
        <div class="builder" class:panel-shown=file.is_panel_shown>
            <div class="builder-main">
                <section class="builder-canvas" aria-label="Picture" class:dragging=move || builder.drag.is_on()>
                    {flow::draw(builder)}
                </section>
                {try_box::draw(builder)}
            </div>
            <div class="builder-side">
                {panel::draw(builder)}
                <div class="builder-problems">{problems::draw(file)}</div>
            </div>
            <p class="visually-hidden" aria-live="polite">{builder.announcement}</p>
            {move || builder.picking.get().map(|it| untrack(|| kinds::dialog(builder, it)))}
        </div>
    }
    .into_any()
}

impl Builder {
    /// Reactive.
    fn card(self, id: &NodeId) -> Card {
        self.file
            .picture
            .read()
            .card(id)
            .cloned()
            .unwrap_or_default()
    }

    /// Moves a step into a gap, and opens it there.
    fn move_step(self, from: NodeId, to: NodeId) {
        let text = self.file.text.get_untracked();
        let journey = Journey::after(self.journey.get_value(), text, from, to);
        self.file.rearrange(journey.clone().map(|it| it.text));
        let Ok(journey) = journey else {
            return;
        };
        let landing = journey.place.clone();
        self.journey.set_value(Some(journey));
        let picture = self.file.picture.read_untracked();
        let way = picture.way_to(&landing.list).join(", ");
        let within = if way.is_empty() { "the workflow" } else { &way };
        let (title, number) = (picture.title(&landing), landing.number);
        self.announcement
            .set(format!("{title} is now step {number} of {within}."));
        self.file.open_node.set(Some(landing));
    }

    /// The keyboard's equal of dragging.
    fn shift(self, id: &NodeId, direction: Direction) {
        let gap = self.file.picture.read_untracked().gap_beside(id, direction);
        if let Some(gap) = gap {
            self.move_step(id.clone(), gap);
        }
    }

    /// Opens its neighbour, or what held it.
    fn remove(self, id: &NodeId) {
        let notice = format!("Removed {}.", self.file.picture.read_untracked().title(id));
        self.file
            .remove_from_steps(&StepEdit::Remove(id.clone()), notice);
        let left = self.file.picture.read_untracked().cards(&id.list).len();
        let neighbour = (left > 0).then(|| id.list.node(id.number.min(left)));
        let holder = id.list.holder().map(|(holder, _)| holder);
        self.file.open_node.set(neighbour.or(holder));
        self.close_panel();
    }

    /// Goes back to the picture. On a narrow screen the panel has covered it.
    fn close_panel(self) {
        self.file.is_panel_shown.set(false);
        self.focus_open_card();
    }

    fn focus_open_card(self) {
        let selector = match self.file.open_node.get_untracked() {
            Some(id) => format!("#{}", element_id(&id)),
            None => ".flow-start".to_owned(),
        };
        request_animation_frame(move || focus(&selector));
    }
}

fn element_id(NodeId { list, number }: &NodeId) -> String {
    format!("step{}-{number}", ListId::pointer(list).replace('/', "-"))
}

fn icon_of(type_name: &str, purpose: Option<Purpose>) -> Icon {
    match (Abilities::of(type_name), purpose) {
        (it, _) if it.contains(Abilities::BRANCHES) => Icon::Workflow,
        (it, _) if it.contains(Abilities::REPEATS) => Icon::Refresh,
        (_, Some(Purpose::Models)) => Icon::Chat,
        (_, Some(Purpose::Flow)) => Icon::Steps,
        (_, Some(Purpose::Text)) => Icon::Edit,
        (_, Some(Purpose::Documents)) => Icon::File,
        (_, Some(Purpose::Memory)) => Icon::Bulb,
        (_, Some(Purpose::Tools)) => Icon::Code,
        (_, Some(Purpose::Web)) => Icon::Link,
        (_, None) => Icon::Warning,
    }
}
