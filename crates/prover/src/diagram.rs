//! A small certificate as a picture: its boards in a ring, with an arrow for each reply.

use std::f64::consts::TAU;

use crate::Certificate;
use crate::certificate::Entry;

/// More would be a tangle.
const MOST_BOARDS: usize = 40;
const CELL: f64 = 10.0;
/// Okabe and Ito's palette.
const COLOURS: [&str; 7] =
    ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000"];

/// A reply: from one board's number, for the piece of some number, to another board's.
type Arrow = (usize, usize, usize);

/// The boards in the order of a walk through the replies, so that a cycle runs round the ring.
fn walk(certificate: &Certificate) -> Option<(Vec<&Entry>, Vec<Arrow>)> {
    let starts = certificate.starts().into_iter().rev().map(|start| certificate.find(start));
    let mut open: Vec<_> = starts.collect::<Option<_>>()?;
    let (mut boards, mut replies) = (Vec::new(), Vec::new());
    while let Some(board) = open.pop() {
        if boards.contains(&board) {
            continue;
        }
        for (piece, letter) in certificate.pieces.chars().enumerate() {
            let (_, to) = certificate.reply(&board.0, &format!("{}{letter}", board.1))?;
            replies.push((boards.len(), piece, to));
            open.push(to);
        }
        boards.push(board);
    }
    let arrow = |(from, piece, to)| Some((from, piece, boards.iter().position(|it| *it == to)?));
    let arrows = replies.into_iter().map(arrow).collect::<Option<_>>()?;
    Some((boards, arrows))
}

/// The picture as SVG, if the certificate holds and is small enough.
pub fn diagram(certificate: &Certificate) -> Option<String> {
    if certificate.boards() > MOST_BOARDS {
        return None;
    }
    let (boards, arrows) = walk(certificate)?;
    let Certificate { pieces, width, height, previews, .. } = certificate;
    let (wide, high) = (*width as f64 * CELL, *height as f64 * CELL);
    let reach = wide.hypot(high + 16.0) / 2.0 + 3.0;
    let radius = ((2.0 * reach + 44.0) * boards.len() as f64 / TAU).max(2.5 * reach);
    let middle = (radius + reach + 60.0).max(260.0);
    let centre = |board: usize| {
        let (sin, cos) = (TAU * board as f64 / boards.len() as f64).sin_cos();
        (middle + radius * sin, middle + 30.0 - radius * cos)
    };

    let mut svg = vec![format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="{0:.0}" height="{1:.0}" font-family="sans-serif" font-size="14"><rect width="100%" height="100%" fill="white"/><text x="12" y="22">{pieces} for ever on {width} by {height}, from the top board. Boards are shown up to symmetry.</text>"#,
        2.0 * middle,
        2.0 * middle + 30.0
    )];
    let verb = if *previews > 0 { "is shown" } else { "comes" };
    for ((piece, letter), colour) in pieces.chars().enumerate().zip(COLOURS) {
        svg.push(format!(
            r#"<marker id="p{piece}" viewBox="0 0 10 10" refX="9" refY="5" markerWidth="7" markerHeight="7" orient="auto"><path d="M0 0L10 5L0 10z" fill="{colour}"/></marker><text x="12" y="{}" fill="{colour}">→ {letter} {verb}</text>"#,
            44 + 18 * piece
        ));
    }
    let point = |(x, y): (f64, f64)| format!("{x:.1} {y:.1}");
    for (from, piece, to) in arrows {
        let (start, end) = (centre(from), centre(to));
        let towards = |from: (f64, f64), to: (f64, f64)| {
            let share = reach / (to.0 - from.0).hypot(to.1 - from.1);
            point((from.0 + share * (to.0 - from.0), from.1 + share * (to.1 - from.1)))
        };
        // Each piece bends differently, so that two arrows between the same boards stay apart.
        let bend = 0.12 + 0.14 * piece as f64;
        let path = if from == to {
            let out = (start.1 - middle - 30.0).atan2(start.0 - middle);
            let [a, b] = [-0.5, 0.5].map(|turn: f64| {
                let (sin, cos) = (out + turn).sin_cos();
                let far = reach + 50.0 + 14.0 * piece as f64;
                (start.0 + far * cos, start.1 + far * sin)
            });
            format!("M{}C{} {} {}", towards(start, a), point(a), point(b), towards(start, b))
        } else {
            let via = (
                (start.0 + end.0) / 2.0 - bend * (end.1 - start.1),
                (start.1 + end.1) / 2.0 + bend * (end.0 - start.0),
            );
            format!("M{}Q{} {}", towards(start, via), point(via), towards(end, via))
        };
        svg.push(format!(r#"<path d="{path}" fill="none" stroke="{}" stroke-width="1.4" marker-end="url(#p{piece})"/>"#, COLOURS[piece]));
    }
    for (number, (columns, known)) in boards.iter().enumerate() {
        let (x, y) = centre(number);
        svg.push(format!(
            r##"<g transform="translate({:.1} {:.1})"><rect width="{wide}" height="{high}" fill="#f2f2f2" stroke="#555"/><text y="{}">{known}</text>"##,
            x - wide / 2.0,
            y - high / 2.0,
            high + 14.0
        ));
        for (x, y) in (0..*width).flat_map(|x| (0..*height).map(move |y| (x, y))) {
            if columns[x] >> y & 1 == 1 {
                let (x, y) = (x as f64 * CELL, high - (y + 1) as f64 * CELL);
                svg.push(format!(r##"<rect x="{x}" y="{y}" width="{CELL}" height="{CELL}" fill="#444" stroke="white"/>"##));
            }
        }
        svg.push("</g>".to_owned());
    }
    Some(svg.join("\n") + "</svg>\n")
}
