use tabloom::engine::template::Syntax::Plain;

use crate::{Sample, fill, marked, named};

const CASES: &[(&str, &str)] = &[
    ("", ""),
    ("{who} of {home-town}, {café}\n", "Pilot of Oslo, open\n"),
    (
        "{n} {x} {on} {nothing} {mixed}",
        "3 2.5 True None ['a', 1, 1.0, True, None]",
    ),
    ("{nobody} {thé} {{x}}", "{nobody} {thé} {x}"),
    ("{{who}} {{{who}}} {{{{who}}}}", "{who} {Pilot} {{who}}"),
    // A lone brace anywhere keeps every other as typed.
    (
        r#"{"a": {"n": {n}, "e": {}}}"#,
        r#"{"a": {"n": 3, "e": {}}}"#,
    ),
    ("{{who}} {who} }", "{{who}} Pilot }"),
    ("{{a}} {", "{{a}} {"),
    ("{{a}} {}", "{{a}} {}"),
    ("{{a}} { who }", "{{a}} { who }"),
    (
        "{{a}} {who:>9} {who!r} {map.k}",
        "{{a}} {who:>9} {who!r} {map.k}",
    ),
    ("{{a}} {tags[]} {tags[0]x}", "{{a}} {tags[]} {tags[0]x}"),
    // Any variable's name makes a placeholder.
    (
        "{{a}} {my pet.name} {my toys[0]} {my toys[1]}",
        "{a} Rex ball {my toys[1]}",
    ),
    (
        "{{a}} {my cat.name} {my pet.name}",
        "{{a}} {my cat.name} Rex",
    ),
    (
        "{tags[1]} {map[a b][0]} {people[0][pet]}",
        "fig 1 {'name': 'Rex'}",
    ),
    (
        "{messages[0]}",
        "{'role': 'system', 'content': 'Be brief.'}",
    ),
    (
        "{{a}} {tags[3]} {tags[-1]} {tags[+1]}",
        "{a} {tags[3]} {tags[-1]} {tags[+1]}",
    ),
    (
        "{who[0]} {map['k']} {messages[9][role]}",
        "{who[0]} {map['k']} {messages[9][role]}",
    ),
    // Only a custom string is filled in, and only one level deep.
    ("{nested}", "Pilot { who }"),
    ("{outer}", "<{who} {{ who }}>"),
    ("{map[0]} {messages[1][content]}", "{who} What's {who}?"),
];

#[test]
fn fills_in_placeholders() {
    for (source, expected) in CASES {
        assert_eq!(fill(source, Plain).unwrap().text, *expected, "{source}");
    }
}

#[test]
fn marks_each_known_placeholder() {
    let filled = fill("é {who} {nobody} {tags[1]}{nested}", Plain).unwrap();
    let expected = [
        ("who", "Pilot"),
        ("tags[1]", "fig"),
        ("nested", "Pilot { who }"),
    ];
    assert_eq!(marked(&filled), expected);
}

#[test]
fn asks_only_for_what_it_uses() {
    let sample = Sample::new();
    sample.fill("{who}{who}{messages[2][role]}", Plain).unwrap();
    assert_eq!(*sample.asked.borrow(), ["who", "messages", "message 2"]);
}

#[test]
fn lists_its_variables() {
    assert_eq!(
        named(r#"{a} {{b}} {c-d[0]} {"e": 1}"#, Plain),
        ["a@1", "c-d@11"]
    );
}
