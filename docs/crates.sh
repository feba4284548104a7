#!/bin/sh
# Makes docs/crates.svg from the manifests, with Graphviz. `tred` leaves out each arrow that others imply.
set -eu
cd "$(dirname "$0")/.."
uses() { sed -n "/^\[dependencies\]/,/^\[/s/^stackbout-\([a-z]*\).*/$1 -> \1/p" "$2"; }
{
    echo 'digraph { bgcolor=white; ranksep=0.3; nodesep=0.25; edge [color="#707880" arrowsize=0.6]'
    echo 'node [shape=box style="rounded,filled" height=0.35 fontname=Helvetica fontsize=12 color="#707880"]'
    echo '{ node [fillcolor="#ffe2b0"] cli python tui web }'
    echo '{ node [fillcolor="#c4e2ff"] engine protocol client bots }'
    echo 'node [fillcolor="#f2f3f5"]'
    uses cli Cargo.toml
    for manifest in crates/*/Cargo.toml; do uses "$(basename "$(dirname "$manifest")")" "$manifest"; done
    echo '}'
} | tred | dot -Tsvg | sed '/^<!--/d; /^ -->/d' >docs/crates.svg
