//! The two editors, with their syntax and their variants.

use leptos::prelude::*;

use super::controls::{Action, Segmented};
use super::{Insight, Playground};
use crate::app::playground::{Piece, PlaygroundDraft, PromptField, looks_like_node, variant_name};
use crate::engine::template::Syntax;
use crate::ui::form::problem_line;
use crate::ui::widgets::{CodeEditor, Icon, IconButton, Language, Notice};

const SYNTAXES: [(Syntax, &str); 2] = [(Syntax::Plain, "{name}"), (Syntax::Jinja, "Jinja2")];

pub fn editors(playground: Playground, insight: Insight) -> AnyView {
    let has_prompts = playground.watch(|draft| draft.has_field(PromptField::Prompt.key()));
    // The syntax that the templates are written in, while the other is chosen.
    let written_in = RwSignal::new(None);
    // Each variant gets editors of its own, and so its own undo.
    let variant = playground.watch(|draft| (draft.shown, draft.variants.len()));
    let editors = move || {
        variant.track();
        let fields = PromptField::ALL.into_iter().filter(|_| has_prompts.get());
        fields
            .map(|field| editor(playground, insight, field, written_in))
            .collect_view()
    };
    view! {
        <div class="row">
            {syntax_switch(playground, written_in)}
            <span class="grow"></span>
            {move || has_prompts.get().then(|| variant_switch(playground, variant))}
        </div>
        {move || written_in.get().map(|from| conversion_offer(playground, from, written_in))}
        {editors}
        {move || unknown_variables(playground, insight)}
    }
    .into_any()
}

fn editor(
    playground: Playground,
    insight: Insight,
    field: PromptField,
    written_in: RwSignal<Option<Syntax>>,
) -> AnyView {
    let (label, placeholder, rows) = match field {
        PromptField::System => ("System prompt", "", 2),
        PromptField::Prompt => ("Prompt", "Left blank, the latest messages are sent.", 6),
    };
    let text = Memo::new(move |_| playground.read(|draft| draft.text(field).to_owned()));
    let problems = Memo::new(move |_| {
        let mut problems = insight.problems.get();
        problems.retain(|it| it.error.place().field.as_deref() == Some(field.key()));
        problems
    });
    let on_change = move |text| {
        // From here on the text may be in either syntax.
        written_in.set(None);
        playground.edit(|draft| draft.set_text(field, text));
    };
    let node_offer = move || {
        let open = move || drop(playground.paste(&text.get_untracked()));
        looks_like_node(&text.read()).then(|| {
            offer(
                "This looks like a node's JSON.".into(),
                "Open it as a node",
                open.into(),
                None,
            )
        })
    };
    view! {
        <div class="field">
            <span aria-hidden="true">{label}</span>
            <CodeEditor
                label
                value=text
                on_change
                language=playground.watch(|draft| Language::from(draft.syntax()))
                suggestions=insight.suggestions
                problems
                placeholder
                rows
            />
            {move || problems.read().iter().map(problem_line).collect_view()}
            {node_offer}
        </div>
    }
    .into_any()
}

fn unknown_variables(playground: Playground, insight: Insight) -> Option<AnyView> {
    let unknown = insight.inspection.read().as_ref()?.unknown.clone();
    let add = |name: String| {
        let label = format!("Add {name} as a variable");
        let on_click = move || playground.edit(|draft| draft.add_variable(&name));
        view! { <Action icon=Icon::Plus label on_click /> }
    };
    let buttons = (!unknown.is_empty()).then(|| unknown.into_iter().map(add).collect_view())?;
    Some(view! { <div class="row">{buttons}</div> }.into_any())
}

fn syntax_switch(playground: Playground, written_in: RwSignal<Option<Syntax>>) -> AnyView {
    let choices = playground.watch(|draft| {
        let chosen = usize::from(draft.syntax() == Syntax::Jinja);
        (SYNTAXES.map(|(_, name)| name.to_owned()).into(), chosen)
    });
    let on_choice = move |index| {
        let Some(&(to, _)) = SYNTAXES.get(index) else {
            return;
        };
        let from = playground.snapshot().syntax();
        playground.edit(|draft| draft.set_syntax(to));
        let draft = playground.snapshot();
        let is_back = written_in.get_untracked() == Some(to);
        let would_change = draft.converted_from(from).as_ref() != Ok(&draft);
        written_in.set((!is_back && would_change).then_some(from));
    };
    view! { <Segmented label="Syntax" choices on_choice /> }.into_any()
}

fn conversion_offer(
    playground: Playground,
    from: Syntax,
    written_in: RwSignal<Option<Syntax>>,
) -> AnyView {
    let close = Callback::new(move |()| written_in.set(None));
    let converted = move |draft: &PlaygroundDraft| draft.converted_from(from);
    if let Err(error) = playground.read(converted) {
        return offer(
            format!("This cannot be converted for you: {error}"),
            "Keep the text",
            close,
            None,
        );
    }
    let convert = move || {
        if let Ok(converted) = converted(&playground.snapshot()) {
            playground.edit(|draft| *draft = converted);
        }
        written_in.set(None);
    };
    let question = match from {
        Syntax::Plain => "Rewrite each {name} as Jinja2's {{ name }}?",
        Syntax::Jinja => "Rewrite each {{ name }} as {name}?",
    };
    offer(question.into(), "Convert", convert.into(), Some(close))
}

fn offer(
    text: String,
    label: &'static str,
    accept: Callback<()>,
    decline: Option<Callback<()>>,
) -> AnyView {
    let button = |label: &'static str, act: Callback<()>| {
        view! { <button class="small" on:click=move |_| act.run(())>{label}</button> }
    };
    view! {
        <Notice>
            <div class="row">
                <span class="playground-offer">{text}</span>
                {button(label, accept)}
                {decline.map(|decline| button("Keep the text", decline))}
            </div>
        </Notice>
    }
    .into_any()
}

fn variant_switch(playground: Playground, variant: Memo<(usize, usize)>) -> AnyView {
    let choices = Signal::derive(move || {
        let (shown, count) = variant.get();
        ((0..count).map(variant_name).collect(), shown)
    });
    let on_choice = move |index| playground.edit(|draft| draft.shown = index);
    let remove = move || playground.remove(Piece::ShownVariant);
    let add = Callback::new(move |()| playground.edit(PlaygroundDraft::add_variant));
    let has_several = Memo::new(move |_| variant.get().1 > 1);
    let controls = move || match has_several.get() {
        false => view! { <Action icon=Icon::Plus label="Add a variant" on_click=add /> }.into_any(),
        true => view! {
            <div class="playground-variants">
                <Segmented label="Variant" choices on_choice />
                <IconButton icon=Icon::Plus label="Add a variant" on_click=add />
                <IconButton icon=Icon::Trash label="Remove this variant" on_click=remove />
            </div>
        }
        .into_any(),
    };
    controls.into_any()
}
