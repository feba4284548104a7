use stackbout_bots::{Bot, Seating, place};
use stackbout_engine::{
    Board, Game, Garbage, GarbageRow, Match, Overflow, Piece, Preset, Rules, SeatCount, Stream,
    Target, View,
};
use stackbout_program::Stderr;

use super::BUILT_IN;
use crate::NamedBot;

const PREFIXED: [&str; 5] =
    ["two:bcts", "summed:dt-20", "one:champion", "plan:6:dellacherie", "plan:6:fahey-imitator"];

fn names() -> impl Iterator<Item = &'static str> {
    BUILT_IN.iter().map(|(name, ..)| *name).chain(PREFIXED)
}

fn build(name: &str) -> Box<dyn Bot> {
    NamedBot::find(name, Stderr::Hide).unwrap().factory().build()
}

/// Each preset, and the default one with block-out.
fn all_rules() -> impl Iterator<Item = Rules> {
    let mut block_out = Rules::default();
    block_out.overflow = Overflow::BlockOut;
    Preset::ALL.iter().map(|preset| preset.rules()).chain([block_out])
}

/// A duel in which the first seat gets a row of garbage with each piece, and soon more.
fn flooded(mut rules: Rules) -> Match {
    // A strong bot would send it on, and win first.
    rules.attack = Target::Nobody;
    let mut games = Match::new(rules, SeatCount::DUEL, 1).games().to_vec();
    for due in 1..80 {
        let row = GarbageRow::from_holes(rules.size, 1 << (due * 7 % 10)).unwrap();
        games[0].incoming.extend(vec![Garbage { due, row }; 1 + due as usize / 12]);
    }
    Match::guess(&View::new(&rules, &games, 0).unwrap(), 1)
}

#[test]
fn every_bot_plays_every_preset_under_garbage_until_it_tops_out() {
    for rules in all_rules() {
        for name in names() {
            let mut bots = [name, "bcts"].map(build);
            bots[0].start(&Seating::solo(rules, 1)).unwrap();
            let mut playing = flooded(rules);
            while !playing.is_over() {
                for (seat, bot) in bots.iter_mut().enumerate() {
                    let Some(view) = playing.view(seat) else { continue };
                    let placed = bot.choose(&view).and_then(|it| place(&mut playing, seat, it));
                    assert_eq!(placed, Ok(()), "{name} under {rules}");
                }
            }
            let own = &playing.games()[0];
            assert!(own.board.overflows() && own.tally.pieces > 4, "{name} under {rules}");
        }
    }
}

/// A stack that comes near the spawn, with towers that may rise far above it.
fn high_stack(rules: &Rules, chance: &mut Stream) -> Board {
    let gap = chance.below(10);
    let column = |x: usize| {
        let is_tower = !(3..7).contains(&x) && chance.below(3) == 0;
        let height = if is_tower { 20 + chance.below(21) } else { 15 + chance.below(7) };
        if x == gap { 1 << 14 } else { ((1 << height) - 1) & !(1 << 14) }
    };
    Board::from_columns_under(rules.size, rules.overflow, (0..10).map(column))
}

#[test]
fn near_the_top_every_bot_plays_legally_and_leaves_the_spawn_free_if_it_can() {
    let mut chance = Stream::new(1, 0);
    let (mut unreachable_drops, mut dangers) = (0, 0);
    for rules in all_rules().filter(|rules| rules.overflow == Overflow::BlockOut) {
        for name in names() {
            let mut bot = build(name);
            bot.start(&Seating::solo(rules, 1)).unwrap();
            for _ in 0..25 {
                let queue = [(); 3].map(|()| Piece::ALL[chance.below(7)]);
                let game = Game::on(high_stack(&rules, &mut chance), queue);
                if rules.is_blocked_out(&game.board, queue[0], false) {
                    continue;
                }
                let loses = |placement| {
                    let mut after = game.clone();
                    let placed = after.place(&rules, placement);
                    placed.unwrap_or_else(|why| panic!("{name}, {rules}: {why} in {game:?}"));
                    after.board.overflows()
                };
                let view = View::solo(&rules, &game).unwrap();
                let own = view.placements();
                let chosen = bot.choose(&view).unwrap();
                // The opponents make mistakes on purpose.
                let may_err = stackbout_imitate::OPPONENTS.iter().any(|it| it.name == name);
                assert!(
                    !loses(chosen) || may_err || own.iter().all(|it| loses(*it)),
                    "{name} in {game:?}"
                );
                dangers += usize::from(own.iter().any(|it| loses(*it)));
                let mut drops = game.board.drops(queue[0]);
                unreachable_drops += usize::from(drops.any(|it| game.check(&rules, it).is_err()));
            }
        }
    }
    assert!(unreachable_drops > 200 && dangers > 200, "{unreachable_drops} and {dangers}");
}
