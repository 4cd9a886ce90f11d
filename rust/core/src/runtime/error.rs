//! Why a call ended without a result.

/// Why a call ended without a result.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error("the call was cancelled")]
    Cancelled,
    #[error("there are more than {limit} results")]
    TooManyResults { limit: u64 },
    #[error("the call needs at least {} MB more memory than is free", .missing.div_ceil(1 << 20))]
    OutOfMemory { missing: u64 },
    #[error("the data has {found} {what}; the limit is {limit}")]
    TooLarge { what: &'static str, found: u64, limit: u64 },
    #[error("could not start the threads: {0}")]
    Threads(String),
}
