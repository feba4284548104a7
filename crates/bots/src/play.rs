use stackbout_engine::{Match, Name, Pace, Placement, Rules, SeatCount, View, bot_seed};

use crate::{Bot, BotError, Schedule, Seating};

/// Lets one to eight bots play a match to its end, without waiting and without forfeits: an error
/// of any bot is the result. `watch` sees each placement before it is played.
pub fn play(
    rules: Rules,
    seed: u64,
    bots: &mut [&mut dyn Bot],
    mut watch: impl FnMut(&View, Placement),
) -> Result<Match, BotError> {
    play_watched(rules, seed, bots, &mut watch)
}

/// Not generic, so that it is optimised with this crate and not with its caller's.
fn play_watched(
    rules: Rules,
    seed: u64,
    bots: &mut [&mut dyn Bot],
    watch: &mut dyn FnMut(&View, Placement),
) -> Result<Match, BotError> {
    let unseated = || BotError::Unsuited("a match has one to eight players".to_owned());
    let mut playing = Match::new(rules, SeatCount::new(bots.len()).ok_or_else(unseated)?, seed);
    let names = vec![Name::lossy("bot"); bots.len()];
    for (seat, bot) in bots.iter_mut().enumerate() {
        bot.start(&Seating::new(rules, seat, names.clone(), bot_seed(seed, seat)))?;
    }
    if rules.pace == Pace::Free && bots.len() > 1 {
        let mut schedule = Schedule::default();
        while let Some(view) = schedule.next(&playing) {
            let seat = view.seat();
            if let Some(placement) = schedule.take_turn(&view, bots[seat])? {
                watch(&view, placement);
                place(&mut playing, seat, placement)?;
            }
        }
    }
    // Where time decides nothing, plain rounds are faster.
    while !playing.is_over() {
        for (seat, bot) in bots.iter_mut().enumerate() {
            let Some(view) = playing.view(seat) else { continue };
            let placement = bot.choose(&view)?;
            watch(&view, placement);
            place(&mut playing, seat, placement)?;
        }
    }
    for bot in bots {
        bot.reveal_seed(seed);
        bot.finish(playing.games());
    }
    Ok(playing)
}

/// Plays a bot's placement. An illegal one is the bot's error.
#[inline]
pub fn place(playing: &mut Match, seat: usize, placement: Placement) -> Result<(), BotError> {
    let placed = playing.place(seat, placement);
    placed.map_err(|why| BotError::Illegal(format!("it chose {placement}, but {why}")))
}
