//! Why a server could not be used, and what to do about it.

use super::providers::{LLAMA_CPP, LM_STUDIO, OLLAMA};
use super::{Address, Provider};

#[derive(Clone, Debug, PartialEq)]
pub enum Failure {
    /// Nothing answers at the address.
    Down,
    /// Something answers, but does not let this page read it.
    Cors,
    /// The server accepts this page, but gave no answer to this request.
    Dropped,
    /// The browser keeps an https page from calling an http address.
    MixedContent,
    /// The server wants a key, or refuses the one that it got.
    BadKey,
    /// The server answers, but lists no model.
    NoModels,
    /// The server answers with an error, such as 503 while it loads a model.
    Status(u16),
}

impl Failure {
    /// Why not even a request whose answer the page did not ask to read came through.
    pub fn of_silence(address: &Address, page_origin: &str) -> Self {
        let insecure = !address.is_https() && !address.is_loopback();
        if insecure && page_origin.starts_with("https:") {
            Self::MixedContent
        } else {
            Self::Down
        }
    }

    /// The cause, and on the next line the remedy.
    pub fn explain(&self, address: &Address, page_origin: &str) -> String {
        format!(
            "{}\n{}",
            self.cause(address),
            self.remedy(address, page_origin)
        )
    }

    fn cause(&self, address: &Address) -> String {
        let host = address.host();
        match self {
            Self::Down => format!("Nothing answers at {host}."),
            Self::Cors => {
                format!("{host} is running, but does not accept requests from this page (CORS).")
            }
            Self::Dropped => format!("{host} is running, but broke off the request."),
            Self::MixedContent => format!(
                "This page uses https, so the browser blocks its requests to http://{host} (mixed content)."
            ),
            Self::BadKey => format!("{host} needs an API key, or refused the one it got."),
            Self::NoModels => format!("{host} answers, but lists no models."),
            Self::Status(status) => format!("{host} answered with status {status}."),
        }
    }

    fn remedy(&self, address: &Address, page_origin: &str) -> String {
        match self {
            Self::Down => down_remedy(address, page_origin).to_owned(),
            Self::Cors => cors_remedy(Provider::at(address), page_origin),
            Self::Dropped => "Try again. If it keeps happening, check your API key and the server's log.".to_owned(),
            Self::MixedContent => "Serve the model over https, forward its port to localhost, or open Tabloom from an http address.".to_owned(),
            Self::BadKey => "Connect with a valid key under API key. It is sent to this address only.".to_owned(),
            Self::NoModels => "Type the model's name under Model name, or check the address and load a model.".to_owned(),
            Self::Status(_) => "If it is still loading its model, wait a moment and try again.".to_owned(),
        }
    }
}

fn down_remedy(address: &Address, page_origin: &str) -> &'static str {
    if page_origin.starts_with("https:") && address.is_loopback() {
        "Start the server, and check its port. If it is running, allow this site to reach your local network in the browser's site settings. Safari never lets an https page reach it."
    } else {
        "Start the server, and check the address and the port."
    }
}

fn cors_remedy(provider: Option<&Provider>, origin: &str) -> String {
    let ollama = format!("Restart Ollama with OLLAMA_ORIGINS={origin}");
    let lm_studio = "turn on Enable CORS in LM Studio's server settings";
    let llama_cpp = format!("start llama-server with --cors-origins {origin}");
    match provider {
        Some(known) if known.hosted => {
            "Check your API key: this service's refusal of a key can look the same.".to_owned()
        }
        Some(known) if *known == OLLAMA => format!("{ollama} in its environment."),
        Some(known) if *known == LM_STUDIO => format!("To allow it, {lm_studio}."),
        Some(known) if *known == LLAMA_CPP => format!("To allow it, {llama_cpp}"),
        _ => format!(
            "Allow this page's origin there. {ollama} in its environment, {llama_cpp} or {lm_studio}."
        ),
    }
}
