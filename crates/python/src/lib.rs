//! `stackbout._native`: the part of the Python package that is written in Rust.
//!
//! `stackbout/_native.pyi` gives its types. Only what `stackbout/__init__.py` names is offered.

mod actions;
mod answer;
mod arrays;
mod bot;
mod connect;
mod decisions;
mod encoder;
mod environment;
mod environments;
mod errors;
mod exec;
mod features;
mod match_state;
mod measure;
mod placement;
mod players;
mod position;
mod reward;
mod rules;
mod state;
mod workers;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::{
        bot::PyBot,
        connect::connect,
        decisions::DecisionReader,
        encoder::Encoder,
        environments::Environments,
        errors::BotError,
        exec::ExecSession,
        features::feature_names,
        measure::{evaluate, play},
        placement::{PyPlacement, shape},
        position::Position,
        rules::PyRules,
        state::State,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
