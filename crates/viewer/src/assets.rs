use std::sync::LazyLock;

use serde_json::{Map, Value, json};
use stackbout_engine::{Piece, Shape};

/// A file for the browser.
#[derive(Clone, Copy, Debug)]
pub struct Asset {
    pub name: &'static str,
    pub content_type: &'static str,
    pub body: &'static str,
}

/// The viewer's files, each module after those that it imports. They belong in one folder.
pub static ASSETS: LazyLock<[Asset; 6]> = LazyLock::new(|| {
    let script = |name, body| Asset { name, content_type: "text/javascript; charset=utf-8", body };
    [
        script("shapes.js", shapes_module().leak()),
        script("dom.js", include_str!("../assets/dom.js")),
        script("board.js", include_str!("../assets/board.js")),
        script("timeline.js", include_str!("../assets/timeline.js")),
        script("replay.js", include_str!("../assets/replay.js")),
        Asset {
            name: "viewer.css",
            content_type: "text/css; charset=utf-8",
            body: include_str!("../assets/viewer.css"),
        },
    ]
});

/// The engine's pieces, as `shapes.d.ts` describes them.
fn shapes_module() -> String {
    let letters = String::from_iter(Piece::ALL.map(Piece::letter));
    let describe = |shape: Shape| json!({"piece": shape.piece().letter(), "cells": shape.cells()});
    let shapes: Value = (0..).map_while(Shape::from_index).map(describe).collect();
    let preview = |piece: Piece| (piece.to_string(), json!(Shape::flat(piece).cells()));
    let previews = Value::Object(Map::from_iter(Piece::ALL.map(preview)));
    format!(
        "export const PIECES = \"{letters}\";\n\
         export const SHAPES = {shapes};\n\
         export const PREVIEWS = {previews};\n"
    )
}
