//! What a program writes on standard error.

use std::collections::VecDeque;
use std::io::{self, Write};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use stackbout_record::printable;

/// Of one game's output, so much of the start and so much of the end are kept.
const KEPT_AT_EACH_END: usize = 31_000;
const QUOTED_BYTES: usize = 2000;
/// What a program wrote just before its last answer, or on getting the result, is on its way.
const LAST_WORDS: Duration = Duration::from_millis(5);

/// What becomes of a program's error output. It is always kept for messages and for each game.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stderr {
    Show,
    Hide,
}

/// One bot's error output, through all starts of its program. Clones share it.
#[derive(Clone, Debug, Default)]
pub(crate) struct ErrorOutput(Arc<(Mutex<Kept>, Condvar)>);

#[derive(Debug, Default)]
struct Kept {
    start: Vec<u8>,
    left_out: usize,
    end: VecDeque<u8>,
    /// The last bytes of the program that was started last, whichever game they belong to.
    latest: VecDeque<u8>,
    /// The pipes that have not ended.
    open_pipes: usize,
}

/// Adds `bytes`, and returns how many old ones made room for them.
fn push_within(kept: &mut VecDeque<u8>, bytes: &[u8], most: usize) -> usize {
    kept.extend(bytes);
    let excess = kept.len().saturating_sub(most);
    kept.drain(..excess);
    excess
}

impl ErrorOutput {
    fn kept(&self) -> MutexGuard<'_, Kept> {
        self.0.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The end for a newly started program. Its colours are shown only if it is `trusted`.
    pub(crate) fn open(&self, stderr: Stderr, trusted: bool) -> ErrorPipe {
        let mut kept = self.kept();
        kept.latest.clear();
        kept.open_pipes += 1;
        ErrorPipe { output: self.clone(), stderr, trusted, unshown: Vec::new() }
    }

    /// Waits until the program's pipe has ended, but no longer than `timeout`.
    pub(crate) fn wait_for_end(&self, timeout: Duration) {
        drop(self.0.1.wait_timeout_while(self.kept(), timeout, |kept| kept.open_pipes > 0));
    }

    /// The last lines, for a message.
    pub(crate) fn latest(&self) -> String {
        printable(String::from_utf8_lossy(self.kept().latest.make_contiguous()).trim_end())
    }

    /// All since the last call, with the middle left out if that is much.
    pub(crate) fn take(&self) -> String {
        // A program that has never written anything costs no wait.
        if !self.kept().latest.is_empty() {
            self.wait_for_end(LAST_WORDS);
        }
        let mut kept = self.kept();
        let mut bytes = std::mem::take(&mut kept.start);
        if let left_out @ 1.. = std::mem::take(&mut kept.left_out) {
            bytes.extend(format!("\n[{left_out} bytes are left out here]\n").bytes());
        }
        bytes.extend(std::mem::take(&mut kept.end));
        // The usual replacement character would triple the size of binary output.
        printable(&String::from_utf8_lossy(&bytes).replace(char::REPLACEMENT_CHARACTER, "?"))
    }
}

/// Where one run of a program writes.
pub(crate) struct ErrorPipe {
    output: ErrorOutput,
    stderr: Stderr,
    trusted: bool,
    /// The start of a character whose other bytes have not come yet.
    unshown: Vec<u8>,
}

impl ErrorPipe {
    pub(crate) fn add(&mut self, bytes: &[u8]) {
        let mut kept = self.output.kept();
        let room = KEPT_AT_EACH_END - kept.start.len();
        let (start, end) = bytes.split_at(room.min(bytes.len()));
        kept.start.extend(start);
        kept.left_out += push_within(&mut kept.end, end, KEPT_AT_EACH_END);
        push_within(&mut kept.latest, bytes, QUOTED_BYTES);
        drop(kept);
        if self.stderr == Stderr::Show {
            let _ = io::stderr().write_all(self.for_terminal(bytes).as_bytes());
        }
    }

    fn for_terminal(&mut self, bytes: &[u8]) -> String {
        self.unshown.extend(bytes);
        let unfinished = self.unshown.utf8_chunks().last().map_or(0, |it| it.invalid().len());
        let whole: Vec<_> = self.unshown.drain(..self.unshown.len() - unfinished).collect();
        let text = String::from_utf8_lossy(&whole);
        if !self.trusted {
            return printable(&text);
        }
        // Colours and progress bars.
        let is_styling = |c: char| matches!(c, '\x1b' | '\r');
        let shown = |part: &str| {
            let plain = part.trim_end_matches(is_styling);
            printable(plain) + &part[plain.len()..]
        };
        text.split_inclusive(is_styling).map(shown).collect()
    }
}

impl Drop for ErrorPipe {
    fn drop(&mut self) {
        self.output.kept().open_pipes -= 1;
        self.output.0.1.notify_all();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_game_keeps_the_start_and_the_end_of_a_flood() {
        let output = ErrorOutput::default();
        let mut pipe = output.open(Stderr::Hide, true);
        pipe.add(b"first\n");
        pipe.add(&[0xff; 99_989]);
        pipe.add(b"last\n");
        drop(pipe);
        let text = output.take();
        assert!(text.starts_with("first\n") && text.ends_with("last\n") && text.len() < 64_000);
        assert!(text.contains("[38000 bytes are left out here]"));
        assert_eq!(output.take(), "");
    }

    #[test]
    fn no_character_reverses_text_even_if_it_comes_in_parts() {
        for (trusted, expected) in [(true, "\x1b[1mé?b"), (false, "?[1mé?b")] {
            let output = ErrorOutput::default();
            let mut pipe = output.open(Stderr::Hide, trusted);
            let bytes = "\x1b[1mé\u{202e}b".as_bytes();
            let shown: String = bytes.chunks(1).map(|byte| pipe.for_terminal(byte)).collect();
            assert_eq!(shown, expected);
            pipe.add(bytes);
            assert_eq!([output.latest(), output.take()], ["?[1mé?b"; 2]);
        }
    }
}
