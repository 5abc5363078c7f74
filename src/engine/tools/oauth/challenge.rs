//! What a server's `WWW-Authenticate` header asks for.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub(crate) struct Challenge {
    /// The token is valid, and allows too little.
    pub lacks_scope: bool,
    /// Separated by spaces.
    pub(super) scope: Option<String>,
    pub(super) metadata_url: Option<String>,
}

impl Challenge {
    /// None if a new token would not help. CORS may hide the header.
    pub fn of(status: u16, header: Option<&str>) -> Option<Self> {
        let parameter = |name| parameter(header?, name);
        let lacks_scope = status == 403 && parameter("error")? == "insufficient_scope";
        (status == 401 || lacks_scope).then(|| Self {
            lacks_scope,
            scope: parameter("scope"),
            metadata_url: parameter("resource_metadata"),
        })
    }
}

/// The value in `Bearer a="b, c", name=value`.
fn parameter(mut rest: &str, name: &str) -> Option<String> {
    loop {
        let (before, after) = rest.split_once('=')?;
        let (value, following) = match after.trim_start().strip_prefix('"') {
            Some(quoted) => unquoted(quoted),
            None => {
                let (value, following) = after.split_once(',').unwrap_or((after, ""));
                (value.trim().to_owned(), following)
            }
        };
        if before
            .trim_end()
            .rsplit([' ', ','])
            .next()?
            .eq_ignore_ascii_case(name)
        {
            return Some(value);
        }
        rest = following;
    }
}

/// The text up to its closing quote, and what follows.
fn unquoted(quoted: &str) -> (String, &str) {
    let (mut characters, mut value) = (quoted.chars(), String::new());
    while let Some(character) = characters.next().filter(|it| *it != '"') {
        value.extend(if character == '\\' {
            characters.next()
        } else {
            Some(character)
        });
    }
    (value, characters.as_str())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::{any, proptest};
    use proptest::test_runner::{Config, RngSeed};

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn a_value_is_found_whatever_comes_before(other in any::<String>(), scope in any::<String>()) {
            let quoted = |text: &str| text.replace('\\', r"\\").replace('"', "\\\"");
            let header = format!(r#"Bearer realm="scope={}", error=x, Scope = "{}""#, quoted(&other), quoted(&scope));
            assert_eq!(super::parameter(&header, "scope"), Some(scope));
            super::parameter(&other, "scope");
        }
    }
}
