//! A screen in true colour as a picture.

use std::collections::BTreeMap;

use ratatui::buffer::Buffer;
use ratatui::style::Color;

/// A character's width and height.
const CELL: (usize, usize) = (8, 16);

/// The quarters of a cell that a block character fills: a bit each, in reading order from the
/// lowest. They become shapes, since fonts leave gaps between blocks.
fn quarters(symbol: &str) -> Option<u8> {
    Some(match symbol {
        " " => 0b0000,
        "█" => 0b1111,
        "▀" => 0b0011,
        "▄" => 0b1100,
        "▌" => 0b0101,
        "▐" => 0b1010,
        "▘" => 0b0001,
        "▝" => 0b0010,
        _ => return None,
    })
}

fn hex(colour: Color) -> String {
    match colour {
        Color::Rgb(red, green, blue) => format!("#{red:02x}{green:02x}{blue:02x}"),
        _ => "none".to_owned(),
    }
}

/// Everything but the text, as one path for each colour.
fn shapes(buffer: &Buffer, columns: usize) -> String {
    let lines = buffer.content.chunks(columns).flat_map(|cells| {
        [0, 2].map(|left_bit| -> Vec<_> {
            let halves = cells.iter().flat_map(|cell| {
                let filled = quarters(cell.symbol()).unwrap_or(0) >> left_bit;
                [1, 2].map(|bit| if filled & bit == 0 { cell.bg } else { cell.fg })
            });
            halves.collect()
        })
    });
    // Runs of one colour, by their left edge and width, and the lines on which each occurs.
    let mut runs: BTreeMap<_, Vec<usize>> = BTreeMap::new();
    for (y, line) in lines.enumerate() {
        let mut x = 0;
        for run in line.chunk_by(|a, b| a == b) {
            runs.entry((hex(run[0]), x, run.len())).or_default().push(y);
            x += run.len();
        }
    }
    let (mut paths, across, down) = (BTreeMap::<_, String>::new(), CELL.0 / 2, CELL.1 / 2);
    for ((colour, x, width), lines) in runs {
        let (path, x, width) = (paths.entry(colour).or_default(), x * across, width * across);
        for stack in lines.chunk_by(|a, b| a + 1 == *b) {
            *path += &format!("M{x} {}h{width}v{}H{x}z", stack[0] * down, stack.len() * down);
        }
    }
    paths.iter().map(|(colour, path)| format!("<path fill=\"{colour}\" d=\"{path}\"/>\n")).collect()
}

/// Each word is stretched to its cells, whatever the reader's font.
fn words(buffer: &Buffer, columns: usize) -> String {
    let mut words = String::new();
    for (row, cells) in buffer.content.chunks(columns).enumerate() {
        let (mut x, y) = (0, row * CELL.1 + 12);
        let is_text = |symbol: &str| quarters(symbol).is_none();
        for run in cells.chunk_by(|a, b| a.fg == b.fg && is_text(a.symbol()) == is_text(b.symbol()))
        {
            let length = run.len() * CELL.0;
            if is_text(run[0].symbol()) {
                let word: String = run.iter().map(|cell| cell.symbol()).collect();
                let word = word.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
                words += &format!(
                    "<text x=\"{x}\" y=\"{y}\" textLength=\"{length}\" fill=\"{}\">{word}</text>\n",
                    hex(run[0].fg)
                );
            }
            x += length;
        }
    }
    words
}

pub(crate) fn svg(buffer: &Buffer) -> String {
    let (columns, rows) = (usize::from(buffer.area.width).max(1), usize::from(buffer.area.height));
    let (width, height) = (columns * CELL.0, rows * CELL.1);
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" \
         viewBox=\"0 0 {width} {height}\" shape-rendering=\"crispEdges\" \
         font-family=\"monospace\" font-size=\"13\">\n{}{}</svg>\n",
        shapes(buffer, columns),
        words(buffer, columns)
    )
}
