//! Where a manifest comes from.

use std::{
    fs::File,
    io::Read,
    path::{Path, PathBuf},
};

use alloy_primitives::Address;
use html5gum::{DefaultEmitter, Token, Tokenizer};
use turngrid_bindings::IAppMeta::appInfoCall;
use turngrid_chain::{Chain, http};
use turngrid_evm::json::FieldError;

use crate::{Error, Result};

const PAGE_LIMIT: usize = 1024 * 1024;

/// Something that has a manifest.
#[derive(Clone, Debug)]
pub enum Target {
    /// A contract with `appInfo()`.
    Contract(Address),
    /// A page, or a JSON document, at a URL.
    Page(String),
    /// A JSON or HTML file.
    File(PathBuf),
}

impl From<&str> for Target {
    fn from(text: &str) -> Self {
        match text.parse() {
            Ok(address) => Self::Contract(address),
            Err(_) if text.contains("://") => Self::Page(text.to_owned()),
            Err(_) => Self::File(text.into()),
        }
    }
}

impl Target {
    /// The manifest's JSON text. Only a contract's needs the chain.
    ///
    /// # Errors
    ///
    /// Fails if the target cannot be read, is too large, or has no manifest.
    pub fn load(&self, chain: &dyn Chain) -> Result<String> {
        match self {
            Self::Contract(address) => {
                chain.contract_code(*address)?;
                let none = || FieldError::new("appInfo()", "the contract has none: name its page or a manifest file");
                Ok(app_info(chain, *address)?.ok_or_else(none)?)
            }
            Self::Page(url) => Ok(extract(http::download(url, PAGE_LIMIT)?)?),
            Self::File(path) => Ok(extract(read(path).map_err(|cause| Error::File { path: path.clone(), cause })?)?),
        }
    }
}

pub(super) fn app_info(chain: &dyn Chain, address: Address) -> Result<Option<String>> {
    chain
        .view(address, &appInfoCall)
        .map(Some)
        .or_else(|error| if error.is_from_contract() { Ok(None) } else { Err(error.into()) })
}

fn read(path: &Path) -> std::io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?.take(PAGE_LIMIT as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn extract(document: Vec<u8>) -> Result<String, FieldError> {
    if document.len() > PAGE_LIMIT {
        return Err(FieldError::new("manifest", format!("the document is larger than {PAGE_LIMIT} bytes")));
    }
    let text =
        String::from_utf8(document).map_err(|_| FieldError::new("manifest", "is not UTF-8: save it as UTF-8"))?;
    if !text.trim_start_matches('\u{feff}').trim_start().starts_with('<') {
        return Ok(text);
    }
    embedded_script(&text).ok_or_else(|| FieldError::new("manifest", r#"the page has no <script id="muse-app-meta">"#))
}

/// Tokenizing takes linear time, where building a tree of deeply nested elements does not.
fn embedded_script(html: &str) -> Option<String> {
    let mut emitter = DefaultEmitter::default();
    emitter.naively_switch_states(true);
    let mut tokens = Tokenizer::new_with_emitter(html, emitter).flatten();
    tokens.find(|token| {
        let Token::StartTag(tag) = token else { return false };
        tag.name.0 == b"script" && tag.attributes.get(b"id".as_slice()).is_some_and(|id| id.value.0 == b"muse-app-meta")
    })?;
    let content = tokens.take_while(|token| !matches!(token, Token::EndTag(_)));
    let bytes = content.flat_map(|token| if let Token::String(text) = token { text.value.0 } else { Vec::new() });
    String::from_utf8(bytes.collect()).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_page_gives_its_manifest_and_no_lookalike_in_a_comment_or_another_script() {
        let page = r#"<!-- <script id="muse-app-meta">1</script> -->
            <script>'<script id="muse-app-meta">2'</script>
            <SCRIPT type="application/json" ID='muse-app-meta'>{"a": "<b>"}</SCRIPT>"#;
        assert_eq!(extract(format!("\u{feff}\r\n{page}").into()).unwrap(), r#"{"a": "<b>"}"#);
    }

    #[test]
    fn a_document_that_cannot_be_used_is_refused_with_the_cause() {
        for (document, cause) in [
            (b"<p>Hello</p>".to_vec(), "the page has no"),
            (vec![0xff, 0xfe], "is not UTF-8"),
            (vec![b' '; PAGE_LIMIT + 1], "is larger than"),
        ] {
            assert!(extract(document).unwrap_err().to_string().contains(cause), "{cause}");
        }
    }
}
