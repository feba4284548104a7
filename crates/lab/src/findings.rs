//! What a study reports: figures beside the paper's, and which of its claims hold.

use serde::Serialize;

use crate::measured::Measured;

/// One number of a table.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Figure {
    pub table: &'static str,
    pub row: String,
    pub column: String,
    pub value: f64,
    /// The ends of its 95% interval, if it has one.
    pub low: Option<f64>,
    pub high: Option<f64>,
}

/// A statement of the paper's, or a question that it leaves, put to our figures.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Claim {
    pub claim: &'static str,
    pub holds: bool,
    pub evidence: String,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Findings {
    pub figures: Vec<Figure>,
    pub claims: Vec<Claim>,
    /// What limits them.
    pub notes: Vec<String>,
    /// SVG.
    #[serde(skip)]
    pub picture: String,
}

impl std::fmt::Display for Figure {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        Measured { value: self.value, interval: self.low.zip(self.high).map(Into::into) }.fmt(f)
    }
}

impl Findings {
    pub(crate) fn add(
        &mut self,
        table: &'static str,
        row: impl ToString,
        column: impl ToString,
        figure: impl Into<Measured>,
    ) {
        let Measured { value, interval } = figure.into();
        let [low, high] = [0, 1].map(|end| interval.map(|it| it[end]));
        let (row, column) = (row.to_string(), column.to_string());
        self.figures.push(Figure { table, row, column, value, low, high });
    }

    pub(crate) fn add_row<F: Into<Measured>>(
        &mut self,
        table: &'static str,
        row: impl ToString,
        columns: &[&str],
        figures: impl IntoIterator<Item = F>,
    ) {
        for (column, figure) in columns.iter().zip(figures) {
            self.add(table, row.to_string(), column, figure);
        }
    }

    pub(crate) fn claim(&mut self, claim: &'static str, holds: bool, evidence: String) {
        self.claims.push(Claim { claim, holds, evidence });
    }

    /// Each table with its rows and columns, in the order in which they were first added.
    pub fn tables(&self) -> Vec<Table<'_>> {
        let table = |title| {
            let figures: Vec<_> = self.figures.iter().filter(|it| it.table == title).collect();
            let rows = distinct(figures.iter().map(|it| it.row.as_str()));
            let columns = distinct(figures.iter().map(|it| it.column.as_str()));
            Table { title, rows, columns, figures }
        };
        distinct(self.figures.iter().map(|it| it.table)).into_iter().map(table).collect()
    }
}

fn distinct<'a>(names: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    let mut seen = std::collections::HashSet::new();
    names.filter(|name| seen.insert(*name)).collect()
}

pub struct Table<'a> {
    pub title: &'static str,
    pub rows: Vec<&'a str>,
    pub columns: Vec<&'a str>,
    pub(crate) figures: Vec<&'a Figure>,
}

impl Table<'_> {
    pub fn at(&self, row: &str, column: &str) -> Option<&Figure> {
        self.figures.iter().copied().find(|it| it.row == row && it.column == column)
    }
}
