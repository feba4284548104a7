//! How long a server with a long history takes to start, and to answer for each page.

use std::fmt;
use std::io::{Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::time::Instant;

use anyhow::ensure;
use serde::Serialize;
use stackbout_engine::{Ending, Rng, Rules, Tally};
use stackbout_ladder::{MatchResult, Placing};

use super::{DIR, new_ladder};
use crate::commands::bench::server_process::{ServerProcess, percentiles};
use crate::output::table;
use crate::progress::Progress;

const BATCH: u64 = 20_000;
const REQUESTS: usize = 21;

#[derive(Serialize)]
pub(super) struct Pages {
    accounts: u64,
    matches: u64,
    database_mb: f64,
    start_ms: f64,
    pages: Vec<Page>,
}

#[derive(Serialize)]
struct Page {
    path: String,
    median_ms: f64,
    max_ms: f64,
}

pub(super) fn measure(accounts: u64, matches: u64) -> anyhow::Result<Pages> {
    let folder = tempfile::tempdir()?;
    let (store, bots) = new_ladder(folder.path(), accounts)?;
    let model = stackbout_imitate::OPPONENTS[0].model()?.to_bytes();
    let progress = Progress::new("uploading models", accounts / 2);
    for (account, _) in bots.iter().skip(1).step_by(2) {
        store.upload(account.id, &account.name, &model)?;
        progress.add(1);
    }
    drop(progress);
    let (progress, mut rng) = (Progress::new("storing matches", matches), Rng::new(1, 0));
    let mut duel = |number: u64| {
        let first = if number.is_multiple_of(10) { 0 } else { rng.below(bots.len()) };
        let second = (first + 1 + rng.below(bots.len() - 1)) % bots.len();
        let winner = rng.below(2);
        let placing = |(seat, bot): (usize, usize)| {
            let (place, ending) =
                if seat == winner { (1, Ending::Survived) } else { (2, Ending::Buried) };
            Placing { account: bots[bot].0.id, version: 1, place, ending, tally: Tally::default() }
        };
        MatchResult::new(Rules::default(), [(0, first), (1, second)].map(placing).into(), None)
    };
    for done in (0..matches).step_by(BATCH as usize) {
        let batch = (done..matches.min(done + BATCH)).map(&mut duel);
        progress.add(store.record(&batch.collect::<Result<Vec<_>, _>>()?)?.len() as u64);
    }
    let last = store.standings(None, 0, u64::MAX)?.standings.pop().map(|it| it.name);
    drop((progress, store));
    let database_mb = folder.path().join(DIR).join("ladder.db").metadata()?.len() as f64 / 1e6;

    let began = Instant::now();
    let flags = format!("--ladder {DIR} --web 127.0.0.1:0 --request-rate 100000");
    let mut server = ServerProcess::start(folder.path(), &flags)?;
    let site = server.printed_address("site on http://")?;
    let start_ms = began.elapsed().as_secs_f64() * 1e3;
    let paths = [
        "/".to_owned(),
        "/players/bot-0".to_owned(),
        format!("/players/{}", last.unwrap_or_default()),
        format!("/matches/{}", matches.div_ceil(2)),
        "/api/standings".to_owned(),
        "/api/matches".to_owned(),
        format!("/api/matches?player=bot-0&before={}", matches / 2),
    ];
    let others = "/standings /imitators /matches /matches?player=bot-0 /rooms /rooms/main /bots \
        /api /login /signup /api/standings?limit=500 /api/tables /api/opponents /api/players/bot-0";
    let paths = paths.into_iter().chain(others.split(' ').map(String::from));
    let pages = paths.map(|path| time(site, path)).collect::<anyhow::Result<_>>()?;
    Ok(Pages { accounts, matches, database_mb, start_ms, pages })
}

fn time(site: SocketAddr, path: String) -> anyhow::Result<Page> {
    let request = format!("GET {path} HTTP/1.1\r\nHost: {site}\r\nConnection: close\r\n\r\n");
    let mut times = Vec::new();
    for _ in 0..REQUESTS {
        let (began, mut answer) = (Instant::now(), Vec::new());
        let mut stream = TcpStream::connect(site)?;
        stream.write_all(request.as_bytes())?;
        stream.read_to_end(&mut answer)?;
        times.push(began.elapsed());
        ensure!(answer.starts_with(b"HTTP/1.1 200"), "the site does not serve {path}");
    }
    let [median_ms, _, max_ms] = percentiles(times);
    Ok(Page { path, median_ms, max_ms })
}

impl fmt::Display for Pages {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { accounts, matches, database_mb, start_ms, pages } = self;
        writeln!(
            f,
            "{accounts} accounts, {matches} matches: {database_mb:.0} MB; the server starts in {start_ms:.0} ms"
        )?;
        let row = |it: &Page| {
            vec![it.path.clone(), format!("{:.1}", it.median_ms), format!("{:.1}", it.max_ms)]
        };
        f.write_str(&table(&["page", "median ms", "most"], 1, pages.iter().map(row)))
    }
}
