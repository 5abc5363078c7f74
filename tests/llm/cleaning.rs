//! Streamed cleaning, against a plain reading of the rules on the whole text.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use serde_json::{Value, json};
use tabloom::engine::conversation::Role;
use tabloom::engine::llm::{NodeCleaning, Options};

use crate::rig::{DONE, Outcome, build, chunk, cut, profile, read, seeded, stream};

const STAMP: &str = "[Sent less than a minute ago]";
const WORDS: &[&str] = &[
    "<t>", "<T>", "</t>", "</T>", "<", "</", " ", "\n", "\u{a0}", "a", "ab", "é🌳", "Ann", "Lee",
    ":", "Ann Lee:", STAMP,
];

#[derive(Clone, Debug)]
struct Rules {
    closing_only: bool,
    grace: usize,
    node_prefixes: Vec<String>,
    endpoint_prefixes: Vec<String>,
    strip_stamp: bool,
    trim_end: bool,
    speaker: Option<&'static str>,
}

fn text(words: usize) -> impl Strategy<Value = String> {
    vec(select(WORDS), 0..=words).prop_map(|words| words.concat())
}

prop_compose! {
    fn rules()(
        (closing_only, strip_stamp, trim_end) in any::<(bool, bool, bool)>(),
        grace in 0..12usize,
        node_prefixes in vec(text(2), 0..4),
        endpoint_prefixes in vec(text(2), 0..4),
        speaker in select(&[None, Some("Ann:"), Some("Ann Lee:")][..]),
    ) -> Rules {
        Rules { closing_only, grace, node_prefixes, endpoint_prefixes, strip_stamp, trim_end, speaker }
    }
}

impl Rules {
    fn without_thinking(&self, text: &str) -> Option<String> {
        let lower = text.to_ascii_lowercase();
        let start = if self.closing_only {
            0
        } else {
            lower.find("<t>")?
        };
        let end = start + lower[start..].find("</t>")? + "</t>".len();
        (text[..start].chars().count() <= self.grace)
            .then(|| [&text[..start], &text[end..]].concat())
    }

    fn clean_whole(&self, raw: &str) -> String {
        let text = self.without_thinking(raw).unwrap_or(raw.to_owned());
        let mut text = text.trim_start();
        let steps: [Vec<&str>; 3] = [
            self.node_prefixes.iter().map(String::as_str).collect(),
            self.endpoint_prefixes
                .iter()
                .map(|prefix| prefix.trim())
                .collect(),
            self.strip_stamp.then_some(STAMP).into_iter().collect(),
        ];
        for prefixes in steps {
            let mut prefixes = prefixes.into_iter().filter(|prefix| !prefix.is_empty());
            text = prefixes
                .find_map(|prefix| text.strip_prefix(prefix))
                .unwrap_or(text)
                .trim_start();
        }
        if self.trim_end {
            text = text.trim_end();
        }
        let names_speaker = text.split(' ').next().unwrap().ends_with(':');
        match self.speaker {
            Some(cue) if !text.starts_with(cue) && !names_speaker => format!("{cue} {text}"),
            _ => text.to_owned(),
        }
    }

    fn clean_streamed(&self, chunks: &[String]) -> Outcome {
        let settings = json!({
            "expectOnlyClosingThinkTag": self.closing_only,
            "openingTagGracePeriod": self.grace,
            "removeCustomTextFromResponseStartEndpointWide": true,
            "responseStartTextToRemoveEndpointWide": self.endpoint_prefixes,
            "trimBeginningAndEndLineBreaks": self.trim_end,
        });
        let cleaning = NodeCleaning {
            prefixes: &self.node_prefixes,
            strip_stamp: self.strip_stamp,
            speaker: self.speaker,
            continues: false,
        };
        clean(settings, cleaning, chunks)
    }
}

/// Streams `chunks`, one in each read, from an endpoint that removes `<t>…</t>`.
fn clean(mut settings: Value, cleaning: NodeCleaning, chunks: &[impl AsRef<str>]) -> Outcome {
    settings["removeThinking"] = true.into();
    settings["startThinkTag"] = "<t>".into();
    settings["endThinkTag"] = "</t>".into();
    let options = Options {
        cleaning,
        ..Options::default()
    };
    let request = build(
        &profile("Open-AI-API", settings),
        &[(Role::User, "Hello")],
        &options,
    );
    let reads = chunks.iter().map(|text| read(chunk(text.as_ref())));
    stream(&request, reads.chain([read(DONE)]))
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn any_cut_is_cleaned_like_the_whole_text(rules in rules(), raw in text(10), cuts in vec(any::<Index>(), 0..20)) {
        let characters: Vec<_> = raw.chars().collect();
        let chunks: Vec<_> = cut(&characters, &cuts).into_iter().map(String::from_iter).collect();
        let outcome = rules.clean_streamed(&chunks);
        prop_assert_eq!(outcome.pieces.concat(), rules.clean_whole(&raw));
        prop_assert_eq!(outcome.result.unwrap().text, rules.clean_whole(&raw));
    }
}

#[test]
fn only_what_may_still_go_is_held_back() {
    let prefixes = ["Answer:".to_owned()];
    let cleaning = NodeCleaning {
        prefixes: &prefixes,
        ..NodeCleaning::default()
    };
    let chunks = ["An", "t <", "b> ", "x<", "t>hm", "m</", "t>y ", " "];
    let outcome = clean(
        json!({"trimBeginningAndEndLineBreaks": true}),
        cleaning,
        &chunks,
    );
    assert_eq!(outcome.pieces, ["Ant", " <b>", " x", "y"]);
    assert_eq!(outcome.result.unwrap().reasoning, "hmm");
}

#[test]
fn a_continuation_keeps_its_leading_space_and_gets_no_label() {
    let cleaning = NodeCleaning {
        continues: true,
        speaker: Some("Ann:"),
        ..NodeCleaning::default()
    };
    assert_eq!(
        clean(json!({}), cleaning, &[" ", "and on"])
            .result
            .unwrap()
            .text,
        " and on"
    );
}
