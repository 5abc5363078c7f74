//! The fields of the open step.

use leptos::prelude::*;

use super::{Builder, Picking, branches};
use crate::app::editor::picture::{Card, StepEdit};
use crate::app::form::{FormField, removal_notice};
use crate::app::setup::json_file::Object;
use crate::engine::Problem;
use crate::engine::nodes::{NodeId, NodeType, Slot, keys};
use crate::ui::editor::open_file::OpenFile;
use crate::ui::form::{FieldEdit, ObjectForm, problem_line};
use crate::ui::widgets::Notice;

/// The fields that end a loop. They see the outputs of the steps in it.
const ENDING: [&str; 3] = [keys::UNTIL, keys::IS, keys::MAX_ROUNDS];

/// It is drawn anew for a step of another type.
pub(super) fn draw(builder: Builder, id: NodeId, card: Memo<Card>) -> AnyView {
    let (file, id, now) = (builder.file, StoredValue::new(id), card.get_untracked());
    let node = Memo::new(move |_| file.read_step(&id.read_value()));
    let problems = Memo::new(move |_| file.problems_of(Some(&id.read_value())));
    let fields = NodeType::named(now.type_name)
        .map(FormField::of_node)
        .unwrap_or_default();
    let without: &[&str] = match (now.has_branches(), now.is_loop()) {
        (true, _) => &[keys::TYPE, keys::BRANCHES, keys::OTHERWISE],
        (_, true) => &[
            keys::TYPE,
            keys::NODES,
            keys::UNTIL,
            keys::IS,
            keys::MAX_ROUNDS,
        ],
        _ => &[keys::TYPE],
    };
    let outside_fields = move || {
        let is_shown_below = |key: &str| !without.contains(&key) || ENDING.contains(&key);
        let is_outside = |it: &&Problem| {
            !it.error
                .place()
                .field
                .as_deref()
                .is_some_and(is_shown_below)
        };
        problems
            .read()
            .iter()
            .filter(is_outside)
            .map(problem_line)
            .collect_view()
    };
    let part = StepPart {
        file,
        id,
        node,
        problems,
    };
    let ending = now.is_loop().then(|| {
        let mut fields = fields.clone();
        fields.retain(|it| ENDING.contains(&it.field.key));
        let after_last = move || {
            let list = id.read_value().inner(Slot::Round);
            list.node(file.picture.read().cards(&list).len() + 1)
        };
        // Its type and its syntax decide how the fields are shown.
        let is_needed = |key: &str| ENDING.contains(&key) || key == keys::JINJA2;
        part.form(
            fields,
            &[keys::JINJA2],
            is_needed,
            Signal::derive(after_last),
        )
    });
    view! {
        {now.has_branches().then(|| branches::draw(builder, id.get_value(), card))}
        {outside_fields}
        {ending}
        {part.form(fields, without, |_| true, Signal::stored(id.get_value()))}
        <div class="step-blind" hidden=move || !card.read().links.is_blind>
            <Notice>"This step sees neither the chat nor another step. Type { in its prompt to put one in."</Notice>
        </div>
        {kind_row(builder, id, now.kind)}
    }
    .into_any()
}

#[derive(Clone, Copy)]
struct StepPart {
    file: OpenFile,
    id: StoredValue<NodeId>,
    node: Memo<Object>,
    problems: Memo<Vec<Problem>>,
}

impl StepPart {
    /// The form of the keys that it `keeps`, whose templates see what a step at `place` does.
    fn form(
        self,
        fields: Vec<FormField>,
        without: &'static [&'static str],
        keeps: fn(&str) -> bool,
        place: Signal<NodeId>,
    ) -> AnyView {
        let Self {
            file,
            id,
            node,
            problems,
        } = self;
        let fields = Signal::stored(fields);
        let object = Memo::new(move |_| {
            let mut object = node.get();
            object.retain(|key, _| keeps(key));
            object
        });
        let on_change = Callback::new(move |(key, value): FieldEdit| {
            let old = node.read_untracked().get(&key).cloned().unwrap_or_default();
            let notice = removal_notice(&fields.read_untracked(), &key, &old, value.as_ref());
            let edit = StepEdit::Set(id.get_value(), key, value);
            match notice {
                Some(notice) => file.remove_from_steps(&edit, notice),
                None => file.edit_step(&edit),
            }
        });
        let suggestions = Signal::derive(move || file.suggestions(&place.read()));
        view! { <ObjectForm fields object on_change user=file.user suggestions problems without /> }
            .into_any()
    }
}

fn kind_row(builder: Builder, id: StoredValue<NodeId>, kind: &'static str) -> AnyView {
    let change = move |_| {
        builder
            .picking
            .set(Some(Picking::OtherKind(id.get_value())))
    };
    view! {
        <div class="row step-kind" data-field=keys::TYPE>
            <span class="grow">"Kind of step " <code>{keys::TYPE}</code> <br /> <strong>{kind}</strong></span>
            <button class="small form-add" on:click=change>"Change the kind"</button>
        </div>
    }
    .into_any()
}
