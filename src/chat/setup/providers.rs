//! The servers that have a ready choice.

use super::{Address, origin_of};

#[derive(Debug, PartialEq)]
pub struct Provider {
    pub name: &'static str,
    pub address: &'static str,
    /// The API type whose parameters it accepts.
    pub api_type: &'static str,
    /// Assumed for a model whose context the server does not tell.
    pub context: Option<usize>,
    /// Whether it is a service that needs a key, rather than a program that the user runs.
    pub hosted: bool,
}

const fn local(name: &'static str, address: &'static str, api_type: &'static str) -> Provider {
    Provider {
        name,
        address,
        api_type,
        context: Some(4096),
        hosted: false,
    }
}

const fn hosted(name: &'static str, address: &'static str, api_type: &'static str) -> Provider {
    Provider {
        name,
        address,
        api_type,
        context: Some(128_000),
        hosted: true,
    }
}

pub const OLLAMA: Provider = local("Ollama", "http://localhost:11434", "OllamaApiChat");
pub const LLAMA_CPP: Provider = local("llama.cpp", "http://localhost:8080", "LlamaCppServer");
pub const LM_STUDIO: Provider = local("LM Studio", "http://localhost:1234", "OpenAI-Extended");
/// Its chat route applies the model's own prompt template, which its native one does not.
pub const KOBOLD_CPP: Provider = local("KoboldCpp", "http://localhost:5001", "OpenAI-Extended");
pub const ANTHROPIC: Provider = hosted("Anthropic", "https://api.anthropic.com/v1", "Claude");

pub const PROVIDERS: [Provider; 8] = [
    OLLAMA,
    LLAMA_CPP,
    LM_STUDIO,
    KOBOLD_CPP,
    hosted("OpenAI", "https://api.openai.com/v1", "OpenAI-Hosted"),
    ANTHROPIC,
    hosted(
        "OpenRouter",
        "https://openrouter.ai/api/v1",
        "OpenAI-Extended",
    ),
    hosted(
        "Gemini",
        "https://generativelanguage.googleapis.com/v1beta/openai",
        "Gemini",
    ),
];

impl Provider {
    /// The provider whose usual address this is.
    pub fn at(address: &Address) -> Option<&'static Self> {
        let origin = address.origin().replace("//127.0.0.1:", "//localhost:");
        let is_there = |provider: &&Self| origin_of(provider.address).as_ref() == Some(&origin);
        PROVIDERS.iter().find(is_there)
    }
}
