use stackbout_engine::{Preset, Rules, Size};
use stackbout_learner::{Episode, Style, Trained, train};
use stackbout_record::{Loaded, Overwrite, count, save};
use tokio::sync::watch;

use super::library::note_unreadable;
use super::opponents::speed_choice;
use super::{Menu, show_error};
use crate::form::Form;
use crate::own_games::{self, ENOUGH, TOO_FEW};

/// The games in which an imitator shows its style.
const STYLE_GAMES: u64 = 20;

#[derive(Clone, Copy)]
enum Button {
    Train,
    Play,
}

/// An imitator plays one width, and the menu's matches have the standard one.
fn episode(game: Loaded, seat: usize) -> Option<Episode> {
    own_games::episode(&game, seat).filter(|it| it.rules.size.width() == Size::STANDARD.width())
}

fn describe_data(placements: usize, games: usize) -> String {
    let enough = match placements {
        0..TOO_FEW => format!(
            "That is too few: it needs {TOO_FEW}, and begins to play like you at {ENOUGH}, some five minutes of play"
        ),
        TOO_FEW..ENOUGH => {
            format!("That is enough for a first try; it begins to play like you at {ENOUGH}")
        }
        _ => "That is enough, and more makes it closer still".to_owned(),
    };
    let (placements, games) = (count(placements, "placement"), count(games, "game"));
    format!("It has {placements} from {games} to learn from. {enough}.")
}

impl Menu<'_> {
    pub(super) async fn imitator(&mut self) -> anyhow::Result<()> {
        let mut earlier = Form::new("");
        loop {
            let (episodes, unreadable) = self.own_games(episode).await?;
            let mut form = Form::new("My imitator");
            form.note("A bot that learns from every game you play.\n");
            let placements = episodes.iter().map(|episode| episode.decisions.len()).sum();
            form.note(describe_data(placements, episodes.len()));
            note_unreadable(&mut form, unreadable);
            if placements >= TOO_FEW {
                let help = "Learns from all your games, and shows how like you it is";
                form.button("Train and play", help, Button::Train);
            }
            if self.my_imitator().is_some() {
                form.button("Play the last one", "Without training it again", Button::Play);
            }
            form.resume(&earlier);
            let done = match self.session.ask(&mut form).await? {
                None => return Ok(()),
                Some(Button::Train) => self.train(episodes).await,
                Some(Button::Play) => self.offer_match(Form::new("My imitator")).await,
            };
            show_error(&mut form, done)?;
            earlier = form;
        }
    }

    async fn train(&mut self, episodes: Vec<Episode>) -> anyhow::Result<()> {
        let options = self.config.training;
        let mine = episodes.iter().map(Episode::style).sum::<Style>();
        let (report, steps) = watch::channel(Default::default());
        let work = move || {
            let tell = |doing: &str, progress| drop(report.send((doing.to_owned(), progress)));
            let trained =
                train(&episodes, &options, &|it| tell(it.stage.word(), Some((it.done, it.total))))?;
            tell("watching it play", None);
            let mut rules = Rules::default();
            rules.max_pieces = 1000.try_into().ok();
            let style = Style::of_bot(&trained.model.imitator(), rules, STYLE_GAMES, options.seed)?;
            anyhow::Ok((trained, style))
        };
        let work = tokio::task::spawn_blocking(work);
        let Some(done) = self.session.wait_with_progress("Training", steps, work).await? else {
            return Ok(());
        };
        let (trained, its) = done?;
        let file = self.next_imitator_file();
        save(&file, &trained.model.to_bytes(), Overwrite::Refuse)
            .map_err(|error| anyhow::anyhow!("cannot write {}: {error}", file.display()))?;

        let mut form = Form::new("Your imitator is ready");
        form.note(comparison(&trained, &mine, &its));
        form.note(format!("\nAny command takes its file as a BOT: {}", file.display()));
        self.offer_match(form).await
    }

    async fn offer_match(&mut self, mut form: Form<()>) -> anyhow::Result<()> {
        form.button("Play against it", "This game teaches the next one", ());
        let speed = speed_choice(&mut form);
        if self.session.ask(&mut form).await?.is_some() {
            let bots = Vec::from_iter(self.my_imitator());
            self.play_bots(Preset::Versus, &bots, form.chosen(&speed), 1).await?;
        }
        Ok(())
    }
}

fn comparison(trained: &Trained, mine: &Style, its: &Style) -> String {
    let similarity = trained.similarity.map_or(String::new(), |similarity| {
        format!(
            "Of {} that it had not seen, it put {:.0}% of the pieces just where you did.\n\n",
            count(trained.held_out, "position"),
            100.0 * similarity
        )
    });
    let row = |label: &str, measure: &dyn Fn(&Style) -> String| {
        format!("\n{label:<34}{:>12}{:>14}", measure(mine), measure(its))
    };
    let shares =
        |style: &Style| style.line_shares().map(|share| format!("{:.0}", 100.0 * share)).join("/");
    [
        format!("{similarity}{:>46}{:>14}", "you", "it"),
        row("attack: garbage per 100 lines", &|style| format!("{:.0}", style.attack())),
        row("defence: lines a game", &|style| format!("{:.0}", style.defence())),
        row("risk: mean height of a piece", &|style| format!("{:.1}", style.risk())),
        row("% of lines by 1/2/3/4 at once", &shares),
    ]
    .concat()
}
