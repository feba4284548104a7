//! A screen in true colour as a picture.

use ratatui::buffer::{Buffer, Cell};
use ratatui::style::Color;

/// A character's width and height.
const CELL: (usize, usize) = (8, 16);

/// The part of a cell that a block character fills, in halves: left, top, width and height. They
/// become rectangles, since fonts leave gaps between blocks.
fn block(symbol: &str) -> Option<[usize; 4]> {
    Some(match symbol {
        "█" => [0, 0, 2, 2],
        "▀" => [0, 0, 2, 1],
        "▄" => [0, 1, 2, 1],
        "▌" => [0, 0, 1, 2],
        "▐" => [1, 0, 1, 2],
        "▘" => [0, 0, 1, 1],
        "▝" => [1, 0, 1, 1],
        _ => return None,
    })
}

fn hex(colour: Color) -> String {
    match colour {
        Color::Rgb(red, green, blue) => format!("#{red:02x}{green:02x}{blue:02x}"),
        _ => "none".to_owned(),
    }
}

pub(crate) fn svg(buffer: &Buffer) -> String {
    let (columns, rows) = (usize::from(buffer.area.width), usize::from(buffer.area.height));
    let (width, height) = (columns * CELL.0, rows * CELL.1);
    let mut svg = format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" viewBox=\"0 0 {width} {height}\" \
         shape-rendering=\"crispEdges\" font-family=\"monospace\" font-size=\"13\" text-anchor=\"middle\">\n"
    );
    for (row, cells) in buffer.content.chunks(columns.max(1)).enumerate() {
        let (mut x, y) = (0, row * CELL.1);
        for run in cells.chunk_by(|a: &Cell, b| a == b) {
            let (cell, length) = (&run[0], run.len() * CELL.0);
            let rect = |x, y, width, height, colour| {
                format!(
                    "<rect x=\"{x}\" y=\"{y}\" width=\"{width}\" height=\"{height}\" fill=\"{}\"/>",
                    hex(colour)
                )
            };
            svg += &rect(x, y, length, CELL.1, cell.bg);
            match block(cell.symbol()) {
                Some(_) if cell.fg == cell.bg => {}
                Some([left, top, across, down]) => {
                    let (half_x, half_y) = (CELL.0 / 2, CELL.1 / 2);
                    svg += &rect(
                        x + left * half_x,
                        y + top * half_y,
                        length - CELL.0 + across * half_x,
                        down * half_y,
                        cell.fg,
                    );
                }
                None if cell.symbol() == " " => {}
                None => {
                    let text = cell.symbol().replace('&', "&amp;").replace('<', "&lt;");
                    for middle in (x + CELL.0 / 2..x + length).step_by(CELL.0) {
                        svg += &format!(
                            "<text x=\"{middle}\" y=\"{}\" fill=\"{}\">{text}</text>",
                            y + 12,
                            hex(cell.fg)
                        );
                    }
                }
            }
            x += length;
        }
        svg.push('\n');
    }
    svg + "</svg>\n"
}
