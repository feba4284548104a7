//! The flags of `serve` for the site and for TLS.

use std::net::{IpAddr, SocketAddr};
use std::path::PathBuf;

use stackbout_client::Address;
use stackbout_ladder::Store;
use stackbout_server::{Limits, Server};
use stackbout_web::{Access, Certificate, Guests, Origin, SiteConfig, WebThread};

use crate::config::Config;

#[derive(clap::Args)]
#[command(next_help_heading = "The site and TLS")]
#[group(skip)]
pub(super) struct WebArgs {
    /// Serve the site, its API and the WebSocket here
    #[arg(long, value_name = "HOST:PORT")]
    web: Option<String>,
    /// Serve the site over TLS
    #[arg(long, requires = "web")]
    https: bool,
    /// Also take TLS on the port of --listen; --web, --ladder and --certificate imply this
    #[arg(long)]
    tls: bool,
    /// The certificate and its chain, in PEM [default: one that the server makes, keeps and pins]
    #[arg(long, value_name = "FILE")]
    certificate: Option<PathBuf>,
    /// Its private key, in PEM [default: in the certificate's file]
    #[arg(long, value_name = "FILE", requires = "certificate")]
    private_key: Option<PathBuf>,
    /// The site's address as visitors type it, such as https://club.example.org
    #[arg(long, value_name = "URL", requires = "web")]
    site_url: Option<Origin>,
    /// A reverse proxy, whose X-Forwarded-For and X-Forwarded-Proto are believed; may be repeated
    #[arg(long, value_name = "IP", requires = "web")]
    proxy: Vec<IpAddr>,
    /// Another site whose pages may open the WebSocket; may be repeated
    #[arg(long, value_name = "URL", requires = "web")]
    allow_origin: Vec<Origin>,
    /// Let visitors from other machines log in without encryption
    #[arg(long, requires = "web")]
    insecure_login: bool,
    /// HTTP requests a second from one address
    #[arg(long, value_name = "N", default_value = "200", value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    request_rate: u32,
    /// The most imitators that the site keeps for its visitors, in memory; 0 to learn none
    #[arg(long, value_name = "N", default_value = "500", requires = "web")]
    guest_imitators: usize,
}

/// TLS that is ready, and a site that only waits for the server. Dropping this ends both.
pub(super) struct Web {
    args: WebArgs,
    thread: WebThread,
    certificate: Certificate,
    ladder: Option<Store>,
    guests: Option<Guests>,
    limits: Limits,
}

impl WebArgs {
    /// The site's connections are counted apart from the rooms'.
    pub(super) fn descriptors(&self, limits: &Limits) -> usize {
        if self.web.is_some() { limits.connections } else { 0 }
    }

    /// Gives `hosting` its TLS, unless nothing asks for that.
    pub(super) fn start(
        self,
        config: &Config,
        ladder: Option<Store>,
        hosting: &mut stackbout_server::Config,
    ) -> anyhow::Result<Option<Web>> {
        let certificate = match (&self.certificate, &ladder) {
            (Some(file), _) => Certificate::read(file, self.private_key.as_ref().unwrap_or(file))?,
            (None, Some(store)) => Certificate::self_made(&store.dir().join("tls.pem"))?,
            (None, None) if self.tls || self.web.is_some() => {
                Certificate::self_made(&config.folder(None, "tls")?.join("tls.pem"))?
            }
            (None, None) => return Ok(None),
        };
        let thread = WebThread::start()?;
        hosting.tls = Some(thread.decrypt(&certificate));
        let attach = |_| Guests::attach(hosting, self.guest_imitators, ladder.clone());
        let guests = self.web.as_ref().map(attach);
        Ok(Some(Web { args: self, thread, certificate, ladder, guests, limits: hosting.limits }))
    }
}

impl Web {
    /// Opens the site, and returns the lines that say where it and TLS are.
    pub(super) fn open(&self, server: &Server) -> anyhow::Result<Vec<String>> {
        let Self { args, certificate, .. } = self;
        let mut lines = Vec::new();
        if let Some(listen) = &args.web {
            let access = Access {
                url: args.site_url.clone(),
                proxies: args.proxy.clone(),
                other_origins: args.allow_origin.clone(),
                insecure_login: args.insecure_login,
            };
            let site = SiteConfig {
                server: server.handle.clone(),
                game_address: server.address,
                takes_tls: true,
                pin: certificate.pin(),
                ladder: self.ladder.clone(),
                guests: self.guests.clone(),
                https: args.https.then(|| certificate.clone()),
                access,
                limits: self.limits,
                request_rate: args.request_rate,
            };
            let scheme = if args.https { "https" } else { "http" };
            lines.push(format!("site on {scheme}://{}", self.thread.serve(listen, site)?));
        }
        lines.push(format!("TLS on {}", self.tls_address(server.address)));
        Ok(lines)
    }

    /// An address that can be handed on, which `0.0.0.0` cannot.
    fn tls_address(&self, listening: SocketAddr) -> Address {
        let ip = listening.ip();
        let name = match &self.args.site_url {
            Some(url) if !ip.is_loopback() => Some(url.host().to_owned()),
            _ if ip.is_unspecified() => sysinfo::System::host_name(),
            _ => None,
        };
        Address::tls(&name.unwrap_or(ip.to_string()), listening.port(), self.certificate.pin())
    }
}
