#![no_main]

use stackbout_bots::{Bot, BotSpec, Budget, Fahey, Seating};
use stackbout_engine::Rules;
use stackbout_protocol::{ClientCodec, Reply};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| feed(bytes));

fn feed(bytes: &[u8]) {
    let mut codec = ClientCodec::default();
    codec.feed(bytes);
    let replies: Vec<_> = std::iter::from_fn(|| codec.decode()?.ok()).collect();
    let planner = BotSpec { plan: Some(Budget::Playouts(1)), ..BotSpec::default() }.factory();
    let (mut bots, mut rules): ([Box<dyn Bot>; 2], _) =
        ([Box::new(Fahey), planner.build()], Rules::default());
    for reply in &replies {
        match reply {
            Reply::Start(start) => rules = start.rules.rules().unwrap_or(rules),
            Reply::Turn(turn) if let Some(view) = turn.view(&rules) => {
                for bot in &mut bots {
                    let chosen =
                        bot.start(&Seating::solo(rules, 0)).and_then(|()| bot.choose(&view));
                    let _ = chosen.map(|placement| view.game().check(&rules, placement));
                }
            }
            _ => {}
        }
    }
    stackbout_tui::fuzzing::show(replies.into_iter());
}
