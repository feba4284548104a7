//! A player's worst placements, one at a time beside a better move.

use std::sync::atomic::{AtomicU64, Ordering};

use crossterm::event::KeyCode;
use stackbout_record::count;
use stackbout_review::{Judge, Mistake, SHOWN, worst_first};
use tokio::sync::watch;

use crate::draw::{Canvas, Comparison, Footer, Hint, Panel, Tone};
use crate::played_game::PlayedGame;
use crate::screen::is_back;
use crate::session::Session;

/// The rows for what is said of the chosen mistake, so that nothing moves when another is chosen.
const DETAIL_ROWS: usize = 8;

pub(crate) struct Review {
    played: PlayedGame,
    judge: &'static str,
    /// How many there are in all.
    mistakes: usize,
    worst: Vec<Mistake>,
    chosen: usize,
}

impl Review {
    /// `go_on` is asked before each placement.
    fn of(played: PlayedGame, go_on: impl Fn() -> bool + Sync) -> anyhow::Result<Self> {
        let judge = Judge::for_rules(&played.rules)?;
        let mut worst = judge.review(&played.decisions, go_on);
        let mistakes = worst.len();
        worst_first(&mut worst, SHOWN, |it| it);
        Ok(Self { played, judge: judge.name(), mistakes, worst, chosen: 0 })
    }

    fn choose(&mut self, key: KeyCode) {
        let count = self.worst.len().max(1);
        self.chosen = match key {
            KeyCode::Up | KeyCode::Left | KeyCode::Char('k') => (self.chosen + count - 1) % count,
            KeyCode::Down | KeyCode::Right | KeyCode::Char('j') => (self.chosen + 1) % count,
            KeyCode::Char(digit @ '1'..='9') => (digit as usize - '1' as usize).min(count - 1),
            _ => self.chosen,
        };
    }

    fn draw(&self, canvas: &mut Canvas<'_>, has_replay: bool) {
        let (theme, mut hints) = (canvas.theme, Vec::new());
        let title = format!("Review of {}", theme.shorten(self.played.player.as_str(), 20));
        let placements = count(self.played.decisions.len(), "move");
        if let Some(mistake) = self.worst.get(self.chosen) {
            let comparison = Comparison {
                picture: &self.played.picture(&mistake.game),
                incoming: mistake.game.incoming.len(),
                sides: [
                    ("Played", Tone::Danger, mistake.played),
                    ("Better", Tone::Good, mistake.better),
                ],
            };
            let total = format!("{} in {placements}", count(self.mistakes, "mistake"));
            comparison.draw(canvas, |width| {
                let heading = [(Tone::Strong, title.clone()), (Tone::Plain, total.clone())];
                heading.into_iter().chain(self.text(mistake, width)).collect()
            });
            if self.worst.len() > 1 {
                hints.push(Hint::new(theme.either("↑/↓", "up/down"), "choose"));
            }
            hints.push(Hint::new("enter", "try it again"));
            hints.extend(has_replay.then(|| Hint::new("space", "see it in the replay")));
        } else {
            Panel::new(title)
                .line(Tone::Good, format!("No mistakes in {placements}"))
                .line(Tone::Faint, format!("The bot {} found nothing clearly better.", self.judge))
                .draw_alone(canvas);
        }
        hints.push(Hint::new("esc", "back"));
        Footer::new(hints).draw(canvas);
    }

    /// The list, and what is said of the chosen mistake.
    fn text(&self, chosen: &Mistake, width: usize) -> Vec<(Tone, String)> {
        let wrapped = |tone, text: String| -> Vec<_> {
            let options =
                textwrap::Options::new(width).word_splitter(textwrap::WordSplitter::NoHyphenation);
            textwrap::wrap(&text, options)
                .into_iter()
                .map(|line| (tone, line.into_owned()))
                .collect()
        };
        let gap = || (Tone::Plain, String::new());
        let mut lines = vec![gap(), (Tone::Faint, " move cost".to_owned())];
        for (index, Mistake { number, cost, reason, .. }) in self.worst.iter().enumerate() {
            let (tone, mark) =
                if index == self.chosen { (Tone::Accent, '>') } else { (Tone::Plain, ' ') };
            let row = format!("{mark}{number:>4} {cost:>4.1} {reason}");
            // The whole of a long reason is below.
            let cut = if row.len() > width { format!("{:.*}...", width - 3, row) } else { row };
            lines.push((tone, cut));
        }

        let Mistake { number, reason, game, played, .. } = chosen;
        let mut detail =
            wrapped(Tone::Danger, format!("Move {number}: the {} {reason}.", played.piece()));
        detail
            .extend(wrapped(Tone::Good, format!("Better: {}.", chosen.advice(&self.played.rules))));
        let next: String = game.queue.iter().skip(1).take(6).map(|it| format!(" {it}")).collect();
        let pieces = [
            game.piece().map(|piece| format!("piece {piece}")),
            game.hold.map(|piece| format!("hold {piece}")),
            (!next.is_empty()).then(|| format!("next{next}")),
        ];
        let pieces: Vec<_> = pieces.into_iter().flatten().collect();
        detail.push(gap());
        detail.extend(wrapped(Tone::Plain, pieces.join("  ")));
        detail.resize(detail.len().max(DETAIL_ROWS), gap());

        lines.push(gap());
        lines.extend(detail);
        let legend = format!(
            "The white piece is the move. Cost 1 is as bad as one hole, judged by the bot {}.",
            self.judge
        );
        lines.extend(wrapped(Tone::Faint, legend));
        lines
    }
}

impl Session {
    /// Finds the game's mistakes, unless the person gives up first.
    pub(crate) async fn judge(&mut self, played: PlayedGame) -> anyhow::Result<Option<Review>> {
        let total = played.decisions.len() as u64;
        let step = move |done| ("looking at each move".to_owned(), Some((done, total)));
        let (report, steps) = watch::channel(step(0));
        let work = tokio::task::spawn_blocking(move || {
            let done = AtomicU64::new(0);
            Review::of(played, || report.send(step(done.fetch_add(1, Ordering::Relaxed))).is_ok())
        });
        self.wait_with_progress("Review", steps, work).await?.transpose()
    }

    /// Shows a review until the person goes back, or asks to see a move of this number in the replay.
    pub(crate) async fn review(
        &mut self,
        review: &mut Review,
        has_replay: bool,
    ) -> anyhow::Result<Option<u64>> {
        loop {
            let key = self.next_key(|canvas| review.draw(canvas, has_replay)).await?;
            match (key, review.worst.get(review.chosen)) {
                _ if is_back(key) => return Ok(None),
                (KeyCode::Enter, None) => return Ok(None),
                (KeyCode::Char(' '), Some(mistake)) if has_replay => {
                    return Ok(Some(mistake.number));
                }
                (KeyCode::Enter, Some(Mistake { game, better, .. })) => {
                    if let Some(practice) =
                        review.played.practice(game, &review.played.picture(game))
                    {
                        self.practise(practice, Some(*better)).await?;
                    }
                }
                _ => review.choose(key),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use stackbout_engine::{Match, Name, Picture, SeatCount};
    use stackbout_record::Decision;

    use super::*;
    use crate::draw::Theme;
    use crate::testing::{drawn, preferences, rules};

    /// Of a player who drops each piece where it appears.
    fn review(settings: &[(&str, &str)]) -> Review {
        let rules = rules(settings);
        let mut playing = Match::new(rules, SeatCount::SOLO, 1);
        let mut played = PlayedGame::new(Name::lossy("ada"), rules);
        while let Some(view) = playing.view(0) {
            let decision = Decision::new(0, view.game().clone(), view.untouched());
            played.push(decision, Picture::of(view.board()));
            playing.place(0, view.untouched()).unwrap();
        }
        Review::of(played, || true).unwrap()
    }

    fn screen(review: &Review, width: u16, height: u16) -> String {
        let theme = Theme::new(&preferences(&[("ascii", "true"), ("colours", "none")]), |_| None);
        drawn(width, height, |buffer| review.draw(&mut Canvas::new(buffer, &theme), true))
    }

    #[test]
    fn both_placements_of_each_mistake_are_whole_at_80_by_24_on_any_board() {
        for settings in
            [[("preset", "league")], [("preset", "nes")], [("height", "40")], [("width", "12")]]
        {
            let mut review = review(&settings);
            assert_eq!(review.worst.len(), SHOWN);
            for _ in 0..SHOWN {
                let (screen, number) =
                    (screen(&review, 80, 24), review.worst[review.chosen].number);
                assert!(screen.contains(&format!("Move {number}: the ")), "{screen}");
                // Boards at half size have no room for the mark.
                let marks = if settings[0].0 == "width" { 0 } else { 8 };
                assert_eq!(screen.matches('*').count(), marks, "{screen}");
                review.choose(KeyCode::Down);
            }
            assert_eq!(review.chosen, 0);
        }
    }

    #[test]
    fn any_window_is_safe() {
        let review = review(&[]);
        for (width, height) in (0..100).step_by(7).flat_map(|x| (0..30).map(move |y| (x, y))) {
            let screen = screen(&review, width, height);
            assert!(width < 80 || height < 24 || screen.contains("Better"), "{screen}");
        }
    }
}
