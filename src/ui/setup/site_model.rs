//! A visitor's model on a published site.

use leptos::prelude::*;

use super::Setup;
use super::connect::adopt;
use super::finding::find_server;
use crate::app::setup::Address;
use crate::engine::parts::NotLoaded;
use crate::ui::parts::part;
use crate::ui::site;

part!(extras, follower: fn(Setup) = Setup::follow_site_model);

thread_local! {
    /// Whether the site's server has answered in this tab, and has not failed since.
    static IS_CONNECTED: ArcRwSignal<bool> = ArcRwSignal::default();
}

impl Setup {
    /// Whether the site lets its visitor ask, and they have no model yet. Reactive.
    pub(crate) fn is_before_model(self) -> bool {
        let assistant = site::assistant();
        // The visitor cannot choose a server, and the one that is stored may be an earlier site's.
        let is_unchecked = assistant.page.chat_only
            && assistant.page.auto_connect
            && !IS_CONNECTED.with(ArcRwSignal::get);
        assistant.asks_first() && (is_unchecked || !self.has_model())
    }

    /// The next message looks for the site's server again, and gets passages if that is down.
    pub(crate) fn doubt_site_server(self) {
        IS_CONNECTED.with(|it| it.set(false));
    }

    /// [`Self::follow_site_model`], for code that has not loaded the engine.
    pub(crate) async fn load_site_model(self) -> Result<(), NotLoaded> {
        if self.has_published_files() {
            follower().await?(self);
        }
        Ok(())
    }

    /// Points the site's endpoints at the visitor's model, now and whenever that changes, and gives it the site's settings.
    pub(crate) fn follow_site_model(self) {
        self.follow_endpoints();
        if site::published().choice.is_some() && untrack(|| self.has_model()) {
            self.edit(|files| site::assistant().model.apply(files));
        }
    }

    /// Connects the server that the site names. The error is a sentence for the user.
    pub(crate) async fn connect_site_server(self) -> Result<(), String> {
        let site = &site::published().site;
        let address = Address::parse(&site.server)?;
        // A part that fails to load shows when the reply needs it.
        let (found, _) = futures::join!(
            find_server(&address, None, &site.model),
            self.load_site_model()
        );
        adopt(found.map_err(|it| it.why)?, None, "");
        IS_CONNECTED.with(|it| it.set(true));
        Ok(())
    }
}
