use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};
use serde_json::json;
use tabloom::engine::template::Syntax::{Jinja, Plain};
use tabloom::engine::template::{Template, convert};

use crate::{Sample, fill, marked};

const FRAGMENTS: &[&str] = &[
    "{",
    "}",
    "{{",
    "}}",
    "{%",
    "%}",
    "{#",
    "#}",
    "[",
    "]",
    "0",
    "-",
    " ",
    "\n",
    "\r",
    "é",
    "'",
    "\\",
    "who",
    "{who}",
    "{home-town}",
    "{tags[1]}",
    "{map[a b]}",
    "{{ who }}",
    "{% raw %}",
    "{% endraw %}",
];

const CALLS: &[&str] = &[
    "|batch",
    "|center",
    "|default",
    "|dictsort",
    "|float",
    "|format",
    "|groupby",
    "|indent",
    "|int",
    "|join",
    "|map",
    "|max",
    "|replace",
    "|round",
    "|selectattr",
    "|slice",
    "|sort",
    "|sum",
    "|tojson",
    "|trim",
    "|truncate",
    "|unique",
    ".count",
    ".endswith",
    ".find",
    ".format",
    ".get",
    ".join",
    ".replace",
    ".rsplit",
    ".split",
    ".splitlines",
    ".strip",
    ".title",
    " ~ range",
    " is divisibleby",
];

const VALUES: &[&str] = &[
    "0",
    "2",
    "-1",
    "-9223372036854775808",
    "9223372036854775807",
    "x",
    "1e308",
    "''",
    "'é😀 İ'",
    "'{}%s'",
    "none",
    "on",
    "absent",
    "tags",
    "mixed",
    "map",
    "messages",
    "(1, 'a')",
];

fn soup() -> impl Strategy<Value = String> {
    vec(select(FRAGMENTS), 0..12).prop_map(|parts| parts.concat())
}

/// Valid expressions, with `J` wherever `~` can stand.
fn expression() -> impl Strategy<Value = String> {
    const SHAPES: &[&str] = &[
        "A J B",
        "A J B",
        "(A) J -n J B",
        "A + B",
        "(A if B else A)",
        "(not A)",
        "(A == B)",
        "(A not in B)",
        "(A or B)",
        "[A, B][1]",
        "{'if': A}.if",
        "A|replace(B, new=A)",
        "(A is not none J B)",
        "A J n * 2",
    ];
    let leaf = select(&["who", "'a'", "map.k", "n|string"][..]).prop_map(str::to_owned);
    leaf.prop_recursive(3, 12, 2, |inner| {
        (select(SHAPES), inner.clone(), inner)
            .prop_map(|(shape, a, b)| shape.replace('A', &a).replace('B', &b))
    })
}

proptest! {
    #![proptest_config(Config {
        cases: 1000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn no_text_panics(source in soup()) {
        for (syntax, other) in [(Plain, Jinja), (Jinja, Plain)] {
            let _ = Template::parse(&source, syntax).map(|template| template.variables());
            let _ = fill(&source, syntax);
            let _ = convert(&source, syntax, other);
        }
    }

    #[test]
    fn no_argument_panics(value in select(VALUES), call in select(CALLS), args in vec(select(VALUES), 0..4)) {
        let _ = fill(&format!("{{{{ ({value}){call}({}) }}}}", args.join(", ")), Jinja);
    }

    #[test]
    fn text_without_braces_is_unchanged(source in "[^{}\r]{0,30}x") {
        for syntax in [Plain, Jinja] {
            prop_assert_eq!(&fill(&source, syntax).unwrap().text, &source);
        }
    }

    #[test]
    fn values_arrive_unchanged_within_their_spans(value in soup()) {
        let value = value + ".";
        let sample = Sample::of(json!({ "agent1Output": value, "who": "Pilot" }));
        for (source, syntax) in [("é{agent1Output}|{who}", Plain), ("é{{ agent1Output }}|{{ who }}", Jinja)] {
            let filled = sample.fill(source, syntax).unwrap();
            prop_assert_eq!(&filled.text, &format!("é{value}|Pilot"));
            prop_assert_eq!(marked(&filled), [("agent1Output", value.as_str()), ("who", "Pilot")]);
        }
    }

    /// On strings and whole numbers, minijinja's own `~` is right.
    #[test]
    fn concatenation_keeps_its_precedence(expression in expression()) {
        let source = format!("{{{{ {} }}}}", expression.replace('J', "~"));
        let context = minijinja::context! { who => "Pilot", n => 3, map => minijinja::context! { k => "v" } };
        let mut reference = minijinja::Environment::new();
        reference.add_filter("replace", |text: String, old: String, options: minijinja::value::Kwargs| {
            options.get::<String>("new").map(|new| text.replace(&old, &new))
        });
        if let Ok(expected) = reference.render_str(&source, context) {
            prop_assert_eq!(fill(&source, Jinja).unwrap().text, expected);
        }
    }

    #[test]
    fn converting_keeps_the_result(source in soup()) {
        let filled = fill(&source, Plain).unwrap();
        let jinja = convert(&source, Plain, Jinja).unwrap();
        prop_assert_eq!(&fill(&convert(&jinja, Jinja, Plain).unwrap(), Plain).unwrap().text, &filled.text);
        // An unknown placeholder stays as typed, whereas Jinja2 prints nothing.
        if Template::plain(&source).variables().len() == filled.spans.len() {
            prop_assert_eq!(fill(&jinja, Jinja).unwrap().text, filled.text);
        }
    }
}
