use serde_json::json;
use stackbout_client::{Address, list_rooms};
use stackbout_engine::Name;
use stackbout_protocol::RoomInfo;

use crate::output::{print, print_json, table};
use crate::runtime::runtime;

/// List a server's rooms
#[derive(clap::Args)]
#[command(after_help = "Example:\n  stackbout rooms --connect localhost:7878")]
pub(crate) struct Args {
    /// The server: tcp://HOST:PORT, udp://HOST:PORT or tls://HOST:PORT/PIN
    #[arg(long, value_name = "ADDR", default_value = "localhost")]
    connect: Address,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

impl Args {
    pub(crate) fn run(self) -> anyhow::Result<()> {
        let rooms = runtime()?.block_on(list_rooms(&self.connect))?;
        if self.json {
            return Ok(print_json(&json!({"rooms": rooms}))?);
        }
        Ok(print(table(&["room", "seats", "state", "players", "rules"], 5, rooms.iter().map(row)))?)
    }
}

fn row(room: &RoomInfo) -> Vec<String> {
    let mut state = vec![if room.playing { "playing" } else { "waiting" }.to_owned()];
    state.extend(room.locked.then(|| "password".to_owned()));
    state.extend((room.watchers > 0).then(|| format!("{} spectating", room.watchers)));
    let players: Vec<_> =
        room.members.iter().map(|member| Name::lossy(&member.name).to_string()).collect();
    let settings = room.rules.settings().and(&room.settings.settings()).0.into_iter();
    let show = |(key, value)| if key == "preset" { value } else { format!("{key} {value}") };
    let rules: Vec<_> = settings.filter(|(key, _)| key != "players").map(show).collect();
    let name = Name::lossy(&room.name).to_string();
    let seats = format!("{}/{}", room.members.len(), room.seats);
    vec![name, seats, state.join(", "), players.join(", "), rules.join(", ")]
}
