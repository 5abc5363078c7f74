//! Signing in to an MCP server: OAuth 2.1 with PKCE, and the discovery that MCP's specification adds.
//!
//! Its errors are sentences for the user.

mod challenge;
mod discovery;
mod flow;
mod token;

use std::rc::Rc;
use std::time::Duration;

use futures::FutureExt;
use futures::future::LocalBoxFuture;
use futures::lock::Mutex;
use serde::{Deserialize, Serialize};

pub(super) use challenge::Challenge;
pub(super) use token::Registration;

use super::http::Http;
use crate::engine::host::HostError;
use token::{Issuer, Tokens};

/// For each request to an authorization server.
const REQUEST_TIME: Duration = Duration::from_secs(30);

/// Keeps an account for each server's address. It holds tokens.
pub(crate) trait AccountStore {
    fn load(&self, server: &str) -> Option<Account>;

    fn save(&self, server: &str, account: &Account) -> Result<(), HostError>;
}

/// Takes the user to an authorization server's page.
pub(crate) trait SignInWindow {
    /// Where that page sends the user back to.
    fn redirect_url(&self) -> String;

    /// Of cryptographic quality.
    fn random_bytes(&self) -> [u8; 32];

    /// Gives the whole address at which the user came back.
    fn visit<'a>(&'a self, url: &'a str) -> LocalBoxFuture<'a, Result<String, HostError>>;
}

/// All that is known of signing in to one server.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub(crate) struct Account {
    /// The server's latest refusal.
    challenge: Challenge,
    issuer: Option<Issuer>,
    /// Those that the last sign-in asked for.
    scopes: Vec<String>,
    tokens: Option<Tokens>,
}

impl Account {
    pub fn is_signed_in(&self) -> bool {
        self.tokens.is_some()
    }
}

/// The MCP server that a token is for.
#[derive(Clone, Copy)]
pub(super) struct Resource<'a> {
    pub http: &'a Http,
    pub url: &'a str,
    /// The client that the server's file names.
    pub registration: Option<&'a Registration>,
}

/// A trait object, so that a host which only refreshes tokens does not link the sign-in.
type SignIn = dyn for<'a> Fn(Resource<'a>, Account) -> LocalBoxFuture<'a, Result<Account, String>>;

pub(crate) struct Accounts {
    store: Rc<dyn AccountStore>,
    sign_in: Option<Box<SignIn>>,
    /// A refresh token may work only once, and calls run side by side.
    renewing: Mutex<()>,
}

impl Accounts {
    /// It uses and refreshes the tokens in `store`, and signs nobody in.
    pub fn new(store: Rc<dyn AccountStore>) -> Self {
        Self {
            store,
            sign_in: None,
            renewing: Mutex::default(),
        }
    }

    /// It also signs in whenever a server asks.
    pub fn with_window(mut self, window: Rc<dyn SignInWindow>) -> Self {
        self.sign_in = Some(Box::new(move |resource, account| {
            flow::sign_in(resource, window.clone(), account).boxed_local()
        }));
        self
    }

    pub(super) fn token(&self, server: &str) -> Option<String> {
        Some(self.store.load(server)?.tokens?.access_token)
    }

    /// Whether there is a new token to try in place of the `refused` one.
    pub(super) async fn renew(
        &self,
        resource: Resource<'_>,
        challenge: &Challenge,
        refused: Option<&str>,
        may_refresh: bool,
    ) -> Result<bool, String> {
        let _turn = self.renewing.lock().await;
        let is_renewed = || (self.token(resource.url)).is_some_and(|it| Some(&*it) != refused);
        if is_renewed() {
            return Ok(true);
        }
        let mut account = self.store.load(resource.url).unwrap_or_default();
        account.challenge.clone_from(challenge);
        if !challenge.lacks_scope {
            account.tokens = match account.issuer.as_ref().zip(account.tokens.take()) {
                Some((issuer, old)) if may_refresh => issuer.refresh(resource.http, old).await?,
                _ => None,
            };
        }
        // Another tab may have used the refresh token first.
        if account.tokens.is_none() && is_renewed() {
            return Ok(true);
        }
        self.save(resource, &account)?;
        if account.tokens.is_some() && !challenge.lacks_scope {
            return Ok(true);
        }
        match self.sign_in {
            Some(_) => self.sign_in(resource).await.map(|()| true),
            None => Ok(false),
        }
    }

    /// Does nothing without a window.
    pub(super) async fn sign_in(&self, resource: Resource<'_>) -> Result<(), String> {
        if let Some(sign_in) = &self.sign_in {
            let account = self.store.load(resource.url).unwrap_or_default();
            self.save(resource, &sign_in(resource, account).await?)?;
        }
        Ok(())
    }

    fn save(&self, resource: Resource, account: &Account) -> Result<(), String> {
        let saved = self.store.save(resource.url, account);
        saved.map_err(|why| format!("it cannot be stored: {why}"))
    }
}
