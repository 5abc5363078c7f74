//! A text box for templates and JSON: CodeMirror, loaded on first use from `www/lazy/editor.ts`.

use std::cell::RefCell;

use leptos::html;
use leptos::prelude::*;
use leptos::task::spawn_local;
use serde::Serialize;
use serde_wasm_bindgen::Serializer;
use wasm_bindgen::prelude::*;
use web_sys::Element;

use super::{Icon, focus};
use crate::app::suggestions::{Suggestion, matching};
use crate::browser::lazy;
use crate::engine::template::Syntax;
use crate::engine::{Position, Problem, Severity};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Language {
    Placeholders,
    Jinja,
    Json,
    Text,
}

impl From<Syntax> for Language {
    fn from(syntax: Syntax) -> Self {
        match syntax {
            Syntax::Plain => Self::Placeholders,
            Syntax::Jinja => Self::Jinja,
        }
    }
}

/// A variable that the editor offers. It is released, so it cannot gain a label.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Completion {
    pub name: String,
    /// A few words beside the name, such as its value.
    pub detail: String,
    /// Shown while it is the chosen one.
    pub help: String,
}

impl From<Completion> for Suggestion {
    fn from(Completion { name, detail, help }: Completion) -> Self {
        Self::new(name, detail, help)
    }
}

thread_local! {
    /// The editor that is to take the focus once it has loaded, and where its cursor goes.
    static SOUGHT: RefCell<Option<(Element, Option<Position>)>> = RefCell::default();
    static SEEKING: ArcTrigger = ArcTrigger::new();
}

/// Focuses the first control that matches `selector`. A `.code-editor` puts its cursor at `position`.
pub(crate) fn focus_control(selector: &str, position: Option<Position>) {
    match document().query_selector(selector) {
        Ok(Some(editor)) if editor.class_list().contains("code-editor") => {
            SOUGHT.set(Some((editor, position)));
            SEEKING.with(Notify::notify);
        }
        _ => focus(selector),
    }
}

/// `label` is its accessible name, and is not drawn. Of `problems`, those with a position are
/// underlined there. It grows with its text, from `rows` lines up to the CSS variable `--tallest`.
#[component]
pub fn CodeEditor(
    #[prop(into)] label: Signal<String>,
    #[prop(into)] value: Signal<String>,
    #[prop(into)] on_change: Callback<String>,
    #[prop(into)] language: Signal<Language>,
    #[prop(into, optional)] suggestions: Signal<Vec<Suggestion>>,
    /// More suggestions, in their released form.
    #[prop(into, optional)]
    completions: Signal<Vec<Completion>>,
    #[prop(into, optional)] problems: Signal<Vec<Problem>>,
    #[prop(optional)] placeholder: &'static str,
    #[prop(default = 3)] rows: usize,
    /// Draws each variable that has a label as a chip, and a button that offers the variables.
    #[prop(optional)]
    by_meaning: bool,
) -> impl IntoView {
    let suggestions = Memo::new(move |_| {
        let released = completions.get().into_iter().map(Suggestion::from);
        suggestions
            .get()
            .into_iter()
            .chain(released)
            .collect::<Vec<_>>()
    });
    let parent = NodeRef::<html::Div>::new();
    // None while it loads.
    let mounted = RwSignal::new_local(None::<Result<Mounted, String>>);
    spawn_local(async move {
        let module = lazy::import::<Module>("editor").await;
        if let Some(parent) = parent.try_get_untracked().flatten() {
            let text = value.get_untracked();
            let mount = |module| Mounted::new(&module, &parent, &text, on_change, suggestions);
            mounted.set(Some(module.map(mount)));
        }
    });
    let with_editor = move |update: &dyn Fn(&Editor)| {
        if let Some(Ok(mounted)) = &*mounted.read() {
            update(&mounted.editor);
        }
    };
    Effect::new(move || {
        with_editor(&|it| it.configure(&label.get(), placeholder, to_js(&language.get())));
    });
    let text = Memo::new(move |_| value.get());
    Effect::new(move || with_editor(&|it| it.set_text(&text.read())));
    Effect::new(move || with_editor(&|it| it.set_marks(marks(&problems.read()))));
    if by_meaning {
        Effect::new(move || with_editor(&|it| it.set_chips(chips(&suggestions.read()))));
    }
    Effect::new(move || {
        SEEKING.with(Track::track);
        with_editor(&|it| {
            let own = parent.get_untracked().and_then(|it| it.parent_element());
            let is_own = |(editor, _): &mut (Element, _)| own.as_ref() == Some(editor);
            if let Some((_, position)) = SOUGHT.with_borrow_mut(|sought| sought.take_if(is_own)) {
                it.focus(to_js(&position));
            }
        });
    });

    let stand_in = move || match &*mounted.read() {
        Some(Ok(_)) => ().into_any(),
        None => view! { <pre>{text}</pre> }.into_any(),
        Some(Err(failure)) => view! {
            <textarea
                aria-label=label
                placeholder=placeholder
                prop:value=text
                on:input=move |event| _ = on_change.try_run(event_target_value(&event))
            />
            <p class="hint">{failure.clone()}</p>
        }
        .into_any(),
    };
    let insert_button = by_meaning.then(|| {
        view! {
            <button
                type="button"
                class="quiet small code-insert"
                class:compact=rows == 1
                title="Insert a variable"
                aria-label=move || format!("Insert a variable in {}", label.get())
                hidden=move || suggestions.read().is_empty() || matches!(*mounted.read(), Some(Err(_)))
                on:click=move |_| untrack(|| with_editor(&Editor::offer_variables))
            >
                {Icon::Plus.view()}
                <span>"Insert a variable"</span>
            </button>
        }
    });
    view! {
        <div class="code-editor" style=("--rows", rows.to_string())>
            <div node_ref=parent></div>
            {stand_in}
            {insert_button}
        </div>
    }
    .into_any()
}

#[wasm_bindgen]
extern "C" {
    type Module;
    #[wasm_bindgen(method)]
    fn create(
        this: &Module,
        parent: &Element,
        text: &str,
        on_change: JsValue,
        variables: JsValue,
    ) -> Editor;

    type Editor;
    #[wasm_bindgen(method)]
    fn configure(this: &Editor, label: &str, hint: &str, language: JsValue);
    #[wasm_bindgen(method, js_name = setText)]
    fn set_text(this: &Editor, text: &str);
    #[wasm_bindgen(method, js_name = setMarks)]
    fn set_marks(this: &Editor, marks: JsValue);
    #[wasm_bindgen(method, js_name = setChips)]
    fn set_chips(this: &Editor, labels: JsValue);
    #[wasm_bindgen(method, js_name = offerVariables)]
    fn offer_variables(this: &Editor);
    #[wasm_bindgen(method)]
    fn focus(this: &Editor, position: JsValue);
    #[wasm_bindgen(method)]
    fn destroy(this: &Editor);
}

struct Mounted {
    editor: Editor,
}

impl Mounted {
    fn new(
        module: &Module,
        parent: &Element,
        text: &str,
        on_change: Callback<String>,
        suggestions: Memo<Vec<Suggestion>>,
    ) -> Self {
        // JavaScript owns these, since a timer of CodeMirror's may call them after `destroy`.
        let on_change = Closure::<dyn Fn(String)>::new(move |text| _ = on_change.try_run(text));
        let variables = Closure::<dyn Fn(String) -> JsValue>::new(move |typed: String| {
            let all = suggestions.try_get_untracked().unwrap_or_default();
            to_js(&matching(&all, &typed))
        });
        Self {
            editor: module.create(
                parent,
                text,
                on_change.into_js_value(),
                variables.into_js_value(),
            ),
        }
    }
}

impl Drop for Mounted {
    fn drop(&mut self) {
        self.editor.destroy();
    }
}

/// Pairs of a name and its label.
fn chips(suggestions: &[Suggestion]) -> JsValue {
    let labelled = suggestions.iter().filter(|it| !it.label.is_empty());
    to_js(&labelled.map(|it| (&it.name, &it.label)).collect::<Vec<_>>())
}

fn marks(problems: &[Problem]) -> JsValue {
    #[derive(Serialize)]
    struct Mark<'a> {
        message: &'a str,
        severity: Severity,
        position: Position,
    }
    let marks = problems.iter().filter_map(|Problem { severity, error }| {
        Some(Mark {
            message: error.cause(),
            severity: *severity,
            position: error.place().position?,
        })
    });
    to_js(&marks.collect::<Vec<_>>())
}

fn to_js(value: &impl Serialize) -> JsValue {
    let value = value.serialize(&Serializer::json_compatible());
    value.unwrap_or_default()
}
