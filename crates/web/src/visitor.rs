//! Who sent a request, and whether another site made them send it.

use std::net::IpAddr;

use axum::http::{HeaderMap, StatusCode, header};

use crate::Origin;
use crate::http::Connection;
use crate::problem::Problem;

/// How visitors reach the site.
#[derive(Clone, Debug, Default)]
pub struct Access {
    /// The site's address as visitors type it.
    pub url: Option<Origin>,
    /// Reverse proxies, whose `X-Forwarded-For` and `X-Forwarded-Proto` are believed.
    pub proxies: Vec<IpAddr>,
    /// Other sites whose pages may open the WebSocket.
    pub other_origins: Vec<Origin>,
    /// Whether keys may cross the network without encryption.
    pub insecure_login: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Visitor {
    pub(crate) address: IpAddr,
    /// The site, as this visitor reached it.
    pub(crate) origin: Origin,
    /// Whether a key may travel between the site and this visitor.
    pub(crate) may_log_in: bool,
}

impl Access {
    pub(crate) fn is_proxy(&self, address: IpAddr) -> bool {
        self.proxies.iter().any(|proxy| proxy.to_canonical() == address)
    }

    /// `is_local` says that the site listens only on loopback.
    pub(crate) fn visitor(
        &self,
        connection: Connection,
        headers: &HeaderMap,
        is_local: bool,
    ) -> Result<Visitor, Problem> {
        let is_proxied = self.is_proxy(connection.peer);
        let is_https = match last_first(headers, "x-forwarded-proto").next() {
            Some(scheme) if is_proxied => scheme.eq_ignore_ascii_case("https"),
            _ => connection.is_tls,
        };
        let origin = Origin::new(is_https, text(headers, header::HOST).unwrap_or_default())
            .map_err(|_| Problem::bad_request("The request has no valid Host header."))?;
        let is_named = self.url.as_ref().is_some_and(|url| url.host() == origin.host());
        // Otherwise any page could point its own name at 127.0.0.1, and count as this site.
        if is_local && !is_named && !origin.needs_no_dns() {
            let remedy = format!(
                "This site listens only on its own machine, and does not go by {}. Behind a reverse proxy, start it with --site-url and --proxy.",
                origin.host()
            );
            return Err(Problem::new(StatusCode::MISDIRECTED_REQUEST, remedy));
        }
        let address = self.client(connection.peer, headers);
        let is_at_home = address.is_loopback() && origin.needs_no_dns();
        let may_log_in = is_https || is_at_home || self.insecure_login;
        Ok(Visitor { address, origin, may_log_in })
    }

    /// Each proxy appends the address that it saw. Anything before those, the client wrote itself.
    fn client(&self, peer: IpAddr, headers: &HeaderMap) -> IpAddr {
        let mut address = peer;
        for hop in last_first(headers, "x-forwarded-for") {
            let with_port = || hop.parse::<std::net::SocketAddr>().map(|it| it.ip());
            match hop.parse().or_else(|_| with_port()) {
                Ok(earlier) if self.is_proxy(address) => address = IpAddr::to_canonical(&earlier),
                _ => break,
            }
        }
        address
    }

    /// Refuses what a browser sends for another site's page. Programs send neither header.
    pub(crate) fn check_origin(
        &self,
        visitor: &Visitor,
        headers: &HeaderMap,
        also_allowed: &[Origin],
    ) -> Result<(), Problem> {
        let is_allowed = match headers.get(header::ORIGIN) {
            Some(sender) => {
                let sender = sender.to_str().ok().and_then(|it| it.parse::<Origin>().ok());
                let mut allowed =
                    [&visitor.origin].into_iter().chain(&self.url).chain(also_allowed);
                allowed.any(|origin| Some(origin) == sender.as_ref())
            }
            None => matches!(text(headers, "sec-fetch-site"), None | Some("same-origin" | "none")),
        };
        let refusal = "This came from a page of another site, so nothing was done.";
        if is_allowed { Ok(()) } else { Err(Problem::new(StatusCode::FORBIDDEN, refusal)) }
    }
}

pub(crate) fn text(headers: &HeaderMap, name: impl header::AsHeaderName) -> Option<&str> {
    headers.get(name)?.to_str().ok()
}

/// The entries of a header that is a list, from the last to the first.
fn last_first<'a>(headers: &'a HeaderMap, name: &'static str) -> impl Iterator<Item = &'a str> {
    let lines = headers.get_all(name).into_iter().rev();
    let entries = lines.flat_map(|line| line.as_bytes().rsplit(|byte| *byte == b','));
    entries.map(|entry| str::from_utf8(entry).unwrap_or_default().trim())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn headers(lines: &[(&'static str, &str)]) -> HeaderMap {
        lines
            .iter()
            .map(|(name, value)| (name.parse().unwrap(), value.as_bytes().try_into().unwrap()))
            .collect()
    }

    fn visitor(peer: &str, lines: &[(&'static str, &str)]) -> Result<Visitor, Problem> {
        let url = "https://club.example.org".parse().ok();
        let access = Access { url, proxies: vec![[127, 0, 0, 1].into()], ..Access::default() };
        access.visitor(
            Connection { peer: peer.parse().unwrap(), is_tls: false },
            &headers(lines),
            true,
        )
    }

    #[test]
    fn only_a_proxy_is_believed_and_only_in_what_it_added() {
        let lines = [
            ("host", "club.example.org"),
            ("x-forwarded-for", "ä, 198.51.100.1, 192.0.2.7"),
            ("x-forwarded-proto", "https"),
        ];
        let proxied = visitor("127.0.0.1", &lines).unwrap();
        assert_eq!((proxied.address.to_string().as_str(), proxied.may_log_in), ("192.0.2.7", true));
        let direct = visitor("192.0.2.9", &lines).unwrap();
        assert_eq!((direct.address.to_string().as_str(), direct.may_log_in), ("192.0.2.9", false));
    }

    #[test]
    fn a_site_on_loopback_goes_by_no_strangers_name() {
        assert!(visitor("127.0.0.1", &[("host", "other.example.org:8080")]).is_err());
        assert!(visitor("127.0.0.1", &[("host", "localhost:8080")]).unwrap().may_log_in);
        assert!(!visitor("127.0.0.1", &[("host", "club.example.org")]).unwrap().may_log_in);
    }

    #[test]
    fn another_origin_is_refused() {
        let visitor = visitor("127.0.0.1", &[("host", "localhost:8080")]).unwrap();
        let allows =
            |line| Access::default().check_origin(&visitor, &headers(&[line]), &[]).is_ok();
        assert!(allows(("origin", "http://localhost:8080")) && allows(("accept", "*/*")));
        for origin in ["http://localhost:8081", "https://localhost:8080", "null", "ä"] {
            assert!(!allows(("origin", origin)), "{origin}");
        }
        assert!(!allows(("sec-fetch-site", "same-site")));
    }
}
