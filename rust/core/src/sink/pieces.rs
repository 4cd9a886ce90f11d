//! Results that were gathered piece by piece, within a budget.

use crate::Flow;
use crate::runtime::Budget;

/// Finished pieces of a result, in order.
pub struct Pieces<'a, P> {
    pub budget: &'a Budget<'a>,
    pieces: Vec<P>,
}

impl<'a, P: Clone> Pieces<'a, P> {
    pub fn new(budget: &'a Budget) -> Self {
        Self { budget, pieces: Vec::new() }
    }

    /// Keeps a copy of the piece, of just the size it needs, unless it has no `results`. Its
    /// columns will take `bytes`. If that overdraws the budget, the call is stopped.
    pub fn push(&mut self, piece: &P, results: u64, bytes: u64) {
        if results > 0 && self.budget.spend(results, bytes).is_ok() {
            self.pieces.push(piece.clone());
        }
    }

    pub fn append(&mut self, mut later: Self) {
        self.pieces.append(&mut later.pieces);
    }

    /// Fails if the call has stopped, and so pieces may be missing.
    pub fn check(&self) -> Flow {
        self.budget.control.check()
    }

    pub fn len(&self) -> usize {
        self.pieces.len()
    }

    /// Takes out the pieces so far.
    pub fn finish(&mut self) -> Flow<Vec<P>> {
        self.check().map(|()| std::mem::take(&mut self.pieces))
    }
}
