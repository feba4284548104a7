//! Both ends of the protocol, under any datagram.

use stackbout_engine::{Game, Size};

use crate::wire::{Command, EngineMessage, State};

pub fn receive(datagram: &[u8]) {
    let (state, keys) = match (EngineMessage::read(datagram), Command::read(datagram)) {
        (Some(EngineMessage::State(state)), _) => (*state, datagram.to_vec()),
        (_, Some(Command::Keys(keys))) => (State::of(0, &Game::new(Size::STANDARD)), keys),
        _ => return,
    };
    let mut falling = state.falling;
    falling.routes(&state.board);
    falling.follow(&state.board, &keys);
    falling.landing(&state.board);
}
