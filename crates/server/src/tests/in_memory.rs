//! A whole server, with real clients that connect through its handle.

use stackbout_client::{Client, ClientError, play};
use stackbout_protocol::Code;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::sync::mpsc::unbounded_channel;

use super::*;
use crate::{Handle, Server};

struct RealBots;

impl BotSpawner for RealBots {
    fn names(&self) -> Vec<String> {
        vec!["bcts".to_owned()]
    }

    fn spawn(&self, _: &str, server: Address, join: Join) {
        tokio::spawn(async move { play_at(&server, join).await });
    }
}

async fn play_at(server: &Address, join: Join) -> Result<(), ClientError> {
    play(Client::join(server, join).await?, Box::new(Weights::BCTS), |_| {}).await
}

/// Serves for as long as `scenario` runs.
async fn serve(config: Config, scenario: impl AsyncFnOnce(&Handle)) -> u64 {
    let server = Server::bind("127.0.0.1:0", config).unwrap();
    let handle = server.handle.clone();
    let running = tokio::spawn(server.run());
    tokio::time::timeout(Duration::from_secs(120), scenario(&handle)).await.unwrap();
    handle.stop();
    running.await.unwrap().unwrap()
}

#[tokio::test]
async fn the_servers_bots_count_against_no_address_and_each_match_is_announced_with_its_file() {
    let folder = tempfile::tempdir().unwrap();
    for record in [Some(folder.path().to_owned()), None] {
        let (finished, mut announced) = unbounded_channel();
        let config = Config {
            record: record.clone(),
            spawner: Some(Arc::new(RealBots)),
            finished: Some(finished),
            ..config("players=4 max_pieces=5 fill=bcts fill_after=0 connections_per_address=1")
        };
        let matches = serve(config, async |server| {
            let from_loopback = server.address(Some(Ipv4Addr::LOCALHOST.into()));
            let join = Join { matches: Some(2), ..Join::named("ada") };
            let ada = Client::join(&from_loopback, join).await.unwrap();
            let second = Client::join(&from_loopback, Join::named("bob")).await;
            assert!(
                matches!(second, Err(ClientError::Refused(it)) if it.is(Code::TooManyConnections))
            );

            play(ada, Box::new(Weights::BCTS), |_| {}).await.unwrap();
            for number in 1..=2 {
                let finished = announced.recv().await.unwrap();
                let games = finished.outcome.table.games();
                assert_eq!(
                    (finished.room.as_str(), finished.outcome.number, games.len()),
                    ("main", number, 4)
                );
                assert_eq!(finished.recording.is_some(), record.is_some());
                if let Some(file) = finished.recording {
                    let recording = Recording::from_bytes(&std::fs::read(file).unwrap()).unwrap();
                    assert_eq!(recording.verify(), Ok(stackbout_record::Verified::Everything));
                    assert_eq!(recording.last(), games);
                }
            }
        })
        .await;
        assert_eq!(matches, 2);
        assert!(announced.is_empty());
    }
}

#[tokio::test]
async fn a_client_that_stops_reading_is_dropped_at_the_total_queue_size() {
    let config = Config { record: None, ..config("total_queue_size=50000 message_rate=1000000") };
    serve(config, async |server| {
        let mut stream = BufReader::new(server.connect(None));
        // The answers come to less than the `queue_size`.
        stream.write_all(&b"{\"type\":\"begin\"}\n".repeat(900)).await.unwrap();
        // The server runs on this thread, and needs far fewer turns than this to answer.
        for _ in 0..200 {
            tokio::task::yield_now().await;
        }
        let (mut lines, mut last) = (stream.lines(), String::new());
        while let Some(line) = lines.next_line().await.unwrap() {
            last = line;
        }
        assert!(last.contains("too_slow") && last.contains("total_queue_size"), "{last}");
    })
    .await;
}
