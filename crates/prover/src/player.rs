use std::sync::Arc;

use stackbout_bots::{Bot, BotError, Seating, Weights, usual_placements};
use stackbout_engine::{Placement, View};

use crate::Certificate;

/// Plays a certificate's strategy. Garbage can take it off the certificate; `dellacherie` then
/// plays for it until it is on a known board again.
#[derive(Clone)]
pub struct Certified {
    certificate: Arc<Certificate>,
    fallbacks: u64,
}

impl Certified {
    pub fn new(certificate: Certificate) -> Self {
        Self { certificate: Arc::new(certificate), fallbacks: 0 }
    }
}

impl Bot for Certified {
    fn start(&mut self, Seating { rules, .. }: &Seating) -> Result<(), BotError> {
        let Certificate { pieces, width, height, previews, .. } = &*self.certificate;
        self.fallbacks = 0;
        let is_covered = rules.pieces.iter().all(|piece| pieces.contains(piece.letter()))
            && rules.size.width() == *width
            && rules.size.height() >= *height
            && usize::from(rules.previews) >= *previews;
        is_covered.then_some(()).ok_or_else(|| {
            BotError::Unsuited(format!(
                "this certificate needs --pieces {pieces} --width {width}, with at least --height {height} --previews {previews}"
            ))
        })
    }

    fn choose(&mut self, view: &View) -> Result<Placement, BotError> {
        let shown = view.game().queue.iter().take(1 + self.certificate.previews);
        let pieces: String = shown.map(|piece| piece.letter()).collect();
        let reply = self.certificate.reply(view.board().columns(), &pieces);
        let cells = reply.map(|(cells, _)| cells.map(|cell| cell.map(|it| it as i64)));
        let reply = cells.and_then(|cells| Placement::from_cells(&cells).ok());
        // Under block-out, the piece may not get there, or may keep the next from starting.
        let allowed = |hand| {
            usual_placements(view.rules(), view.board(), hand).find(|it| Some(it.bare()) == reply)
        };
        match view.game().hand(false).and_then(allowed) {
            Some(placement) => Ok(placement),
            None => {
                self.fallbacks += 1;
                { Weights::DELLACHERIE }.choose(view)
            }
        }
    }

    fn fallbacks(&self) -> u64 {
        self.fallbacks
    }
}
