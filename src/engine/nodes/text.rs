//! Nodes that make text from text, with no model.

use indexmap::IndexMap;
use serde_json::Value;
use serde_json::value::RawValue;

use super::pieces::{Count, End};
use super::{Immediate, NodeContext, NodeType, Purpose, note_on_missing};
use crate::engine::config::Printed;
use crate::engine::config::fields::{Field, FieldKind, FieldRole, FieldValue, Reader, fields, key};
use crate::engine::template::{Template, python};
use crate::engine::{Result, limits};

pub const STATIC_RESPONSE: NodeType =
    NodeType::new::<StaticResponse>("StaticResponse", "Gives a filled-in text, with no model.")
        .called("Write a text", Purpose::Text);

fields! {
    pub struct StaticResponse {
        /// The output.
        #[label = "Text"]
        content: Template = key("content").common() => FieldRole::PassedOn,
    }
}

impl Immediate for StaticResponse {
    fn output(&self, node: &dyn NodeContext) -> Result<String> {
        node.fill(&self.content)
    }
}

pub const STRING_CONCATENATOR: NodeType =
    NodeType::new::<StringConcatenator>("StringConcatenator", "Joins several texts.")
        .called("Join texts", Purpose::Text);

fields! {
    pub struct StringConcatenator {
        /// The texts to join.
        #[label = "Texts"]
        strings: AnyList = key("strings").common() => FieldRole::PassedOn,
        /// What stands between two of them.
        #[label = "Separator"]
        delimiter: String = key("delimiter").common(),
    }
}

/// Templates, or none if the value is no list.
#[derive(Default)]
struct AnyList(Vec<Template>);

impl FieldValue for AnyList {
    const KIND: FieldKind = FieldKind::Templates;

    fn parse(value: &Value, field: &Field, reader: &mut Reader) -> Result<Self> {
        match value {
            Value::Array(_) => FieldValue::parse(value, field, reader).map(Self),
            _ => Ok(Self::default()),
        }
    }
}

impl Immediate for StringConcatenator {
    fn output(&self, node: &dyn NodeContext) -> Result<String> {
        let mut text = String::new();
        for (index, template) in self.strings.0.iter().enumerate() {
            if index > 0 {
                text.push_str(&self.delimiter);
            }
            text.push_str(&node.fill(template)?);
            limits::check_size("the joined text", text.len(), limits::TEXT_BYTES)?;
        }
        Ok(text)
    }
}

pub const JSON_EXTRACTOR: NodeType = NodeType::new::<JsonExtractor>(
    "JsonExtractor",
    "Gives one value of a JSON object; nothing if it is not there.",
)
.called("Take a value from JSON", Purpose::Text);

fields! {
    pub struct JsonExtractor {
        /// A JSON object, bare or in a code fence.
        #[label = "JSON text"]
        json: Template = key("jsonToExtractFrom").common() => FieldRole::PassedOn,
        /// The top-level key whose value is the output.
        #[label = "Key to take"]
        field: Option<Template> = key("fieldToExtract").common(),
    }
}

impl Immediate for JsonExtractor {
    fn output(&self, node: &dyn NodeContext) -> Result<String> {
        let Some(field) = &self.field else {
            return Ok(String::new());
        };
        Ok(json_field(&node.fill(&self.json)?, &node.fill(field)?).unwrap_or_default())
    }
}

fn json_field(text: &str, field: &str) -> Option<String> {
    let object: IndexMap<String, &RawValue> =
        serde_json::from_str(unfenced(text.trim()).trim()).ok()?;
    match object.get(field)?.get() {
        "null" => None,
        "true" => Some("True".to_owned()),
        "false" => Some("False".to_owned()),
        string if string.starts_with('"') => serde_json::from_str(string).ok(),
        other => python::respace_json(other).ok(),
    }
}

fn unfenced(text: &str) -> &str {
    let Some(inside) = text
        .strip_prefix("```")
        .and_then(|rest| rest.strip_suffix("```"))
    else {
        return text;
    };
    let without_language = ["json", "JSON"]
        .into_iter()
        .find_map(|name| inside.strip_prefix(name));
    without_language.unwrap_or(inside)
}

pub const TAG_TEXT_EXTRACTOR: NodeType = NodeType::new::<TagTextExtractor>(
    "TagTextExtractor",
    "Gives the text between an opening and a closing tag.",
)
.called("Take the text in a tag", Purpose::Text);

fields! {
    pub struct TagTextExtractor {
        /// The text to search.
        #[label = "Text"]
        text: Template = key("tagToExtractFrom").common(),
        /// The tag's name, without brackets.
        #[label = "Tag"]
        tag: Template = key("fieldToExtract").common(),
        /// The output if the tag is missing or blank.
        #[label = "Text if it is missing"]
        default: Template = key("defaultText").common(),
    }
}

impl Immediate for TagTextExtractor {
    fn output(&self, node: &dyn NodeContext) -> Result<String> {
        if self.text.source().is_empty() || self.tag.source().is_empty() {
            return Ok(String::new());
        }
        let (text, tag) = (node.fill(&self.text)?, node.fill(&self.tag)?);
        let opened = text.split_once(&format!("<{tag}>"));
        match opened.and_then(|(_, rest)| rest.split_once(&format!("</{tag}>"))) {
            Some((inside, _)) if !inside.trim().is_empty() => Ok(inside.trim().to_owned()),
            _ => node.fill(&self.default),
        }
    }
}

pub const DELIMITED_CHUNKER: NodeType = NodeType::new::<DelimitedChunker>(
    "DelimitedChunker",
    "Keeps the first or the last pieces of a text.",
)
.called("Keep part of a text", Purpose::Text);

fields! {
    pub struct DelimitedChunker {
        /// The text to split.
        #[label = "Text"]
        content: Option<Template> = key("content").common() => FieldRole::PassedOn,
        /// Where to split it.
        #[label = "Separator"]
        delimiter: Option<Template> = key("delimiter").common(),
        /// Keep the first pieces (`head`) or the last (`tail`).
        #[label = "End to keep"]
        mode: Option<Printed> = key("mode").kind(FieldKind::Choice(&["head", "tail"])).common(),
        /// How many pieces to keep.
        #[label = "Pieces to keep"]
        count: Option<Count> = key("count").common(),
    }
}

impl Immediate for DelimitedChunker {
    fn output(&self, node: &dyn NodeContext) -> Result<String> {
        let (content, delimiter, mode, count) =
            match (&self.content, &self.delimiter, &self.mode, self.count) {
                (None, ..) => return Ok(note_on_missing("content")),
                (_, None, ..) => return Ok(note_on_missing("delimiter")),
                (_, _, None, _) => return Ok(note_on_missing("mode")),
                (.., None) => return Ok(note_on_missing("count")),
                (Some(content), Some(delimiter), Some(mode), Some(count)) => {
                    (content, delimiter, mode, count)
                }
            };
        let Count(Some(count)) = count else {
            return Ok(Count::note("count"));
        };
        let end = match mode.0.as_str() {
            "head" => End::Head,
            "tail" => End::Tail,
            other => return Ok(format!("The mode \"{other}\" is neither head nor tail.")),
        };
        let (content, delimiter) = (node.fill(content)?, node.fill(delimiter)?);
        if delimiter.is_empty() {
            return Ok(note_on_missing("delimiter"));
        }
        Ok(end.keep(&content, &delimiter, count).to_owned())
    }
}
