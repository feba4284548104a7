use std::sync::Arc;

use stackbout_bots::{Bot, BotError, Seating, Weights};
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
        match reply.and_then(|(cells, _)| {
            Placement::from_cells(&cells.map(|cell| cell.map(|it| it as i64))).ok()
        }) {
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
