//! The best lines of one length, and the step to the next length on any number of threads.

use std::collections::HashMap;

use crate::budget::has_passed;
use crate::ply::{Candidate, Line, Ply, Worker, evaluate, keep_best, propose, rank_of};

/// The most nodes of one ply, which bounds the memory.
pub(crate) const WIDEST: usize = 1 << 16;
/// In attack rows, a difference that the order of the same placements can make.
pub(crate) const NEARLY_EQUAL: f32 = 0.3;
/// With fewer nodes, starting a thread takes longer than it saves.
const NODES_FOR_A_THREAD: usize = 1000;

#[derive(Default)]
pub(crate) struct Beam {
    /// Best first, and no two in the same state.
    pub(crate) lines: Vec<Line>,
    workers: Vec<Worker>,
    candidates: Vec<Candidate>,
    /// Each new line's rank, its worker, and its place there.
    order: Vec<(u64, u32, u32)>,
    /// The place in `lines` of each key.
    seen: HashMap<u64, usize>,
}

impl Beam {
    /// Evaluates exactly these placements of the root, and keeps all that survive.
    pub(crate) fn begin(&mut self, ply: &Ply, root: Line, candidates: &[Candidate]) {
        self.workers.resize_with(self.workers.len().max(1), Worker::default);
        evaluate(&mut self.workers[0], ply, &[root], candidates);
        self.lines.clone_from(&self.workers[0].children);
        self.lines.sort_by(|a, b| b.score.total_cmp(&a.score));
        for (number, line) in self.lines.iter_mut().enumerate() {
            line.first = number as u16;
        }
    }

    /// Lengthens the lines by evaluating up to `nodes` placements, and returns how many it did.
    /// If all lose or the time is up, the lines stay as they were and the result is an error.
    pub(crate) fn deepen(
        &mut self,
        ply: &Ply,
        nodes: usize,
        threads: usize,
    ) -> Result<usize, usize> {
        let nodes = nodes.clamp(ply.settings.nodes_per_line, WIDEST);
        let width = nodes / ply.settings.nodes_per_line;
        let mut place = 0;
        self.lines.retain(|line| {
            place += 1;
            place <= width || line.is_planned
        });
        let threads = threads.min(nodes / NODES_FOR_A_THREAD).max(1);
        self.workers.resize_with(self.workers.len().max(threads), Worker::default);
        let Self { lines, workers, candidates, .. } = self;
        let workers = &mut workers[..threads];

        in_parallel(workers, |number, worker| {
            propose(worker, ply, lines, (number, threads), nodes)
        });
        candidates.clear();
        for worker in &*workers {
            candidates.extend(&worker.candidates);
            keep_best(candidates, nodes);
        }
        let share = candidates.len().div_ceil(threads).max(1);
        in_parallel(workers, |number, worker| {
            evaluate(worker, ply, lines, candidates.chunks(share).nth(number).unwrap_or_default());
        });
        let evaluated = candidates.len();
        if has_passed(ply.deadline) || workers.iter().all(|it| it.children.is_empty()) {
            return Err(evaluated);
        }
        // The next ply may be given a few more nodes than this one.
        self.select(threads, width + width / 4 + 1);
        Ok(evaluated)
    }

    /// Takes the best new lines. Their order does not depend on which thread made them.
    fn select(&mut self, threads: usize, width: usize) {
        let Self { lines, workers, order, seen, .. } = self;
        let mut planned = None;
        order.clear();
        for (worker, Worker { children, .. }) in (0..).zip(&workers[..threads]) {
            for (place, line) in (0..).zip(children) {
                order.push((rank_of(line.score) | u64::from(line.number), worker, place));
                if line.is_planned {
                    planned = Some(line);
                }
            }
        }
        // Transpositions are seldom more than half.
        if order.len() > 2 * width {
            order.select_nth_unstable_by_key(2 * width, |it| it.0);
            order.truncate(2 * width);
        }
        order.sort_unstable_by_key(|it| it.0);
        lines.clear();
        seen.clear();
        for &(_, worker, place) in &*order {
            let line = &workers[worker as usize].children[place as usize];
            let place = lines.len();
            if place == width {
                break;
            }
            if let Some(kept) = lines.get_mut(*seen.entry(line.key).or_insert(place)) {
                if kept.score - line.score < NEARLY_EQUAL {
                    kept.other_firsts.add_those_of(line);
                }
            } else {
                let is_planned = planned.take_if(|it| it.key == line.key).is_some();
                lines.push(Line { is_planned, ..*line });
            }
        }
        lines.extend(planned);
    }
}

pub(crate) fn in_parallel<T: Send>(workers: &mut [T], work: impl Fn(usize, &mut T) + Sync) {
    let [own, others @ ..] = workers else { return };
    if others.is_empty() {
        return work(0, own);
    }
    std::thread::scope(|scope| {
        for (number, worker) in (1..).zip(others) {
            let work = &work;
            scope.spawn(move || work(number, worker));
        }
        work(0, own);
    });
}
