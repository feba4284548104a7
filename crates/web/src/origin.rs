use std::fmt;
use std::net::IpAddr;
use std::str::FromStr;

use axum::http::uri::Authority;

/// A site as a browser tells sites apart, such as `https://club.example.org`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Origin {
    pub(crate) is_https: bool,
    /// In lower case, and an IPv6 address without its brackets.
    host: String,
    port: u16,
}

/// Text that is not an [`Origin`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("write it as https://HOST or http://HOST:PORT, without a path")]
pub struct OriginError;

impl Origin {
    /// From `HOST` or `HOST:PORT`. Commands on the site show the host, so it may hold nothing that
    /// a shell would act on.
    pub(crate) fn new(is_https: bool, authority: &str) -> Result<Self, OriginError> {
        let is_plain = |c: char| c.is_ascii_alphanumeric() || "-._:[]".contains(c);
        let parsed = authority.parse::<Authority>().map_err(|_| OriginError)?;
        let host = parsed.host().trim_matches(['[', ']']).to_ascii_lowercase();
        let is_bracketed = parsed.host().contains(['[', ']']);
        let is_host = !host.is_empty() && (!is_bracketed || host.parse::<IpAddr>().is_ok());
        if !is_host || !authority.chars().all(is_plain) {
            return Err(OriginError);
        }
        let port = match parsed.port_u16() {
            Some(port) => port,
            None if parsed.host() == authority => usual_port(is_https),
            None => return Err(OriginError),
        };
        Ok(Self { is_https, host, port })
    }

    pub fn host(&self) -> &str {
        &self.host
    }

    /// Whether no stranger's DNS can lead a browser to this host.
    pub(crate) fn needs_no_dns(&self) -> bool {
        self.host.rsplit('.').next() == Some("localhost") || self.host.parse::<IpAddr>().is_ok()
    }

    /// Whether it leads each browser to that browser's own machine.
    pub(crate) fn is_loopback(&self) -> bool {
        let is_own = |ip: IpAddr| ip.is_loopback() || ip.is_unspecified();
        self.needs_no_dns() && self.host.parse().map_or(true, is_own)
    }

    pub(crate) fn websocket(&self) -> String {
        format!("{self}/ws").replacen("http", "ws", 1)
    }
}

fn usual_port(is_https: bool) -> u16 {
    if is_https { 443 } else { 80 }
}

impl FromStr for Origin {
    type Err = OriginError;

    fn from_str(text: &str) -> Result<Self, OriginError> {
        let text = text.trim().trim_end_matches('/').to_ascii_lowercase();
        match text.split_once("://") {
            Some(("http", authority)) => Self::new(false, authority),
            Some(("https", authority)) => Self::new(true, authority),
            _ => Err(OriginError),
        }
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { is_https, host, port } = self;
        let scheme = if *is_https { "https" } else { "http" };
        match host.contains(':') {
            true => write!(f, "{scheme}://[{host}]")?,
            false => write!(f, "{scheme}://{host}")?,
        }
        if *port == usual_port(*is_https) { Ok(()) } else { write!(f, ":{port}") }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn origins_read_as_people_and_browsers_write_them() {
        for (typed, meant) in [
            (" HTTPS://Club.Example.org:443/ ", "https://club.example.org"),
            ("http://[::1]:8080", "http://[::1]:8080"),
            ("https://club.example.org:80", "https://club.example.org:80"),
        ] {
            assert_eq!(typed.parse::<Origin>().unwrap().to_string(), meant);
        }
        for typed in [
            "null",
            "a.org",
            "http://",
            "http://a.org/club",
            "http://a@b",
            "http://a;b",
            "http://a:99999",
            "ftp://a",
        ] {
            assert_eq!(typed.parse::<Origin>(), Err(OriginError), "{typed}");
        }
    }
}
