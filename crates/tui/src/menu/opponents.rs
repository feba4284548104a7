use stackbout_engine::{Pace, Preset, Settings};
use stackbout_program::Stderr;
use stackbout_registry::NamedBot;

use super::{COUNTDOWN, Menu, check, show_error};
use crate::form::{Choice, Form};
use crate::local_match::LocalMatch;

/// From the weakest up.
pub(super) const STRENGTHS: [(&str, &str); 6] = [
    ("beginner", "novice"),
    ("easy", "casual"),
    ("medium", "dellacherie"),
    ("hard", "bcts"),
    ("very hard", "fahey"),
    ("strongest", "champion"),
];

/// Offers bots' pieces a second, or none for synchronized pace.
pub(super) fn speed_choice<B: Clone>(form: &mut Form<B>) -> Choice<Option<&'static str>> {
    let speeds = ["0.3", "0.5", "0.75", "1", "1.5", "2", "3"].map(|speed| {
        (format!("{speed} piece{} a second", if speed == "1" { "" } else { "s" }), Some(speed))
    });
    let options = [("turn-based".to_owned(), None)].into_iter().chain(speeds);
    form.choice("Speed", "Turn-based, the bots wait for you before each piece", options, 0)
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
        let bots = strengths.into_iter().chain(mine);
        let strength = form.choice("Strength", "The weaker two make mistakes on purpose", bots, 0);
        let (speed, wins) = (speed_choice(&mut form), wins_choice(&mut form));

        let rules = rules_choice(&mut form);
        while self.session.ask(&mut form).await?.is_some() {
            let bots = vec![form.chosen(&strength); form.chosen(&count).into()];
            let played = self
                .play_bots(form.chosen(&rules), &bots, form.chosen(&speed), form.chosen(&wins))
                .await;
            show_error(&mut form, played)?;
        }
        Ok(())
    }

    /// Plays against these `BOT`s.
    pub(super) async fn play_bots(
        &mut self,
        preset: Preset,
        bots: &[String],
        speed: Option<&str>,
        first_to: u32,
    ) -> anyhow::Result<()> {
        let (mut rules, first_to) = (preset.rules(), first_to.to_string());
        rules.pace = if speed.is_some() { Pace::Free } else { Pace::Synchronized };
        let room = Settings::from_iter([
            COUNTDOWN,
            ("bot_speed", speed.unwrap_or("0")),
            ("first_to", &first_to),
        ]);
        let local = LocalMatch::new(rules, NamedBot::find_all(bots, Stderr::Hide)?, &room)?;
        self.session.host(local).await.and_then(check)
    }
}
