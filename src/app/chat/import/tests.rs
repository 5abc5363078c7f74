use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::{ExportReader, ExportedFiles, Found, Surroundings};
use crate::app::chat::Tree;
use crate::app::storage::file_kind::is_exported_chats;

macro_rules! cases {
    ($($name:literal),*) => {
        [$((
            include_str!(concat!("../../../../tests/exports/", $name)),
            include_str!(concat!("../../../../tests/exports/", $name, ".txt")),
        )),*]
    };
}

/// Each export, with an outline of its chats.
const CASES: [(&str, &str); 6] = cases![
    "chatgpt.json",
    "claude.json",
    "open-webui.json",
    "llama-cpp.jsonl",
    "llama-cpp.json",
    "silly-tavern.jsonl"
];

fn read(export: &str, piece_characters: usize) -> Vec<Found> {
    let mut files = ExportedFiles::default();
    files.add(0, "export/file-one-gull.png");
    files.add(1, "file_drawn.dat");
    let utc_offset = |_| 3_600_000;
    let mut reader = ExportReader::new(
        "mine.json",
        Surroundings {
            files: &files,
            utc_offset,
        },
    );
    let characters = Vec::from_iter(export.chars());
    let pieces = characters.chunks(piece_characters).map(String::from_iter);
    let mut found = Vec::from_iter(pieces.flat_map(|piece| reader.push(&piece)));
    found.extend(reader.finish());
    found
}

/// A line for each message, indented by its depth, with `*` on the branch that shows.
fn outline(found: &[Found]) -> String {
    let mut lines = Vec::new();
    for found in found {
        let imported = match found {
            Found::Chat(imported) => imported,
            Found::Empty => {
                lines.push("(empty)".to_owned());
                continue;
            }
            Found::Fault(fault) => {
                lines.push(fault.clone());
                continue;
            }
        };
        let (header, tree) = (
            &imported.chat.header,
            Tree::from_iter(imported.chat.messages.clone()),
        );
        lines.push(format!("# {} {:?}", header.title, header.system_prompt));
        let branch = tree.branch(header.selected);
        for message in tree.messages() {
            let mark = if branch.contains(&message.id) {
                "*"
            } else {
                "-"
            };
            let time = chrono::DateTime::from_timestamp_millis(message.sent_at).unwrap();
            let indent = " ".repeat(tree.path(message.id).len() - 1);
            let mut line = format!(
                "{indent}{mark} {:?} {time} {:?}",
                message.role, message.text
            );
            let images = imported
                .images
                .iter()
                .filter(|it| message.images.contains(&it.0));
            let details = [
                ("model", message.model.clone()),
                ("reasoning", message.reasoning.clone()),
            ]
            .into_iter()
            .chain(
                message
                    .files
                    .iter()
                    .map(|it| ("file", format!("{}: {}", it.name, it.text))),
            )
            .chain(images.map(|(_, image)| ("image", image.name.clone())));
            for (name, value) in details.filter(|(_, value)| !value.is_empty()) {
                line += &format!(" {name}={value:?}");
            }
            lines.push(line);
        }
    }
    lines.join("\n") + "\n"
}

fn ids(found: &[Found]) -> Vec<String> {
    let of_chat = |found: &Found| match found {
        Found::Chat(it) => Vec::from_iter(
            it.chat
                .messages
                .iter()
                .map(|message| format!("{}/{}", it.chat.header.id, message.id)),
        ),
        _ => Vec::new(),
    };
    found.iter().flat_map(of_chat).collect()
}

#[test]
fn each_export_gives_its_chats_however_it_is_saved_and_cut() {
    for (export, expected) in CASES {
        assert!(is_exported_chats(export.as_bytes()), "{expected}");
        let from_windows = format!("\u{feff}{}", export.replace('\n', "\r\n"));
        for (text, piece) in [(export, usize::MAX), (export, 1), (&from_windows, 7)] {
            assert_eq!(outline(&read(text, piece)), expected);
        }
    }
}

/// A second import finds the first one's chats by them.
#[test]
fn ids_never_change_and_a_later_export_keeps_them() {
    let export = CASES[5].0;
    let later = format!(
        "{export}{}",
        r#"{"name":"Ada","is_user":true,"mes":"More."}"#
    );
    let (first, second) = (ids(&read(export, 64)), ids(&read(&later, 64)));
    assert_eq!(first[0], "1eb256788fa41ff8/642916a70032ea23");
    assert!(first.iter().all(|id| second.contains(id)));
    assert_eq!(second.len(), first.len() + 1);
    let hidden = export.replacen(
        r#""mes": "Ahoy.""#,
        r#""mes": "Ahoy.", "is_system": true"#,
        1,
    );
    assert_eq!(ids(&read(&hidden, 64)), first[1..]);
}

#[test]
fn damage_is_named_and_the_rest_arrives() {
    let chat = |text| format!(r#"{{"chat_messages":[{{"sender":"human","text":"{text}"}}]}}"#);
    let (one, two, half_emoji) = (chat("One"), chat("Two"), chat(r"Cut \ud83d"));
    let circle = r#"{"mapping":{"a":{"parent":"a","message":{"author":{"role":"user"},"content":{"content_type":"text","parts":["Hi"]}}}}}"#;
    let cases = [
        (
            format!("[{one}, null, {two}]"),
            [
                "# One",
                "Entry 2 of mine.json was left out: it is no conversation.",
                "# Two",
            ],
        ),
        (
            format!(r#"[{one}, {{"name":"Bad","chat_messages":7}}, {two}]"#),
            [
                "# One",
                "Entry 2 of mine.json, “Bad”, was left out",
                "# Two",
            ],
        ),
        (
            format!("{one}\n{{\"chat_messages\": \"cut\n{two}"),
            [
                "# One",
                "mine.json is cut off or damaged at its entry 2",
                "# Two",
            ],
        ),
        (
            format!("[{one}, {two}, {}", &one[..20]),
            [
                "# One",
                "# Two",
                "mine.json is cut off or damaged at its entry 3",
            ],
        ),
        (
            format!("[{half_emoji}, {circle}, {two}]"),
            ["# Cut \u{fffd}", "(empty)", "# Two"],
        ),
    ];
    for (export, expected) in cases {
        let outlines = Vec::from_iter(read(&export, 5).chunks(1).map(outline));
        let fits = outlines
            .iter()
            .zip(expected)
            .all(|(it, start)| it.starts_with(start));
        assert!(
            fits && outlines.len() == expected.len(),
            "{export}: {outlines:?}"
        );
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_changed_export_gives_whole_trees_in_any_pieces(
        case in 0..CASES.len(),
        edits in prop::collection::vec((any::<prop::sample::Index>(), prop::sample::select(vec!["", "null", "\"q\"", "-1", "1e300", "[]", "{}", "\"\u{e200}\""])), 1..4),
        piece in 1..200_usize,
    ) {
        let mut values = Vec::from_iter(CASES[case].0.split(": ").map(str::to_owned));
        for (index, new) in edits {
            let value = index.get_mut(&mut values);
            value.replace_range(..value.find([',', '\n']).unwrap_or(0), new);
        }
        let export = values.join(": ");
        let found = read(&export, piece);
        prop_assert_eq!(outline(&found), outline(&read(&export, usize::MAX)));
        for found in found {
            if let Found::Chat(imported) = found {
                let messages = imported.chat.messages;
                let tree = Tree::from_iter(messages.clone());
                prop_assert!(messages.iter().all(|it| tree.parent(it.id) == it.parent));
            }
        }
    }
}
