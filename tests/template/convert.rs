use tabloom::engine::template::Syntax::{Jinja, Plain};
use tabloom::engine::template::convert;

#[test]
fn converts_both_ways() {
    let pairs = [
        ("Hi {who}.\n", "Hi {{ who }}.\n\n"),
        ("{a[b][0][c d]}", "{{ a.b[0][\"c d\"] }}"),
        (
            "{home-town} {1st[0]} {none}",
            "{{ 'home-town'|variable }} {{ ('1st'|variable)[0] }} {{ 'none'|variable }}",
        ),
        (
            "{{{who}}} {{% {{\"a\": 1}}",
            "{{ '{' }}{{ who }}} {{ '{' }}% {\"a\": 1}",
        ),
    ];
    for (plain, jinja) in pairs {
        assert_eq!(convert(plain, Plain, Jinja).unwrap(), jinja);
        assert_eq!(convert(jinja, Jinja, Plain).unwrap(), plain);
    }
}

#[test]
fn applies_white_space_control_and_raw_blocks() {
    let jinja = "a {{- b.0 -}} c{# note #}{% raw %}{{ d }}{% endraw %}";
    assert_eq!(convert(jinja, Jinja, Plain).unwrap(), "a{b[0]}c{{{{ d }}}}");
}

#[test]
fn says_what_has_no_plain_form() {
    for tag in [
        "{% set a = 1 %}",
        "{{ a|upper }}",
        "{{ a[-1] }}",
        "{{ a['[x]'] }}",
        "{{ true }}",
    ] {
        let error = convert(&format!("{{{{ a }}}}\né {tag}"), Jinja, Plain).unwrap_err();
        let expected = format!("line 2, column 3: {tag} has no plain form.");
        assert!(error.to_string().starts_with(&expected), "{error}");
    }
}
