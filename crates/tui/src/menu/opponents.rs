use stackbout_engine::{Pace, Preset, Rules, Settings};
use stackbout_imitate::OPPONENTS;
use stackbout_program::Stderr;
use stackbout_registry::NamedBot;

use super::{COUNTDOWN, Menu, check, show_error};
use crate::form::{Choice, Form};
use crate::local_match::LocalMatch;

/// From the weakest up.
pub(super) const STRENGTHS: [(&str, &str); 6] = [
    ("very easy", "novice"),
    ("easy", "casual"),
    ("medium", "dellacherie"),
    ("hard", "bcts"),
    ("very hard", "fahey"),
    ("strongest", "champion"),
];

/// How fast the bots play.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Speed {
    TurnBased,
    /// In free pace, with their own thinking times if they have any.
    Own,
    /// In free pace, at no more than so many pieces a second.
    AtMost(&'static str),
}

pub(super) fn speed_choice<B: Clone>(form: &mut Form<B>, first: Speed) -> Choice<Speed> {
    let caps = ["0.3", "0.5", "0.75", "1", "1.5", "2", "3"].map(|cap| {
        (format!("{cap} piece{} a second", if cap == "1" { "" } else { "s" }), Speed::AtMost(cap))
    });
    let options =
        [("turn-based".to_owned(), Speed::TurnBased), ("own pace".to_owned(), Speed::Own)];
    let help = "Turn-based, the bots wait for you. Only imitators and the first five have a pace of their own";
    form.choice("Speed", help, options.into_iter().chain(caps), usize::from(first == Speed::Own))
}

pub(super) fn wins_choice<B: Clone>(form: &mut Form<B>) -> Choice<u32> {
    let options = [1, 2, 3, 5, 7].map(|wins| (stackbout_record::count(wins, "win"), wins));
    form.choice("First to", "The wins that take the series", options, 0)
}

pub(super) fn rules_choice<B: Clone>(form: &mut Form<B>) -> Choice<Preset> {
    let options = [Preset::Versus, Preset::Modern, Preset::League, Preset::Nes]
        .map(|preset| (preset, preset));
    let help = "modern has hold, five previews, T-spins and combos; league adds 180s and all spins; nes has no hold or kicks";
    form.choice("Rules", help, options, 0)
}

impl Menu<'_> {
    pub(super) async fn against_bots(&mut self) -> anyhow::Result<()> {
        let mut form = Form::new("Against bots");
        let help = "Clear two or more lines at once to send garbage. The last one in wins";
        form.button("Start", help, ());
        let count =
            form.number("Bots", "Your attacks reach them all, and theirs each other", 1..=7, 1);
        let strengths = STRENGTHS.map(|(level, bot)| (format!("{level} ({bot})"), bot.to_owned()));
        let mine = self.my_imitator().map(|bot| ("my imitator".to_owned(), bot));
        let opponents = OPPONENTS.map(|it| (it.name.to_owned(), it.name.to_owned()));
        let bots = opponents.into_iter().chain(strengths).chain(mine);
        let strength = form.choice(
            "Strength",
            "From beginner to expert they slip, pause and have their own pace",
            bots,
            0,
        );
        let (speed, wins) = (speed_choice(&mut form, Speed::TurnBased), wins_choice(&mut form));

        let rules = rules_choice(&mut form);
        while self.session.ask(&mut form).await?.is_some() {
            let bots = vec![form.chosen(&strength); form.chosen(&count).into()];
            let played = self
                .play_bots(
                    form.chosen(&rules).rules(),
                    &bots,
                    form.chosen(&speed),
                    form.chosen(&wins),
                )
                .await;
            show_error(&mut form, played)?;
        }
        Ok(())
    }

    /// Plays against these `BOT`s.
    pub(super) async fn play_bots(
        &mut self,
        mut rules: Rules,
        bots: &[String],
        speed: Speed,
        first_to: u32,
    ) -> anyhow::Result<()> {
        rules.pace = if speed == Speed::TurnBased { Pace::Synchronized } else { Pace::Free };
        let mut room = Settings::from_iter([COUNTDOWN, ("first_to", &first_to.to_string())]);
        if let Speed::AtMost(cap) = speed {
            room = room.and(&Settings::from_iter([("bot_speed", cap)]));
        }
        let local = LocalMatch::new(rules, NamedBot::find_all(bots, Stderr::Hide)?, &room)?;
        self.session.host(local).await.and_then(check)
    }
}
