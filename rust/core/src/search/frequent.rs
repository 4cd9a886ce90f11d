//! Frequent, closed and maximal itemsets.

use super::Kind;
use super::counts::LookAhead;
use super::walk::{Descent, Miner, Node, Passed, Walker};
use crate::Flow;
use crate::sink::{Path, Sink, Sizes};

pub struct Frequent<S> {
    pub path: Path,
    pub sink: S,
    pub kind: Kind,
    pub min_count: u32,
    pub sizes: Sizes,
}

impl<S: Sink> Frequent<S> {
    fn levels(&self) -> usize {
        self.sizes.max.saturating_sub(self.path.fixed())
    }

    /// Drops tail items that cannot bring the path up to the smallest size wanted.
    #[inline]
    fn keep_long_enough(&self, walker: &mut Walker, node: Node, floor: u32) {
        if self.sizes.min > self.path.len() + 1 {
            walker.keep_tail_of_long_sets(node, self.sizes.min - self.path.len(), floor);
        }
    }

    #[inline]
    fn all(&mut self, walker: &mut Walker, node: Node, floor: u32) -> Flow {
        let (levels, floor) =
            (self.levels(), floor.max(self.sink.floor_from(self.path.fixed() + 1)));
        if levels == 0 || node.candidates().is_empty() || floor > node.count {
            return self.sink.take(&mut self.path, node.count);
        }
        walker.enter(node, floor);
        walker.count_tail(node, floor);
        // An item in all of the node's baskets changes no count below it, so it leaves the search,
        // and each result stands for itself with and without that item.
        walker.take_perfect(node, |item| self.path.push_optional(item));
        self.sink.take(&mut self.path, node.count)?;
        self.keep_long_enough(walker, node, floor);
        match walker.tail[..] {
            [] => Ok(()),
            // Many nodes are such leaves, which need no table.
            [only] if node.item.is_some() => {
                self.path.push(only.item);
                self.sink.take(&mut self.path, only.count)
            }
            _ => walker.descend(self, node, Descent::sorted(floor, levels)),
        }
    }

    /// If a passed item is in all of a node's baskets, it is in all those of each descendant too,
    /// and none of them is closed.
    fn closed(&mut self, walker: &mut Walker, node: Node, floor: u32) -> Flow {
        if !walker.enter_if_closed(node, floor) {
            return Ok(());
        }
        walker.count_tail(node, floor);
        walker.take_perfect(node, |item| self.path.push(item));
        self.sink.take(&mut self.path, node.count)?;
        self.keep_long_enough(walker, node, floor);
        if walker.tail.is_empty() || self.levels() == 0 {
            return Ok(());
        }
        if let [only] = walker.tail[..]
            && let Some(is_closed) = walker.is_closed_with(node, only)
        {
            self.path.push(only.item);
            return if is_closed { self.sink.take(&mut self.path, only.count) } else { Ok(()) };
        }
        walker.count_passed(node, floor);
        walker.descend(self, node, Descent::sorted(floor, self.levels()))
    }

    /// Maximality is judged at `min_count`, whatever the sink's floor.
    fn maximal(&mut self, walker: &mut Walker, node: Node) -> Flow {
        let floor = self.min_count;
        walker.enter(node, floor);
        walker.count_tail(node, floor);
        walker.take_perfect(node, |item| self.path.push(item));
        if walker.tail.is_empty() {
            if walker.any_passed(node, floor) {
                return Ok(());
            }
            return self.sink.take(&mut self.path, node.count);
        }
        self.keep_long_enough(walker, node, floor);
        if walker.tail.is_empty() || self.levels() == 0 {
            return Ok(());
        }
        let run = match walker.look_ahead(node, floor) {
            LookAhead::AtLeast(run) => run,
            LookAhead::All { extensible: true, .. } => return Ok(()),
            LookAhead::All { count, .. } => {
                walker.tail.iter().for_each(|column| self.path.push(column.item));
                return self.sink.take(&mut self.path, count);
            }
        };
        walker.count_passed(node, floor);
        if walker.passed.iter().any(|column| column.count == node.count) {
            return Ok(());
        }
        // The last item of the run extends everything under the children before it.
        let descent =
            Descent { first_child: run.saturating_sub(1), ..Descent::sorted(floor, self.levels()) };
        walker.descend(self, node, descent)
    }
}

impl<S: Sink> Miner for Frequent<S> {
    fn passed(&self) -> Passed {
        match self.kind {
            Kind::All => Passed::Nothing,
            Kind::Closed => Passed::Closure,
            Kind::Maximal => Passed::Counts,
        }
    }

    #[inline]
    fn visit(&mut self, walker: &mut Walker, node: Node) -> Flow {
        let floor = self.min_count.max(self.sink.floor());
        let reach = self.path.len() + 1 + node.candidates().len();
        if node.count < floor || reach < self.sizes.min {
            return Ok(());
        }
        let mark = self.path.enter(node.item);
        match self.kind {
            Kind::All => self.all(walker, node, floor)?,
            Kind::Closed => self.closed(walker, node, floor)?,
            Kind::Maximal => self.maximal(walker, node)?,
        }
        self.path.leave(mark);
        Ok(())
    }

    fn can_fork(&self) -> bool {
        self.sink.can_fork()
    }

    fn fork(&self) -> Self {
        Self { path: self.path.clone(), sink: self.sink.fork(), ..*self }
    }

    fn join(&mut self, later: Self) {
        self.sink.join(later.sink);
    }
}
