use csv::QuoteStyle;
use stackbout_record::cell;

use crate::{Results, Standing};

impl Results {
    /// The standings as a CSV file in which no name is taken for a formula.
    pub(crate) fn to_csv(&self) -> csv::Result<Vec<u8>> {
        // Many spreadsheets also end a cell at these, unless it is quoted.
        let splits = self.standings.iter().any(|line| line.name.contains([';', '\t']));
        let quoting = if splits { QuoteStyle::NonNumeric } else { QuoteStyle::Necessary };
        let mut sheet = csv::WriterBuilder::new().quote_style(quoting).from_writer(Vec::new());
        for line in &self.standings {
            sheet.serialize(Standing { name: cell(&line.name), ..line.clone() })?;
        }
        sheet.into_inner().map_err(|error| error.into_error().into())
    }
}

#[cfg(test)]
mod tests {
    use crate::Scoreboard;

    #[test]
    fn a_name_stays_one_cell_of_text() {
        for (name, written) in [("ada", "ada,"), ("=1+1", "'=1+1,"), ("a;=1+1", "\"a;=1+1\",")] {
            let mut board = Scoreboard::default();
            board.entrant(name);
            let sheet = String::from_utf8(board.results(None, None).to_csv().unwrap()).unwrap();
            assert!(sheet.lines().nth(1).unwrap().starts_with(written), "{sheet}");
        }
    }
}
