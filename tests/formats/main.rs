//! A stored sample of each format can still be read. See README.md.

use serde_json::Value;
use tabloom::chat::record::{Record, Unreadable};

#[test]
fn chats() {
    still_reads::<tabloom::chat::Header>("header");
    still_reads::<tabloom::chat::library::Page>("page");
    still_reads::<tabloom::chat::Draft>("draft");
    still_reads::<tabloom::chat::Image>("image");
    still_reads::<tabloom::chat::backup::Backup>("backup");
}

#[test]
fn setup_files() {
    still_reads::<tabloom::chat::setup::StoredFile>("setup-file");
}

#[test]
fn keys() {
    still_reads::<tabloom::chat::setup::Grant>("grant");
    still_reads::<tabloom::chat::setup::TabKeys>("tab-keys");
}

#[test]
fn traces() {
    still_reads::<tabloom::chat::trace::Trace>("trace");
}

#[test]
fn playground_drafts() {
    still_reads::<tabloom::chat::playground::Draft>("playground-draft");
}

fn still_reads<T: Record>(name: &str) {
    let json = |text: &str| serde_json::from_str::<Value>(text).unwrap();
    for version in 1..=T::VERSION {
        let path = format!("tests/formats/{name}.v{version}.json");
        let text = std::fs::read_to_string(&path).unwrap_or_else(|e| panic!("{path}: {e}"));
        let record = T::decode(&text).unwrap_or_else(|e| panic!("{path}: {e}"));
        let mut sample = json(&text);
        assert_eq!(sample["version"], version, "{path}");
        if version == T::VERSION {
            assert_eq!(json(&record.encode()), sample, "{path}");
            sample["version"] = (version + 1).into();
            let refusal = T::decode(&sample.to_string()).err();
            assert_eq!(refusal, Some(Unreadable::Newer(version + 1)), "{path}");
        }
    }
}
