use stackbout_imitate::{Corpus, ENOUGH, Figure, Imitation, Options, imitate};
use stackbout_program::Stderr;
use stackbout_record::{Loaded, Overwrite, count, save};
use stackbout_registry::NamedBot;
use tokio::sync::watch;

use super::library::note_unreadable;
use super::opponents::{Speed, speed_choice};
use super::{Menu, show_error};
use crate::form::Form;
use crate::likeness;
use crate::own_games::TOO_FEW;

/// As many as fit on a small screen. `stackbout imitate` shows them all.
const FIGURES: [Figure; 7] = [
    Figure::PiecesAGame,
    Figure::NewHoles,
    Figure::Height,
    Figure::Quads,
    Figure::TSpins,
    Figure::Attack,
    Figure::Speed,
];

#[derive(Clone, Copy)]
enum Button {
    Train,
    Play,
}

fn add(corpus: &mut Corpus, game: Loaded, own_seat: usize) {
    corpus.add_seats(&game.recording, |seat| seat == own_seat);
}

fn describe_data(placements: u64, games: u64, other_rules: u64) -> String {
    let enough = match placements {
        0..TOO_FEW => format!(
            "That is too few: it needs {TOO_FEW}, and begins to play like you at {ENOUGH}, some five minutes of play"
        ),
        TOO_FEW..ENOUGH => {
            format!("That is enough for a first try; it begins to play like you at {ENOUGH}")
        }
        _ => "That is enough, and more makes it closer still".to_owned(),
    };
    let others = match other_rules {
        0 => String::new(),
        _ => format!(
            " It keeps to the rules that you played most, and sets {other_rules} more aside."
        ),
    };
    let (placements, games) = (count(placements, "placement"), count(games, "game"));
    format!("It has {placements} from {games} to learn from. {enough}.{others}")
}

impl Menu<'_> {
    pub(super) async fn imitator(&mut self) -> anyhow::Result<()> {
        let mut earlier = Form::new("");
        loop {
            let (corpus, unreadable) = self.own_games(Corpus::new(Vec::new()), add).await?;
            let (placements, games) =
                corpus.teacher().map_or((0, 0), |(figures, _)| (figures.pieces(), figures.games()));
            let mut form = Form::new("My imitator");
            form.note("A bot with your style, strength, mistakes and pace.\n");
            form.note(describe_data(placements, games, corpus.decisions() - placements));
            note_unreadable(&mut form, unreadable);
            if placements >= TOO_FEW {
                let help = "Learns from your games, and shows how like you it is";
                form.button("Train and play", help, Button::Train);
            }
            if self.my_imitator().is_some() {
                form.button("Play the last one", "Without training it again", Button::Play);
            }
            form.resume(&earlier);
            let done = match self.session.ask(&mut form).await? {
                None => return Ok(()),
                Some(Button::Train) => self.train(corpus).await,
                Some(Button::Play) => self.offer_match(Form::new("My imitator")).await,
            };
            show_error(&mut form, done)?;
            earlier = form;
        }
    }

    async fn train(&mut self, corpus: Corpus) -> anyhow::Result<()> {
        let step = |progress| ("learning and practising".to_owned(), progress);
        let (report, steps) = watch::channel(step(None));
        let work = tokio::task::spawn_blocking(move || {
            let tell = |done, total| drop(report.send(step(Some((done, total)))));
            imitate(&corpus, Options::default(), &tell)
        });
        let Some(done) = self.session.wait_with_progress("Training", steps, work).await? else {
            return Ok(());
        };
        let (imitation, file) = (done?, self.next_imitator_file());
        save(&file, &imitation.model.to_bytes(), Overwrite::Refuse)
            .map_err(|error| anyhow::anyhow!("cannot write {}: {error}", file.display()))?;

        let mut form = Form::new("Your imitator is ready");
        form.note(comparison(&imitation));
        form.note(format!("Its file is a BOT: {}", file.display()));
        self.offer_match(form).await
    }

    async fn offer_match(&mut self, mut form: Form<()>) -> anyhow::Result<()> {
        let Some(bot) = self.my_imitator() else { return Ok(()) };
        let rules = NamedBot::find(&bot, Stderr::Hide)?.rules().unwrap_or_default();
        form.button("Play against it", "Under the rules that it learned", ());
        let speed = speed_choice(&mut form, Speed::Own);
        if self.session.ask(&mut form).await?.is_some() {
            self.play_bots(rules, &[bot], form.chosen(&speed), 1).await?;
        }
        Ok(())
    }
}

fn comparison(imitation: &Imitation) -> String {
    let similarity = imitation.held_out.map_or(String::new(), |held_out| {
        format!(
            "Of {} that it had not seen, it predicted {:.0}%.\n",
            count(held_out.decisions, "move"),
            100.0 * held_out.similarity
        )
    });
    let rows = FIGURES.map(|figure| {
        let [label, mine, its, mark] = likeness::row(imitation, figure);
        format!("\n{label:<26}{mine:>10}{its:>10}  {mark}")
    });
    let verdict = match imitation.differences().len() {
        0 => "It is close to you in every figure.".to_owned(),
        differing => {
            format!("It differs from you in {differing} of {} figures.", Figure::ALL.len())
        }
    };
    format!("{similarity}{:>36}{:>10}{}\n{verdict}", "you", "it", rows.concat())
}
