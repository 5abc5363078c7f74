//! What an empty chat shows.

use leptos::prelude::*;

use crate::app::chat::Message;
use crate::app::setup::Choice;
use crate::engine::conversation::Role;
use crate::ui::open_chat::OpenChat;
use crate::ui::setup::Setup;
use crate::ui::site;

const SAMPLES: [&str; 3] = [
    "Why is the sky blue, but a sunset red?",
    "Plan three dinners with one bag of lentils",
    "Write a Python function that finds duplicate files",
];

/// With `missing`, the address names a chat that is not stored here.
#[component]
pub fn Greeting(missing: Signal<bool>) -> impl IntoView {
    let open = OpenChat::expect();
    let own_workflow = Memo::new(move |_| {
        let choice = Choice::new(open.header().workflow);
        (!choice.is_sample()).then_some(choice.workflow)
    });
    let words = move || {
        if missing.get() {
            let about = "It was deleted, or it is in another browser. A message starts a new one.";
            ("This chat is not here".to_owned(), about.to_owned())
        } else if site::greeting().is_some() || site::is_chat_only() {
            (site::title(), site::greeting().unwrap_or_default())
        } else {
            let about = own_workflow
                .get()
                .and_then(|it| site::given(&Setup::get().description(&it)));
            let about = about
                .unwrap_or_else(|| "The workflow above decides how it is answered.".to_owned());
            ("What is on your mind?".to_owned(), about)
        }
    };
    let sample = move |text: String| {
        let question = text.clone();
        let ask = move |_| open.send(Message::new(Role::User, &question));
        view! { <button dir="auto" on:click=ask>{text}</button> }
    };
    let assistant = site::assistant();
    let is_published = assistant.published.choice.is_some();
    // The samples would not suit an assistant that was made for something else.
    let samples = match assistant.published.choice {
        Some(_) => assistant.page.starters.clone(),
        None => SAMPLES.map(str::to_owned).into(),
    };
    view! {
        <div class="greeting">
            {site::logo(&assistant.page.logo)}
            <h2>{move || words().0}</h2>
            <p class="muted site-greeting">{move || words().1}</p>
            <div class="row" hidden=move || !is_published && own_workflow.read().is_some()>{samples.into_iter().map(sample).collect_view()}</div>
        </div>
    }
    .into_any()
}
