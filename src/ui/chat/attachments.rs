//! Text files that go with a message.

use leptos::prelude::*;
use web_sys::File;

use crate::chat::TextFile;
use crate::ui::widgets::{Dialog, Icon, IconButton, read_bytes};

const LIMIT_MB: u32 = 10;

/// The error is a sentence for the user.
pub async fn read_text_file(file: &File) -> Result<TextFile, String> {
    let name = file.name();
    if file.size() > f64::from(LIMIT_MB) * 1e6 {
        return Err(format!(
            "{name} is over {LIMIT_MB} MB, the limit for an attached file. Attach a part of it."
        ));
    }
    let bytes = read_bytes(file).await?;
    let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
    if malformed || text.contains('\0') {
        return Err(format!(
            "{name} is not UTF-8 text. Save it as UTF-8 text, or paste what it says."
        ));
    }
    let text = text.replace("\r\n", "\n");
    Ok(TextFile { name, text })
}

/// A chip for each file, which opens it. With `on_remove`, which gets an index, it can be taken off.
#[component]
pub fn Attachments(
    files: Memo<Vec<TextFile>>,
    #[prop(into, optional)] on_remove: Option<Callback<usize>>,
) -> impl IntoView {
    (move || {
        let chips = files.get().into_iter().enumerate().map(|(index, file)| {
            let remove = on_remove.map(|remove| Callback::new(move |()| remove.run(index)));
            chip(file, remove)
        });
        let chips: Vec<_> = chips.collect();
        (!chips.is_empty()).then(|| view! { <div class="attachments">{chips}</div> })
    })
    .into_any()
}

fn chip(file: TextFile, on_remove: Option<Callback<()>>) -> AnyView {
    let reading = RwSignal::new(false);
    let name = file.name.clone();
    let label = format!("Remove {name}");
    let dialog = move || {
        reading.get().then(|| {
            let TextFile { name, text } = file.clone();
            view! {
                <Dialog title=name on_close=move || reading.set(false)>
                    <pre class="attachment-text" tabindex="0">{text}</pre>
                </Dialog>
            }
        })
    };
    view! {
        <div class="attachment">
            <button class="quiet" on:click=move |_| reading.set(true)>
                {Icon::File.view()}
                <span class="truncate">{name}</span>
            </button>
            {on_remove.map(|on_click| view! { <IconButton icon=Icon::Close label on_click /> })}
            {dialog}
        </div>
    }
    .into_any()
}
