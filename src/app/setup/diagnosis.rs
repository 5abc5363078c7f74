//! Why a server could not be used: what the page saw, and the causes that fit, likeliest first.
//!
//! A browser hides most of a failed request, so a cause is stated as certain only if it is alone.

use super::providers::{KOBOLD_CPP, LLAMA_CPP, LM_STUDIO, OLLAMA};
use super::{Address, Provider};
use crate::engine::llm::provider_words;
use crate::engine::text::clipped;

const QUOTED_CHARACTERS: usize = 300;
/// Parts of a refusal's words that point to the page's origin.
const ABOUT_ORIGIN: [&str; 4] = ["origin", "cors", "referer", "domain"];
pub(super) const NEEDS_KEY: &str = "It needs an API key, or refused the one it got.";

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Diagnosis {
    Down,
    MixedContent,
    /// The user has not let this site reach the local network.
    LocalNetworkDenied,
    /// Something answers, but the browser does not let this page read it.
    Hidden,
    /// This request got no readable answer, though a plainer one did.
    Dropped,
    /// The request was neither answered nor refused in time.
    Silent,
    Denied(Answer),
    /// Any other error status.
    Failed(Answer),
    NoModels(Answer),
    /// It says of every model that it lists that it cannot chat.
    NoChatModel,
    NoChatRoute(Answer),
}

/// What a server answered, as far as it helps to find the cause.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Answer {
    pub status: u16,
    /// The server's own: an error's message, or a page's title.
    pub words: String,
    pub is_web_page: bool,
}

/// What a request was for. The same symptom has other likely causes in each case.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Purpose {
    /// Connecting a model server, or calling one that was never connected.
    FirstContact,
    /// A call to a server that has accepted this page before.
    KnownServer,
    /// A web node's request.
    Web,
}

pub(crate) struct Contact<'a> {
    pub address: &'a Address,
    pub page_origin: &'a str,
    pub purpose: Purpose,
    pub sent_key: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Cause {
    Stopped,
    PlainHttp,
    Permission,
    Origin,
    Key,
    Credentials,
    OtherProgram,
    Path,
    Model,
    NoList,
    OtherModels,
    Loading,
    Crash,
    Hang,
    Firewall,
}

impl Answer {
    pub fn new(status: u16, body: &str) -> Self {
        let is_web_page = body.trim_start().starts_with('<');
        let words = match status {
            _ if is_web_page => title_or_text(body),
            200..300 => String::new(),
            _ => provider_words(body),
        };
        let words = words.split_whitespace().collect::<Vec<_>>().join(" ");
        let says_something = words.contains(char::is_alphanumeric);
        Self {
            status,
            words: clipped(if says_something { &words } else { "" }, QUOTED_CHARACTERS),
            is_web_page,
        }
    }

    /// As in `status 403: "Origin not allowed"`.
    fn describe(&self) -> String {
        let what = match self.status {
            200..300 if self.is_web_page => "a web page".to_owned(),
            status => format!("status {status}"),
        };
        match self.words.as_str() {
            "" => what,
            words => format!("{what}: \"{words}\""),
        }
    }

    /// Whether the route exists, and gave data.
    pub fn is_data(&self) -> bool {
        (200..300).contains(&self.status) && !self.is_web_page
    }
}

fn title_or_text(html: &str) -> String {
    let mut pieces = html.split('<').filter_map(|piece| piece.split_once('>'));
    let texts: Vec<_> = pieces.clone().map(|(_, text)| text).collect();
    let title = pieces.find(|(tag, _)| tag.eq_ignore_ascii_case("title"));
    title.map_or_else(|| texts.join(" "), |(_, text)| text.to_owned())
}

impl Diagnosis {
    /// What was seen, and on the next lines the causes with their remedies.
    pub fn explain(&self, contact: &Contact) -> String {
        format!(
            "{}\n{}",
            self.symptom(contact.address),
            self.advise(contact)
        )
    }

    /// Only the causes with their remedies.
    pub fn advise(&self, contact: &Contact) -> String {
        match self.causes(contact).as_slice() {
            [only] => only.advice(contact),
            causes => {
                let line =
                    |(cause, number): (&Cause, _)| format!("\n{number}. {}", cause.advice(contact));
                let lines: String = causes.iter().zip(1_u8..).map(line).collect();
                format!("Possible causes, likeliest first:{lines}")
            }
        }
    }

    /// Whether a key or a model's name may be the remedy.
    pub fn asks_for_details(&self, contact: &Contact) -> bool {
        let causes = self.causes(contact);
        let typed = [Cause::Key, Cause::Model, Cause::NoList];
        typed.iter().any(|cause| causes.contains(cause))
    }

    pub fn symptom(&self, address: &Address) -> String {
        let (host, base) = (address.host(), address.base());
        match self {
            Self::Down => format!("Nothing answers at {host}."),
            Self::MixedContent => format!(
                "This page uses https, so the browser blocks its requests to http://{host} (mixed content)."
            ),
            Self::LocalNetworkDenied => format!(
                "The browser blocks this page's requests to {host}: permission to reach the local network is denied."
            ),
            Self::NoChatModel => format!("{host} lists no model that can chat."),
            Self::Hidden => format!("{host} answers, but the browser hides the answer."),
            Self::Dropped => format!("{host} is running, but gave no readable answer."),
            Self::Silent => format!("{host} did not answer in time."),
            Self::Denied(answer) | Self::Failed(answer) => {
                format!("{host} answered with {}.", answer.describe())
            }
            Self::NoModels(answer) if answer.is_data() => {
                format!("{host} answers, but lists no models.")
            }
            Self::NoModels(answer) => format!(
                "{base} lists no models. It answered with {}.",
                answer.describe()
            ),
            Self::NoChatRoute(answer) => format!(
                "{base} takes no chat request. It answered with {}.",
                answer.describe()
            ),
        }
    }

    fn causes(&self, contact: &Contact) -> Vec<Cause> {
        use Cause::*;
        let has_path = contact.address.has_path();
        let may_be_public_http =
            contact.address.is_mixed_content(contact.page_origin) && !contact.address.is_local();
        match self {
            Self::Down if may_be_public_http => vec![Stopped, PlainHttp],
            Self::Down => vec![Stopped],
            Self::LocalNetworkDenied if may_be_public_http => vec![Permission, PlainHttp],
            Self::LocalNetworkDenied => vec![Permission],
            Self::NoChatModel => vec![OtherModels],
            Self::MixedContent => vec![PlainHttp],
            Self::Hidden => hidden_causes(contact),
            Self::Dropped if contact.purpose == Purpose::Web => vec![Origin, Credentials, Crash],
            Self::Dropped if contact.sent_key => vec![Key, Crash],
            Self::Dropped => vec![Crash, Key],
            Self::Silent => vec![Hang, Firewall, OtherProgram],
            Self::Denied(answer) => denial_causes(answer),
            Self::Failed(answer) if answer.is_web_page => vec![Loading, OtherProgram],
            Self::Failed(_) => vec![Loading],
            Self::NoModels(answer) if answer.is_data() => vec![NoList, OtherProgram],
            Self::NoModels(_) if has_path => vec![Path, OtherProgram, NoList],
            Self::NoModels(answer) if answer.is_web_page => vec![OtherProgram, Path, NoList],
            Self::NoModels(_) => vec![NoList, Path, OtherProgram],
            Self::NoChatRoute(answer) if answer.words.to_lowercase().contains("model") => {
                vec![Model, Path]
            }
            Self::NoChatRoute(answer) if answer.is_web_page && !has_path => {
                vec![OtherProgram, Path]
            }
            Self::NoChatRoute(_) => vec![Path, Model, OtherProgram],
        }
    }
}

/// A refused origin, a refused key and any other web app all look like this.
fn hidden_causes(contact: &Contact) -> Vec<Cause> {
    use Cause::*;
    let address = contact.address;
    let elsewhere = if address.has_path() {
        Path
    } else {
        OtherProgram
    };
    match Provider::at(address) {
        _ if contact.purpose == Purpose::Web => vec![Origin, Credentials],
        Some(known) if known.hosted => vec![Key, Path],
        _ if contact.sent_key || contact.purpose == Purpose::KnownServer => {
            vec![Key, Origin, elsewhere]
        }
        // These accept any origin by default, and other programs like their ports.
        Some(known) if [LLAMA_CPP, KOBOLD_CPP].contains(known) => vec![elsewhere, Origin, Key],
        _ if address.is_local() => vec![Origin, elsewhere, Key],
        _ => vec![Key, Origin, elsewhere],
    }
}

fn denial_causes(answer: &Answer) -> Vec<Cause> {
    use Cause::*;
    let words = answer.words.to_lowercase();
    match answer.status {
        _ if ABOUT_ORIGIN.iter().any(|part| words.contains(part)) => vec![Origin, Key],
        403 => vec![Key, Origin],
        _ if answer.is_web_page => vec![Key, OtherProgram],
        _ => vec![Key],
    }
}

impl Cause {
    fn advice(self, contact: &Contact) -> String {
        let is_https_page = contact.page_origin.starts_with("https:");
        let is_service = Provider::at(contact.address).is_some_and(|known| known.hosted);
        let advice = match self {
            Self::Origin => return origin_advice(contact),
            Self::Key => return format!("{NEEDS_KEY} Enter a valid key."),
            Self::Stopped if is_https_page && contact.address.is_loopback() => {
                "Start the server, and check its port. If it is running, allow this site to reach your local network in the browser's site settings. Safari never lets an https page reach it."
            }
            Self::Stopped if is_https_page && !is_service && contact.purpose != Purpose::Web => {
                "Start the server, and check the address and the port. If it is running on your local network, allow this site to reach that, when the browser asks or in its site settings."
            }
            Self::Stopped => "Start the server, and check the address and the port.",
            Self::PlainHttp => {
                "Only Chrome and its relatives let an https page call an http address (mixed content), and only on the local network. Serve the model over https, forward its port to localhost, or open Tabloom from an http address."
            }
            Self::Permission => {
                "Allow local network access in this site's settings, which open from the icon beside the browser's address bar. Then try again."
            }
            Self::OtherModels => {
                "Its models are made for embeddings, images or speech. Add one for chat."
            }
            Self::Credentials => "It refused the request's headers or credentials. Check them.",
            Self::OtherProgram => "Another program, not a model server, is there. Check the port.",
            Self::Path => "The address has a wrong path. Check what follows the host.",
            Self::Model => "It has no model of that name. Check the name.",
            Self::NoList => {
                "It has no model loaded, or keeps no list. Load one, or type its name under Model name."
            }
            Self::Loading => "If it is still loading its model, wait a moment and try again.",
            Self::Crash => "It broke off the request. Try again, and look at its log.",
            Self::Hang => "It is busy, or it hangs. Try again, or restart it.",
            Self::Firewall => "The address is wrong, or a firewall drops the request.",
        };
        advice.to_owned()
    }
}

fn origin_advice(contact: &Contact) -> String {
    let origin = contact.page_origin;
    let ollama = format!("Restart Ollama with OLLAMA_ORIGINS={origin}");
    let llama_cpp = format!("llama-server with --cors-origins {origin}");
    let lm_studio = "Enable CORS in LM Studio";
    let remedy = match Provider::at(contact.address) {
        _ if contact.purpose == Purpose::Web => "Use an address that does, or a proxy.".to_owned(),
        Some(known) if known.hosted => format!("Allow {origin} in the key's settings."),
        Some(known) if *known == OLLAMA => format!("{ollama} in its environment."),
        Some(known) if *known == LM_STUDIO => format!("Turn on {lm_studio}'s server settings."),
        Some(known) if *known == LLAMA_CPP => format!("Start {llama_cpp}"),
        _ => format!("{ollama} or {llama_cpp} or turn on {lm_studio}."),
    };
    format!("It does not accept this page's origin (CORS). {remedy}")
}
