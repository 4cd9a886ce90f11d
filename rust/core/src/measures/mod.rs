//! The parts of judging rules that are not arithmetic on columns.

mod hypergeometric;

pub use hypergeometric::Hypergeometric;
