use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::json;
use tabloom::engine::memory::{Embedding, read_facts, tokens};
use tabloom::engine::template::Filled;

/// Each line holds a word, and its stem as SQLite's Porter tokenizer gives it.
const STEMS: &str = include_str!("stems.txt");

#[test]
fn words_are_stemmed_as_porter_says() {
    let pairs = STEMS.lines().map(|line| line.split_once(' ').unwrap());
    let wrong = pairs.filter(|(word, stem)| tokens(word) != [*stem]);
    assert_eq!(Vec::from_iter(wrong), []);
}

#[test]
fn case_accents_and_punctuation_do_not_count() {
    let plain = tokens("sao joao s cafe viet οδος 東京");
    assert_eq!(tokens("SÃO-João's cafe\u{301}, (Việt) Οδός! 東京"), plain);
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn tokens_are_made_of_letters_and_digits(text in "(\\PC|[aeiouy]|ing|ed|s|ll| ){0,40}") {
        for token in tokens(&text) {
            prop_assert!(!token.is_empty() && token.chars().all(char::is_alphanumeric));
        }
    }

    #[test]
    fn facts_are_found_in_a_fence_and_among_prose(
        texts in vec("[^`]{0,20}", 0..4),
        prose in "[^`]{0,20}",
        bare_prose in "[^`{}\\[\\]]{0,20}",
    ) {
        let item = |text| json!({"title": "", "summary": text, "entities": [], "key_phrases": []});
        let list = json!(Vec::from_iter(texts.iter().map(item)));
        for reply in [format!("{prose}```json\r\n{list:#}\r\n```{prose}"), format!("{bare_prose}{list}{bare_prose}")] {
            let found = read_facts(&reply, false).into_iter().map(|fact| fact.text);
            prop_assert_eq!(&Vec::from_iter(found), &texts);
        }
    }

    #[test]
    fn scraps_of_json_give_no_fact(reply in "(```json|```|[{}\\[\\],:é]|\"title\"|\"summary\"|1){0,20}") {
        prop_assert_eq!(read_facts(&reply, true), []);
    }

    #[test]
    fn a_stored_vector_comes_back_exactly(values in vec(any::<f32>(), 0..40), other in vec(-1.0..1.0_f32, 0..40)) {
        let (vector, other) = (Embedding::new(values), Embedding::new(other));
        let back: Embedding = serde_json::from_value(json!(vector)).unwrap();
        prop_assert_eq!(json!(back), json!(vector));
        prop_assert_eq!(back.cosine(&other), vector.cosine(&other));
        prop_assert!(back.cosine(&other).abs() < 1.000_001);
    }

    #[test]
    fn brackets_are_replaced_in_one_pass(text in "(\\[A\\]|\\[|\\]|A|é){0,12}", value in "(\\[A\\]|é){0,2}") {
        let written = Filled { text: text.clone(), spans: Vec::new() };
        let filled = written.with_brackets(&[("[A]", &value)]).unwrap();
        prop_assert_eq!(&filled.text, &text.replace("[A]", &value));
        prop_assert!(filled.spans.iter().all(|span| filled.text[span.range.clone()] == value));
    }
}
