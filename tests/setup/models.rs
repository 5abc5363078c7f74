//! What Connect makes of each kind of list of models, and what a model is then sent.

use serde_json::{Value, json};
use tabloom::app::in_tab;
use tabloom::app::setup::parameters::Offer;
use tabloom::app::setup::{Edits, Failure, Model, Server, servers};
use tabloom::engine::config::Files;

use crate::connect::probe;
use crate::{hello, json_at, run};

fn listing(entries: Value) -> Value {
    json!({ "/v1/models": { "data": entries } })
}

fn with_routes(mut routes: Value, more: Value) -> Value {
    let more = more.as_object().unwrap().clone();
    routes.as_object_mut().unwrap().extend(more);
    routes
}

fn ollama(more: Value) -> Value {
    let routes = json!({
        "/v1/models": { "data": [{ "id": "a:latest" }, { "id": "b:latest" }] },
        "/api/version": { "version": "0.24.0" },
        "/api/show": { "model_info": { "llama.context_length": 131072 } },
    });
    with_routes(routes, more)
}

fn lm_studio(native: Value) -> Value {
    let entry = |id| json!({ "id": id, "owned_by": "organization_owner" });
    with_routes(listing(json!(["a", "b", "c"].map(entry))), native)
}

fn router(arguments: &str) -> Value {
    let status = json!({ "value": "unloaded", "args": Vec::from_iter(arguments.split(' ')) });
    let entries = json!([{ "id": "a", "owned_by": "llamacpp", "status": status }]);
    let props = json!({ "/props": { "default_generation_settings": { "n_ctx": 0 } } });
    with_routes(listing(entries), props)
}

fn setup_with(server: Server) -> Files {
    let mut files = Edits::default().files();
    servers::connect(&mut files, server);
    files
}

#[test]
fn the_first_model_that_can_chat_is_picked() {
    let passed_over = [
        json!({ "id": "Qwen3-Embedding-4B" }),
        json!({ "id": "whisper-large-v3" }),
        json!({ "id": "meta-llama/llama-guard-4" }),
        json!({ "id": "models/imagen-4" }),
        json!({ "id": "gpt-4-0613" }),
        json!({ "id": "gpt-4" }),
        json!({ "id": "a", "shutdown_date": "2026-10-23" }),
        json!({ "id": "a", "expiration_date": "2026-10-23" }),
        json!({ "id": "a", "active": false }),
        json!({ "id": "a", "type": "image" }),
        json!({ "id": "a", "capabilities": { "completion_chat": false } }),
        json!({ "id": "a", "architecture": { "output_modalities": ["audio"] } }),
        json!({ "id": "a", "status": { "args": ["llama-server", "--embeddings"] } }),
    ];
    for first in passed_over {
        let entries = json!([first, { "id": "b", "shutdown_date": null }, { "id": "c" }]);
        let found = probe("localhost:9", "", listing(entries)).unwrap();
        assert_eq!((&*found.model, found.models.len()), ("b", 3), "{first}");
    }

    let gemini = ["models/gemini-2.5-flash", "models/gemini-flash-latest"];
    let cases = [
        (
            ollama(json!({ "/api/show a:latest": { "capabilities": ["embedding"] } })),
            "b:latest",
        ),
        (
            listing(json!([{ "id": "a" }, { "id": "b", "status": { "value": "loaded" } }])),
            "b",
        ),
        (
            listing(json!(gemini.map(|id| json!({ "id": id })))),
            gemini[1],
        ),
        (
            lm_studio(
                json!({ "/api/v1/models": { "models": [{ "key": "a", "type": "embedding" }] } }),
            ),
            "b",
        ),
    ];
    for (routes, model) in cases {
        assert_eq!(probe("localhost:9", "", routes).unwrap().model, model);
    }
}

#[test]
fn a_server_whose_models_cannot_chat_connects_only_by_a_typed_name() {
    let routes = ollama(json!({ "/api/show": { "capabilities": ["embedding"] } }));
    assert_eq!(
        probe("localhost:9", "", routes.clone()),
        Err(Failure::NoModels)
    );
    assert_eq!(
        probe("localhost:9", "b:latest", routes).unwrap().model,
        "b:latest"
    );
}

#[test]
fn the_context_is_the_one_that_the_server_runs_the_model_with() {
    let loaded = json!({ "models": [{ "name": "a:latest", "context_length": 32768 }] });
    let instance = json!({ "id": "b", "config": { "context_length": 20000 } });
    let v1 = json!({ "models": [
        { "key": "a", "type": "llm", "max_context_length": 131072, "loaded_instances": [] },
        { "key": "renamed", "type": "llm", "max_context_length": 131072, "loaded_instances": [instance] },
    ] });
    let v0 = json!({ "data": [{ "id": "c", "max_context_length": 131072, "loaded_context_length": 9000 }] });
    let cases = [
        (
            router("llama-server --ctx-size 65536 --model a.gguf"),
            65536,
        ),
        (router("llama-server -c 1 -c 16384"), 16384),
        (router("llama-server --ctx-size 6000 --parallel 2"), 3000),
        (
            router("llama-server --ctx-size 6000 -np 2 --kv-unified"),
            6000,
        ),
        (router("llama-server --ctx-size 0"), 4096),
        (router("llama-server --ctx-size"), 4096),
        (lm_studio(json!({ "/api/v1/models": v1 })), 20000),
        (
            lm_studio(
                json!({ "/api/v1/models": { "error": "Unexpected endpoint" }, "/api/v0/models": v0 }),
            ),
            9000,
        ),
        (lm_studio(json!({})), 4096),
        (ollama(json!({ "/api/ps": loaded })), 32768),
        (
            ollama(json!({ "/api/show": { "parameters": "seed 1\nnum_ctx      24000" } })),
            24000,
        ),
        (
            ollama(json!({ "/api/show": { "model_info": { "bert.context_length": 2048 } } })),
            2048,
        ),
        (ollama(json!({})), 4096),
    ];
    for (routes, context) in cases {
        let found = probe("localhost:9", "", routes.clone()).unwrap();
        assert_eq!(found.context, Some(context), "{routes}");
    }
}

#[test]
fn ollama_is_sent_a_context_size_only_for_a_model_that_has_its_own() {
    let mut files = setup_with(probe("localhost:9", "", ollama(json!({}))).unwrap());
    let mut sent_after = |change: fn(&mut Server)| {
        let mut mine = servers::my_server(&files).unwrap();
        change(&mut mine);
        servers::choose(&mut files, &mine);
        let sent = run(&files, "Plain", hello())[0].body["options"]["num_ctx"].as_u64();
        (mine.context, sent)
    };
    assert_eq!(sent_after(|_| {}), (Some(4096), None));
    assert_eq!(
        sent_after(|it| it.set_context(Some(50_000))),
        (Some(50_000), Some(50_000))
    );
    assert_eq!(
        sent_after(|it| it.pick_model("b:latest")),
        (Some(4096), None)
    );
    assert_eq!(
        sent_after(|it| it.pick_model("a:latest")),
        (Some(50_000), Some(50_000))
    );
}

#[test]
fn prefill_is_left_on_only_where_it_is_known_to_work() {
    let llama_cpp = |rendered: Value| {
        let routes = listing(json!([{ "id": "a", "owned_by": "llamacpp" }]));
        with_routes(routes, json!({ "/apply-template": rendered }))
    };
    let cases = [
        (
            llama_cpp(json!({ "prompt": "assistant\nOne, two" })),
            "LlamaCppServer",
            None,
        ),
        (
            llama_cpp(json!({ "prompt": "One, two<|im_end|>\n" })),
            "LlamaCppServer",
            Some(false),
        ),
        (
            listing(json!([{ "id": "a", "owned_by": "vllm" }])),
            "vLLM",
            None,
        ),
        (ollama(json!({})), "OllamaApiChat", Some(false)),
        (lm_studio(json!({})), "LM-Studio", Some(false)),
        (listing(json!([{ "id": "a" }])), "Open-AI-API", Some(false)),
    ];
    for (routes, api_type, prefill) in cases {
        let found = probe("localhost:9", "", routes).unwrap();
        assert_eq!(
            (&*found.api_type, found.supports_prefill),
            (api_type, prefill)
        );
    }
}

#[test]
fn openrouter_lists_its_models_to_anyone_so_its_key_is_checked_apart() {
    let connect = |key: Value| {
        let routes = json!({ "/api/v1/models": { "data": [{ "id": "m" }] }, "/api/v1/key": key });
        probe("https://openrouter.ai/api/v1", "", routes).map(|found| found.model)
    };
    assert_eq!(connect(json!(401)), Err(Failure::BadKey));
    assert_eq!(connect(json!({ "data": {} })), Ok("m".to_owned()));
}

#[test]
fn a_setting_waits_for_a_model_that_takes_it() {
    let routes = listing(json!([{ "id": "gpt-4.1" }, { "id": "gpt-5.5" }]));
    let mut server = probe("https://api.openai.com/v1", "", routes).unwrap();
    server.set_sampler("temperature", Some(0.5));
    server
        .samplers
        .insert("thinkingMode".into(), "xhigh".into());
    let cases = [
        ("gpt-4.1", json!(0.5), Value::Null),
        ("gpt-5.5", Value::Null, json!("xhigh")),
    ];
    for (model, temperature, effort) in cases {
        server.pick_model(model);
        let files = setup_with(server.clone());
        let body = run(&files, "Plain", hello()).remove(0).body;
        assert_eq!(
            (&body["temperature"], &body["reasoning"]["effort"]),
            (&temperature, &effort)
        );
        assert_eq!(
            Offer::of(&files, &server).includes("temperature"),
            !temperature.is_null()
        );
    }
}

#[test]
fn a_refresh_brings_a_server_of_an_earlier_release_up_to_date() {
    let anthropic = listing(json!([{ "id": "a:latest" }]));
    let vllm = listing(json!([{ "id": "a:latest", "owned_by": "vllm" }]));
    let cases = [
        (
            "https://api.anthropic.com",
            anthropic,
            "Claude",
            json!({ "apiTypeConfigFileName": "Anthropic" }),
        ),
        (
            "localhost:9",
            vllm.clone(),
            "Open-AI-API",
            json!({ "apiTypeConfigFileName": "vLLM" }),
        ),
        (
            "localhost:9",
            vllm,
            "mlx-lm",
            json!({ "apiTypeConfigFileName": "mlx-lm" }),
        ),
        (
            "localhost:9",
            ollama(json!({})),
            "OllamaApiChat",
            json!({ "backendSupportsPrefill": false, "serverContextSize": 4096, "maxContextTokenSize": 4096 }),
        ),
    ];
    for (address, routes, former_type, expected) in cases {
        let found = probe(address, "", routes).unwrap();
        let (name, context) = (found.name.clone(), Some(8192));
        let mut files = setup_with(Server {
            api_type: former_type.into(),
            supports_prefill: None,
            context,
            models: vec![Model {
                context,
                ..Model::named("a:latest")
            }],
            ..found.clone()
        });
        servers::renew(&mut files, &name, found);
        let mine = json_at(&files, "Configs/Endpoints/tabloom/My model.json");
        for (key, value) in expected.as_object().unwrap() {
            assert_eq!(&mine[key], value, "{name}: {key}");
        }
    }
}

#[test]
fn a_part_of_a_split_model_is_known_under_any_name_that_a_download_gives_it() {
    let cases = [
        ("big-00001-of-00003.gguf", false),
        ("big-00001-of-00003 (1).gguf", false),
        ("big-00002-of-00003.gguf.crdownload", false),
        ("whole-00001-of-00001.gguf", true),
        ("best-of-2025.gguf", true),
    ];
    for (name, is_whole) in cases {
        assert_eq!(in_tab::model_name(name) != "big", is_whole, "{name}");
    }
}
