//! Shares a depth-first search among threads, and keeps the order of its results.

use std::ops::Range;
use std::sync::Mutex;

use crate::Flow;

/// One thread's place in a search, and its results so far.
pub trait Fork: Send + Sized {
    /// A worker at the same place, with no results.
    fn fork(&self) -> Self;

    /// Appends the results of a fork.
    fn join(&mut self, later: Self);
}

/// Calls `visit` for each child of a node, and lets idle threads take over the later ones.
///
/// `visit` must leave the worker at the place where it found it. The results are then in the same
/// order at any number of threads.
pub fn visit_shared<W: Fork>(
    worker: &mut W,
    children: Range<usize>,
    visit: &(impl Fn(&mut W, usize) -> Flow + Sync),
) -> Flow {
    for child in children.clone() {
        // Work is offered only when none of this thread's is waiting to be taken.
        if children.end - child > 1
            && rayon_core::current_thread_has_pending_tasks() == Some(false)
            && rayon::current_num_threads() > 1
        {
            return with_stack(|| visit_halves(worker, child..children.end, visit));
        }
        visit(worker, child)?;
    }
    Ok(())
}

/// Visits the first half of the children while another thread may take the second.
#[inline(never)]
fn visit_halves<W: Fork>(
    worker: &mut W,
    children: Range<usize>,
    visit: &(impl Fn(&mut W, usize) -> Flow + Sync),
) -> Flow {
    let middle = children.start + children.len() / 2;
    let mut fork = worker.fork();
    let finished = Mutex::new(None);
    let (own, hand_over) = (&mut *worker, &finished);
    let (first, second) = rayon::join(
        move || {
            visit_shared(own, children.start..middle, visit)?;
            *hand_over.lock().expect("no panic") = Some(own);
            Ok(())
        },
        || {
            let rest = middle..children.end;
            // Once the first half is done, its worker simply carries on.
            let own = finished.lock().expect("no panic").take();
            if let Some(own) = own {
                return visit_shared(own, rest, visit).map(|()| None);
            }
            with_stack(|| visit_shared(&mut fork, rest, visit)).map(|()| Some(fork))
        },
    );
    first?;
    second?.into_iter().for_each(|fork| worker.join(fork));
    Ok(())
}

/// Runs `work` with at least a megabyte of stack. A deep search calls this every few levels.
pub fn with_stack<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(1 << 20, 8 << 20, work)
}
