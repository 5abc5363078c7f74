//! The options `approve` and `oauth`, as the engine's services.

use std::rc::Rc;

use futures::future::LocalBoxFuture;
use js_sys::{Function, Map, Promise};
use serde::Serialize;
use serde_json::Value;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

use super::values::to_js;
use crate::app::storage::record::Record;
use crate::browser::http::host_error;
use crate::browser::random;
use crate::engine::host::HostError;
use crate::engine::services::{DENIED_BY_USER, Permission, PermissionDenied, PermissionRequest};
use crate::engine::tools::{Account, AccountStore, Accounts, SignInWindow};

pub struct Approver(pub Function);

#[derive(Serialize)]
struct ToolApproval<'a> {
    server: &'a str,
    tool: &'a str,
    arguments: &'a serde_json::Map<String, Value>,
}

impl Permission for Approver {
    fn ask<'a>(
        &'a self,
        request: PermissionRequest<'a>,
    ) -> LocalBoxFuture<'a, Result<(), PermissionDenied>> {
        Box::pin(async move {
            let PermissionRequest::CallTool {
                server,
                tool,
                arguments,
                ..
            } = request
            else {
                return Ok(());
            };
            let call = to_js(&ToolApproval {
                server,
                tool,
                arguments,
            });
            match answer_of(&self.0, &call.unwrap_or_default()).await {
                Ok(answer) if answer.is_truthy() => Ok(()),
                Ok(_) => Err(PermissionDenied(DENIED_BY_USER.to_owned())),
                Err(why) => Err(PermissionDenied(format!("its approval failed: {why}"))),
            }
        })
    }
}

#[wasm_bindgen]
extern "C" {
    /// A `Map`, or anything with its two methods.
    pub type TextStore;

    #[wasm_bindgen(method, catch)]
    fn get(this: &TextStore, key: &str) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method, catch)]
    fn set(this: &TextStore, key: &str, value: &str) -> Result<(), JsValue>;
}

pub struct OAuth {
    pub redirect_url: String,
    pub authorize: Function,
    pub store: TextStore,
}

impl Default for TextStore {
    fn default() -> Self {
        Map::new().unchecked_into()
    }
}

impl From<OAuth> for Accounts {
    fn from(oauth: OAuth) -> Self {
        let oauth = Rc::new(oauth);
        Self::new(oauth.clone()).with_window(oauth)
    }
}

impl AccountStore for OAuth {
    fn load(&self, server: &str) -> Option<Account> {
        Account::decode(&self.store.get(server).ok()?.as_string()?).ok()
    }

    fn save(&self, server: &str, account: &Account) -> Result<(), HostError> {
        self.store
            .set(server, &account.encode())
            .map_err(host_error)
    }
}

impl SignInWindow for OAuth {
    fn redirect_url(&self) -> String {
        self.redirect_url.clone()
    }

    fn random_bytes(&self) -> [u8; 32] {
        random::bytes()
    }

    fn visit<'a>(&'a self, url: &'a str) -> LocalBoxFuture<'a, Result<String, HostError>> {
        Box::pin(async move {
            let returned = answer_of(&self.authorize, &url.into()).await?.as_string();
            returned.ok_or_else(|| {
                HostError(
                    "`authorize` must give the address that the user came back to, as a string."
                        .to_owned(),
                )
            })
        })
    }
}

/// The function may be async or not.
async fn answer_of(function: &Function, argument: &JsValue) -> Result<JsValue, HostError> {
    let answer = function
        .call1(&JsValue::UNDEFINED, argument)
        .map_err(host_error)?;
    JsFuture::from(Promise::resolve(&answer))
        .await
        .map_err(host_error)
}
