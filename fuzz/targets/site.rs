#![no_main]

//! A real server with a ladder and a site, on free ports of loopback.

use std::io::{Read, Write};
use std::net::{Shutdown, SocketAddr, TcpStream};
use std::sync::LazyLock;

use stackbout_fuzz::on_disk;
use stackbout_ladder::{Kind, Ladder, LadderSettings, Store};
use stackbout_server::{Background, Config};
use stackbout_web::{Guests, SiteConfig, WebThread};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| feed(bytes));

struct Served {
    store: Store,
    game: SocketAddr,
    site: SocketAddr,
}

static SERVED: LazyLock<Served> = LazyLock::new(|| {
    let database = on_disk("ladder.db", include_bytes!("../../tests/stored/2/ladder/ladder.db"));
    let settings = LadderSettings { sign_up: true, cpu_share: 0, ..Default::default() };
    let store = Store::open(&database.with_file_name(""), settings).unwrap();
    let mut config = Config::default();
    config.limits.connection_rate = 1_000_000;
    let (limits, ladder) = (config.limits, Ladder::attach(store.clone(), &mut config).unwrap());
    let guests = Guests::attach(&mut config, 5, Some(store.clone()));
    let (server, web) =
        (Background::start(Background::PRIVATE, config).unwrap(), WebThread::start().unwrap());
    let ladder = ladder.start(server.handle.clone(), Default::default(), &[]).unwrap();
    let site = SiteConfig {
        ladder: Some(store.clone()),
        guests: Some(guests),
        request_rate: 1_000_000,
        ..SiteConfig::plain(server.handle.clone(), server.address, limits)
    };
    let (game, site) = (server.address, web.serve(Background::PRIVATE, site).unwrap());
    std::mem::forget((server, web, ladder));
    Served { store, game, site }
});

/// An input that begins with `{` is messages to the rooms, in which `KEY` is an account's key. Any
/// other is a request line, more headers, an empty line and a body, from someone who is logged in.
fn feed(bytes: &[u8]) {
    let Served { store, game, site } = &*SERVED;
    // The last input may have deleted the account, or replaced its key.
    let add = |_| store.add("fuzz", Kind::Person, None).map(|(account, _)| account);
    let account = store.account("fuzz").or_else(add).unwrap();
    let key = store.replace_key(account.id).unwrap();
    if bytes.starts_with(b"{") {
        let mut stream = TcpStream::connect(game).unwrap();
        let messages = String::from_utf8_lossy(bytes).replace("KEY", key.expose());
        let _ = stream.write_all(messages.as_bytes());
        // The ladder answers a `join` from another thread.
        std::thread::sleep(std::time::Duration::from_millis(2));
        let _ = stream.shutdown(Shutdown::Write);
        let _ = stream.read_to_end(&mut Vec::new());
        return;
    }
    let end = bytes.windows(2).position(|it| it == b"\n\n").unwrap_or(bytes.len());
    let (head, body) =
        (String::from_utf8_lossy(&bytes[..end]), bytes.get(end + 2..).unwrap_or(&[]));
    let (line, headers) = head.split_once('\n').unwrap_or((&head, "accept: */*"));
    let session = store.start_session(account.id).unwrap();
    let head = format!(
        "{line} HTTP/1.1\nconnection: close\nhost: {site}\ncookie: stackbout_session={}\n\
         authorization: Bearer {}\ncontent-length: {}\n{headers}\n\n",
        session.expose(),
        key.expose(),
        body.len(),
    );
    let (mut stream, mut answer) = (TcpStream::connect(site).unwrap(), Vec::new());
    // The line may have ended the head early, and so left the connection open.
    stream.set_read_timeout(Some(std::time::Duration::from_secs(1))).unwrap();
    let _ = stream.write_all(&[head.as_bytes(), body].concat());
    let _ = stream.read_to_end(&mut answer);
    assert!(!answer.starts_with(b"HTTP/1.1 500"), "{}", String::from_utf8_lossy(&answer));
}
