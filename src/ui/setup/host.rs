//! The host and the services that the page gives its engine.

use std::rc::Rc;
use std::time::Duration;

use chrono::{DateTime, FixedOffset, Utc};
use futures::FutureExt;
use futures::future::{LocalBoxFuture, ok};
use leptos::prelude::untrack;

use super::Setup;
use super::in_tab::running::RUNNING_MODEL;
use super::tools::{self, PageAccounts};
use crate::app::setup::diagnosis::Contact;
use crate::app::setup::stand_in::StandInModel;
use crate::app::setup::{
    Address, IN_TAB_ADDRESS, IN_TAB_EMBEDDINGS_ADDRESS, STAND_IN_ADDRESS, add_key, origins,
};
use crate::browser::in_tab::InTabEmbedder;
use crate::browser::python::SandboxedPython;
use crate::browser::{clock, http, local_network, network};
use crate::engine::config::Files;
use crate::engine::host::{HostError, HttpRequest, HttpResponse};
use crate::engine::services::{Permission, PermissionDenied, PermissionRequest};
use crate::engine::tools::Accounts;
use crate::engine::{Engine, Host};
use crate::ui::worker;

pub struct PageHost;

impl PageHost {
    pub fn engine(files: Files) -> Engine {
        Engine::new(files, Rc::new(Self))
            .with_permission(Rc::new(Self))
            .with_local_model(STAND_IN_ADDRESS, Rc::new(StandInModel))
            .with_local_model(IN_TAB_ADDRESS, Rc::new(RUNNING_MODEL))
            .with_embedder(IN_TAB_EMBEDDINGS_ADDRESS, Rc::new(InTabEmbedder))
            .with_script_runner(Rc::new(SandboxedPython))
            .with_accounts(Accounts::new(Rc::new(PageAccounts)))
            .with_library(worker::library())
    }
}

impl Permission for PageHost {
    fn ask<'a>(
        &'a self,
        request: PermissionRequest<'a>,
    ) -> LocalBoxFuture<'a, Result<(), PermissionDenied>> {
        let setup = Setup::get();
        match request {
            PermissionRequest::Contact { .. } => {
                setup.access.ask(request, &untrack(|| setup.files()))
            }
            PermissionRequest::CallTool { .. } => {
                tools::ask(request).unwrap_or_else(|| ok(()).boxed_local())
            }
        }
    }
}

impl Host for PageHost {
    fn send(&self, request: HttpRequest) -> LocalBoxFuture<'_, Result<HttpResponse, HostError>> {
        send(request).boxed_local()
    }

    fn now(&self) -> DateTime<Utc> {
        clock::now()
    }

    fn utc_offset(&self, at: DateTime<Utc>) -> FixedOffset {
        clock::utc_offset(at)
    }

    fn sleep(&self, time: Duration) -> LocalBoxFuture<'static, ()> {
        clock::sleep(time)
    }

    fn decode(&self, bytes: &[u8], charset: &str) -> String {
        http::decode(bytes, charset)
    }

    fn is_attended(&self) -> bool {
        true
    }

    fn show_added_key(&self, request: &mut HttpRequest, placeholder: &str) {
        let key = |address: Address| untrack(|| Setup::get().access.key(&address.origin()));
        if Address::of_url(&request.url).ok().and_then(key).is_some() {
            add_key(request, placeholder);
        }
    }

    fn file_saved(&self, path: &str, text: &str) {
        Setup::get().edit(|files| files.insert(path, text));
    }
}

async fn send(request: HttpRequest) -> Result<HttpResponse, HostError> {
    let address = Address::of_url(&request.url).map_err(HostError)?;
    let (setup, address, origin) = (Setup::get(), &address, &address.origin());
    // The engine asks first. This keeps a caller that forgets to from reaching the network.
    if !setup.access.is_granted(origin) {
        return Err(HostError(format!("{origin} has not been allowed.")));
    }
    let key = untrack(|| setup.access.key(origin)).map(|(key, _)| key);
    let sent_key = key.is_some();
    let diagnosis = match network::send(&PageHost, request, key).await {
        Ok(response) => return Ok(response),
        Err(failure) => local_network::refine(failure.into(), address).await,
    };
    Err(HostError(diagnosis.explain(&Contact {
        address,
        page_origin: &network::page_origin(),
        purpose: origins::purpose(&untrack(|| setup.files()), origin),
        sent_key,
    })))
}
