//! The files that pages load. They are all in the binary, so a page asks nothing of another server.

use std::sync::Arc;

use axum::{Router, body::Bytes, http::header::CONTENT_TYPE, routing::get};

use crate::gateway::Gateway;

/// Embeds files as pairs of URL path and text. Each file is at the same path under the folder `$root`.
macro_rules! files {
    ($root:literal: $($path:literal),*) => { [$(($path, include_str!(concat!(env!($root), $path)))),*] };
}

/// Every script under assets/. build.rs lists them.
const OWN: &[(&str, &str)] = &include!(concat!(env!("OUT_DIR"), "/scripts.rs"));

/// build.rs installs these.
const LIBRARIES: &[(&str, &str)] = &files!("OUT_DIR":
    "/node_modules/idiomorph/LICENSE",
    "/node_modules/idiomorph/dist/idiomorph.esm.js",
    "/node_modules/@noble/secp256k1/LICENSE",
    "/node_modules/@noble/secp256k1/index.js",
    "/node_modules/@noble/curves/LICENSE",
    "/node_modules/@noble/curves/abstract/curve.js",
    "/node_modules/@noble/curves/abstract/der.js",
    "/node_modules/@noble/curves/abstract/modular.js",
    "/node_modules/@noble/curves/abstract/weierstrass.js",
    "/node_modules/@noble/curves/utils.js",
    "/node_modules/@noble/hashes/LICENSE",
    "/node_modules/@noble/hashes/_md.js",
    "/node_modules/@noble/hashes/_u64.js",
    "/node_modules/@noble/hashes/hmac.js",
    "/node_modules/@noble/hashes/sha2.js",
    "/node_modules/@noble/hashes/sha3.js",
    "/node_modules/@noble/hashes/utils.js"
);

pub(super) fn routes() -> Router<Arc<Gateway>> {
    let stylesheet = [("/assets/style.css", turngrid_html::STYLESHEET)];
    OWN.iter().chain(LIBRARIES).copied().chain(stylesheet).fold(Router::new(), |router, (path, text)| {
        let kind = match path.rsplit_once('.') {
            Some((_, "css")) => "text/css; charset=utf-8",
            Some((_, "js")) => "text/javascript; charset=utf-8",
            _ => "text/plain; charset=utf-8",
        };
        // A browser cannot import a package by its name alone, as @noble/curves does.
        let text = Bytes::from(text.replace(" from '@noble/", " from '/node_modules/@noble/"));
        router.route(path, get(([(CONTENT_TYPE, kind)], text)))
    })
}
