//! Reports, through the public API. The pages are left in `target/tmp/pages` for `browser.mjs`.

#[cfg(feature = "cli")]
mod command_line;
mod files;
#[allow(dead_code)]
#[path = "../../examples/models/flockers.rs"]
mod flockers;
mod formats;
mod pages;
mod suite;
#[path = "../support/mod.rs"]
mod support;

use serde_json::Value;

/// A name that would break out of each format, if it were not escaped.
const HOSTILE: &str = "</script><b>\"&|`*\u{1b}[31m\n@you";

fn read(path: impl AsRef<std::path::Path>) -> String {
    std::fs::read_to_string(path).unwrap()
}

/// What a page's scripts draw.
fn data_of(page: &str) -> Value {
    let (_, rest) = page.split_once(r#"type="application/json">"#).unwrap();
    serde_json::from_str(rest.split_once("</script>").unwrap().0).unwrap()
}
