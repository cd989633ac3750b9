//! The names under which a gateway answers.
//!
//! A web page can point its own name at this machine, and then read and call the gateway as its own origin. Only the
//! request's `Host` gives that away. No page can do it with an IP address, or with `localhost`.

use std::{net::IpAddr, str::FromStr};

use axum::http::{StatusCode, Uri, uri::Authority};

use crate::error::ApiError;

/// A name by which others reach a gateway.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PublicHost(String);

#[derive(Default)]
pub(crate) struct Hosts(pub Vec<PublicHost>);

impl PublicHost {
    fn of(host: &str) -> Self {
        Self(host.strip_suffix('.').unwrap_or(host).to_ascii_lowercase())
    }
}

impl FromStr for PublicHost {
    type Err = &'static str;

    /// From a name, with or without a port, or from a URL.
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let uri = text.trim().parse::<Uri>().ok();
        let host = uri.as_ref().and_then(Uri::host).filter(|host| !host.is_empty() && !host.contains(['*', ',']));
        host.map(Self::of).ok_or("it must be one whole name in ASCII, such as games.example.org")
    }
}

impl Hosts {
    /// Takes the value of a `Host` header.
    pub fn admit(&self, header: &[u8]) -> Result<(), ApiError> {
        let Ok(authority) = Authority::try_from(header) else {
            return Err(ApiError::new(StatusCode::BAD_REQUEST, "the Host header is missing or malformed"));
        };
        let host = PublicHost::of(authority.host());
        let is_address = host.0.trim_matches(['[', ']']).parse::<IpAddr>().is_ok();
        if is_address || host.0 == "localhost" || host.0.ends_with(".localhost") || self.0.contains(&host) {
            return Ok(());
        }
        let why =
            format!("this gateway is not {0}: to answer under that name, it needs `serve --public-host {0}`", host.0);
        Err(ApiError::new(StatusCode::FORBIDDEN, why))
    }
}

/// The URL by which a request that was admitted reached the gateway.
pub(crate) fn own_url(headers: &axum::http::HeaderMap) -> String {
    let text = |name| headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default();
    // It is pasted into commands.
    let host: String = text("host").chars().filter(|c| c.is_ascii_alphanumeric() || ".:-[]".contains(*c)).collect();
    format!("{}://{host}", if text("x-forwarded-proto") == "https" { "https" } else { "http" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_addresses_localhost_and_the_operators_names_are_admitted() {
        let hosts = Hosts(["https://Games.Example.org/", "gateway:8787"].map(|name| name.parse().unwrap()).into());
        let own = [
            "127.0.0.1:8787",
            "[::1]:8787",
            "10.0.0.5",
            "LocalHost",
            "a.localhost:1",
            "GAMES.example.org.:443",
            "gateway",
        ];
        for host in own {
            assert!(hosts.admit(host.as_bytes()).is_ok(), "{host}");
        }
        let foreign =
            ["example.org", "a.games.example.org", "127.0.0.1.example.org", "localhost.example.org", "notlocalhost"];
        for host in foreign.into_iter().chain(["", "localhost@example.org", "localhost, example.org", "é"]) {
            assert!(hosts.admit(host.as_bytes()).is_err(), "{host}");
        }
        assert!(
            ["", "*", "*.example.org", "a.org,b.org", "/path"].iter().all(|name| name.parse::<PublicHost>().is_err())
        );
    }
}
