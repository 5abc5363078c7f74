use tabloom::engine::template::python::{float_form, respace_json, spaced_json};

#[test]
fn floats_take_an_exponent_where_python_does() {
    for text in [
        "0.0",
        "-0.0",
        "2.5",
        "100.0",
        "0.0001",
        "1e-05",
        "1.25e-05",
        "-9.999e-05",
        "9.9e-06",
        "9999999999999998.0",
        "1e+16",
        "-1.5e+300",
        "5e-324",
        "inf",
        "nan",
    ] {
        assert_eq!(float_form(text.parse().unwrap()), text);
    }
}

#[test]
fn json_is_spaced() {
    let json =
        r#" {"z":[1,2.50,1e2,true,null,{},[]],"é":"\"\\\/\b\f\n\r\t\u0001😀","z2":1,"z2":-2} "#;
    let expected = r#"{"z": [1, 2.5, 100.0, true, null, {}, []], "\u00e9": "\"\\/\b\f\n\r\t\u0001\ud83d\ude00", "z2": -2}"#;
    assert_eq!(spaced_json(&serde_json::from_str(json).unwrap()), expected);
    assert_eq!(respace_json(json).unwrap(), expected);
}

#[test]
fn respacing_keeps_the_digits_of_integers() {
    let digits = "1234567890".repeat(40);
    assert_eq!(
        respace_json(&format!("[-{digits},0]")).unwrap(),
        format!("[-{digits}, 0]")
    );
}

#[test]
fn respacing_refuses_broken_and_deep_json() {
    assert!(respace_json("[1,]").is_err());
    let deep = |depth| respace_json(&("[".repeat(depth) + &"]".repeat(depth)));
    assert!(deep(128).is_ok());
    assert!(deep(9999).unwrap_err().to_string().contains("limit of 128"));
}
