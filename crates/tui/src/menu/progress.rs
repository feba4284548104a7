//! "Progress": the person's speed, mistakes and results over their games, as plots.

mod history;

use std::collections::HashMap;

use crossterm::event::KeyCode;
use stackbout_record::count;
use tokio::sync::watch;

use self::history::{History, OpponentRecord};
use super::Menu;
use super::library::rules_name;
use crate::draw::{Canvas, Footer, Hint, Panel, Theme, Tone, pad};
use crate::plot::{self, AXIS_WIDTH, mean};
use crate::results::{self, ONLINE_FILE, Verdict};
use crate::screen::is_back;

/// The columns and rows of a plot.
const PLOT: (usize, usize) = (60, 10);
const WIDTH: usize = AXIS_WIDTH + PLOT.0;
/// The rows of every page, so that the frame stays put.
const ROWS: usize = PLOT.1 + 6;
/// How many games at either end of a plot are compared.
const COMPARED: usize = 5;
const BAR: usize = 12;
const LATEST_RESULTS: usize = 14;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Page {
    Speed,
    Mistakes,
    Opponents,
}

const PAGES: [(Page, &str); 3] =
    [(Page::Speed, "Speed"), (Page::Mistakes, "Mistakes"), (Page::Opponents, "Opponents")];

struct Progress {
    history: History,
    records: Vec<OpponentRecord>,
    /// For the sets of rules whose games have been judged, by their index in the history.
    mistakes: HashMap<usize, Vec<f64>>,
    page: usize,
    rules: usize,
    first_opponent: usize,
    /// Says what could not be read.
    notice: Option<String>,
}

impl Progress {
    fn page(&self) -> Page {
        PAGES[self.page].0
    }

    fn handle_key(&mut self, key: KeyCode) {
        let sets = self.history.by_rules.len().max(1);
        let last_first = self.records.len().saturating_sub(ROWS - 3);
        match (key, self.page()) {
            (KeyCode::Right | KeyCode::Tab, _) => self.page = (self.page + 1) % PAGES.len(),
            (KeyCode::Left | KeyCode::BackTab, _) => {
                self.page = (self.page + PAGES.len() - 1) % PAGES.len()
            }
            (KeyCode::Down, Page::Opponents) => {
                self.first_opponent = (self.first_opponent + 1).min(last_first)
            }
            (KeyCode::Up, Page::Opponents) => {
                self.first_opponent = self.first_opponent.saturating_sub(1)
            }
            (KeyCode::Down, _) => self.rules = (self.rules + 1) % sets,
            (KeyCode::Up, _) => self.rules = (self.rules + sets - 1) % sets,
            _ => {}
        }
    }

    fn draw(&self, canvas: &mut Canvas<'_>) {
        let theme = canvas.theme;
        let tabs =
            PAGES.map(
                |(page, name)| {
                    if page == self.page() { format!("[{name}]") } else { format!(" {name} ") }
                },
            );
        let mut lines = match self.page() {
            Page::Opponents => self.opponents(theme),
            _ => self.plot(theme),
        };
        lines.resize(ROWS, (Tone::Plain, String::new()));
        let mut panel = Panel::new("Progress").line(Tone::Accent, tabs.join("   ")).gap();
        for (tone, line) in lines {
            panel = panel.line(tone, pad(&theme.shorten(&line, WIDTH), WIDTH));
        }
        panel.draw_alone(canvas);

        let up_down = theme.either("↑/↓", "up/down");
        let mut hints = vec![Hint::new(theme.either("←/→", "left/right"), "other plots")];
        match self.page() {
            Page::Opponents if self.records.len() > ROWS - 3 => {
                hints.push(Hint::new(up_down, "scroll"))
            }
            Page::Speed | Page::Mistakes if self.history.by_rules.len() > 1 => {
                hints.push(Hint::new(up_down, "other rules"));
            }
            _ => {}
        }
        hints.push(Hint::new("esc", "back"));
        Footer { hints, notice: self.notice.as_deref() }.draw(canvas);
    }

    fn plot(&self, theme: &Theme) -> Vec<(Tone, String)> {
        let Some(played) = self.history.by_rules.get(self.rules) else {
            return vec![(
                Tone::Plain,
                "Nothing to plot yet. Play a game of ten pieces or more.".to_owned(),
            )];
        };
        let (values, what, digits) = match (self.page(), self.mistakes.get(&self.rules)) {
            (Page::Mistakes, Some(rates)) => (rates, "Mistakes in 100 moves", 1),
            _ => (&played.speeds, "Pieces a second", 2),
        };
        let (bars, games_a_bar) = plot::grouped(values, PLOT.0);
        let mut lines = vec![
            (Tone::Strong, format!("{what}: {}", rules_name(played.rules))),
            (Tone::Plain, String::new()),
        ];
        let rows = plot::columns(&bars, PLOT, theme.either(false, true));
        lines.extend(rows.into_iter().map(|row| (Tone::Good, row)));
        let (games, each) = (count(values.len(), "game"), count(games_a_bar, "game"));
        lines.push((
            Tone::Faint,
            format!("{:AXIS_WIDTH$}{games}, oldest first. Each bar is {each}", ""),
        ));
        lines.push((Tone::Plain, String::new()));

        let compared = COMPARED.min(values.len() / 2).max(1);
        let (first, last) = (mean(&values[..compared]), mean(&values[values.len() - compared..]));
        let summary = match (values.len(), compared) {
            (1, _) => format!("{last:.digits$} in your only game so far."),
            (_, 1) => {
                format!("From {first:.digits$} in the first game to {last:.digits$} in the last.")
            }
            _ => format!(
                "From {first:.digits$} in the first {compared} games to {last:.digits$} in the last {compared}."
            ),
        };
        lines.push((Tone::Plain, summary));
        lines
    }

    fn opponents(&self, theme: &Theme) -> Vec<(Tone, String)> {
        if self.records.is_empty() {
            return vec![(Tone::Plain, "No results yet. Play a match to its end.".to_owned())];
        }
        let [won, lost] = theme.either(["█", "░"], ["#", "."]);
        let row = |record: &OpponentRecord| {
            let (wins, losses) = (record.count(Verdict::Win), record.count(Verdict::Loss));
            let share = wins as f64 / record.results.len() as f64;
            let filled = (share * BAR as f64).round() as usize;
            let letter = |result: &Verdict| match result {
                Verdict::Win => 'W',
                Verdict::Loss => 'L',
                Verdict::Draw => 'D',
            };
            let latest = &record.results[record.results.len().saturating_sub(LATEST_RESULTS)..];
            let text = format!(
                "{} {wins:>4} {losses:>4}  {}{} {:>3.0}%  {}",
                pad(&theme.shorten(&record.opponent, 20), 20),
                won.repeat(filled),
                lost.repeat(BAR - filled),
                100.0 * share,
                latest.iter().map(letter).collect::<String>(),
            );
            (if wins > losses { Tone::Good } else { Tone::Plain }, text)
        };
        let heading = format!("{:20}  won lost  {:17}  newest last", "against", "share won");
        let mut lines = vec![(Tone::Faint, heading)];
        lines.extend(self.records.iter().skip(self.first_opponent).take(ROWS - 3).map(row));
        lines.resize(ROWS - 1, (Tone::Plain, String::new()));
        lines.push((
            Tone::Faint,
            "W won, L lost, D drawn. Matches that you left do not count.".to_owned(),
        ));
        lines
    }
}

impl Menu<'_> {
    pub(super) async fn progress(&mut self) -> anyhow::Result<()> {
        let (mut history, unreadable) = self.own_games(History::default(), History::add).await?;
        let (online, damaged) = results::read_online(&self.session.games);
        history.meetings.extend(online);
        let mut progress = Progress {
            records: history.records(),
            history,
            mistakes: HashMap::new(),
            page: 0,
            rules: 0,
            first_opponent: 0,
            notice: match (unreadable, damaged) {
                (0, 0) => None,
                (0, rows) => Some(format!("cannot read {} of {ONLINE_FILE}", count(rows, "row"))),
                (files, _) => Some(format!("cannot read {}", count(files, "recording"))),
            },
        };
        loop {
            if progress.page() == Page::Mistakes
                && !progress.mistakes.contains_key(&progress.rules)
                && let Some(played) = progress.history.by_rules.get(progress.rules).cloned()
            {
                let step = |done| ("looking for mistakes".to_owned(), done);
                let (report, steps) = watch::channel(step(None));
                let work = move || {
                    played
                        .mistake_rates(|done, total| report.send(step(Some((done, total)))).is_ok())
                };
                let work = tokio::task::spawn_blocking(work);
                match self.session.wait_with_progress("Progress", steps, work).await? {
                    Some(rates) => drop(progress.mistakes.insert(progress.rules, rates?)),
                    None => progress.page = 0,
                }
            }
            match self.session.next_key(|canvas| progress.draw(canvas)).await? {
                key if is_back(key) => return Ok(()),
                key => progress.handle_key(key),
            }
        }
    }
}
