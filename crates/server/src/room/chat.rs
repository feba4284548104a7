//! A room's chat, and the server's notices in it.

use std::time::Instant;

use stackbout_protocol::{Chat, Refusal, Reply};

use super::Room;
use crate::outbox::{Outbox, refusal};
use crate::rate::RateLimiter;
use crate::shared::Shared;

/// Lines that one member may send at once.
const MEMBER_BURST: u32 = 5;
/// Lines a second, and at once, from each of the groups in [`ChatLimits`].
const GROUP_RATE: u32 = 5;
const GROUP_BURST: u32 = 40;

/// Bounds a room's chat however many join it. Each group has its own share, so that a crowd of
/// spectators cannot silence the players.
pub(super) struct ChatLimits {
    players: RateLimiter,
    spectators: RateLimiter,
    notices: RateLimiter,
}

impl ChatLimits {
    pub(super) fn new(now: Instant) -> Self {
        let [players, spectators, notices] = [RateLimiter { clear_at: now }; 3];
        Self { players, spectators, notices }
    }
}

impl Room {
    pub(super) fn chat(
        &mut self,
        now: Instant,
        index: usize,
        text: &str,
        shared: &mut Shared,
    ) -> Result<(), Refusal> {
        let rate = shared.config.limits.chat_rate;
        let member = &mut self.members[index];
        if rate == 0 {
            return Err(refusal!(NotAllowed, "this server has no chat (its `chat_rate` is 0)"));
        }
        if member.is_retired() {
            return Err(refusal!(NotAllowed, "you are no longer in the room"));
        }
        let most = Chat::MAX_CHARS;
        if text.trim().chars().count() > most {
            return Err(refusal!(TooLarge, "a line of chat has at most {most} characters"));
        }
        let text = Chat::printable(text);
        if text.is_empty() {
            return Ok(());
        }
        // The limiter counts by the second, and the rate by the minute.
        if !member.chat_rate.spend(now, 60, rate, 60 * MEMBER_BURST) {
            return Err(refusal!(TooFast, "not sent: the `chat_rate` is {rate} lines a minute"));
        }
        let limits = &mut self.chat_limits;
        let group = if member.is_seated() { &mut limits.players } else { &mut limits.spectators };
        if !group.spend(now, 1, GROUP_RATE, GROUP_BURST) {
            return Err(refusal!(TooFast, "not sent: the room's chat is busy; try again"));
        }
        let name = Some(member.name.to_string());
        self.send_chat(&Chat { name, text }, &mut shared.out);
        Ok(())
    }

    /// Puts a notice from the server into the chat.
    pub(super) fn announce(&mut self, now: Instant, text: String, out: &mut Outbox) {
        if self.chat_limits.notices.spend(now, 1, GROUP_RATE, GROUP_BURST) {
            self.send_chat(&Chat { name: None, text }, out);
        }
    }

    fn send_chat(&self, chat: &Chat, out: &mut Outbox) {
        for member in self.members.iter().filter(|it| it.options.lobby && !it.is_retired()) {
            out.send(member.conn(), Reply::Chat(chat.clone()));
        }
    }
}
