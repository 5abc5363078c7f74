//! A node type's name and keys are spelled only in its own module.

use std::fs;
use std::path::Path;

use tabloom::engine::config::Shape;
use tabloom::engine::nodes::NODE_TYPES;

/// Where a word that is also a node's key means something else, or must be named in a message.
const OTHER_USES: [(&str, &str); 4] = [
    ("src/app/publish/landing.rs", "systemPrompt"),
    ("src/engine/documents/settings.rs", "embeddingEndpointName"),
    ("src/engine/llm/structured.rs", "structuredOutputFile"),
    ("src/ui/playground/suite/detail.rs", "Repeat"),
];

#[test]
fn no_code_outside_the_node_modules_spells_a_node_type_or_its_keys() {
    let of_other_files = [Shape::User.fields(), Shape::Endpoint.fields()].concat();
    let of_settings = [
        Shape::MemorySettings.fields(),
        Shape::CompactorSettings.fields(),
    ]
    .concat();
    let fields = NODE_TYPES.iter().flat_map(|it| it.fields());
    let keys = fields.chain(of_settings).map(|field| field.key);
    // Plain words such as `url` and `content` have many uses.
    let keys = keys.filter(|key| !key.chars().all(|c| c.is_ascii_lowercase()));
    let keys = keys.filter(|key| of_other_files.iter().all(|field| field.key != *key));
    let mut words = Vec::from_iter(NODE_TYPES.iter().map(|it| it.name).chain(keys));
    words.sort();
    words.dedup();

    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let (mut waiting, mut spelled) = (vec![root.join("src")], Vec::new());
    while let Some(path) = waiting.pop() {
        let name = path.strip_prefix(root).unwrap();
        if name == Path::new("src/engine/nodes") || name == Path::new("src/released") {
            continue;
        }
        if path.is_dir() {
            waiting.extend(fs::read_dir(&path).unwrap().map(|it| it.unwrap().path()));
        } else if path.extension().is_some_and(|it| it == "rs") && !path.ends_with("tests.rs") {
            let text = fs::read_to_string(&path).unwrap();
            let code = text.lines().take_while(|it| *it != "mod tests {");
            let code = code.filter(|it| !it.trim_start().starts_with("//"));
            let code = String::from_iter(code);
            let found = words
                .iter()
                .filter(|it| code.contains(&format!("\"{it}\"")));
            spelled.extend(found.map(|word| (name.to_str().unwrap().replace('\\', "/"), *word)));
        }
    }
    spelled.sort();
    assert_eq!(
        spelled,
        OTHER_USES.map(|(file, word)| (file.to_owned(), word)),
        "Ask the node type through a FieldRole or its Abilities, or use engine::nodes::keys."
    );
}
