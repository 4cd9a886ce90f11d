//! Chooses the vector instructions at run time.

use std::sync::LazyLock;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Level {
    #[cfg(target_arch = "x86_64")]
    Avx512,
    #[cfg(target_arch = "x86_64")]
    Avx2,
    #[cfg(target_arch = "aarch64")]
    Neon,
    Portable,
}

/// An instruction set that this CPU has. Only [`Cpu::available`] makes one.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Cpu(Level);

impl Cpu {
    /// The instruction sets of this CPU, best first. The last is the portable one.
    pub fn available() -> Vec<Self> {
        let mut levels = Vec::new();
        #[cfg(target_arch = "x86_64")]
        {
            use std::arch::is_x86_feature_detected as has;
            if has!("avx2") && has!("popcnt") && has!("bmi1") && has!("bmi2") {
                if has!("avx512f") && has!("avx512bw") && has!("avx512dq") {
                    let rest = has!("avx512vl") && has!("avx512vpopcntdq");
                    levels.extend(rest.then_some(Level::Avx512));
                }
                levels.push(Level::Avx2);
            }
        }
        #[cfg(target_arch = "aarch64")]
        if std::arch::is_aarch64_feature_detected!("neon") {
            levels.push(Level::Neon);
        }
        levels.push(Level::Portable);
        levels.into_iter().map(Self).collect()
    }

    /// The available set that the environment variable `BASKETRY_CPU` names, or else the best.
    pub fn best() -> Self {
        static BEST: LazyLock<Cpu> = LazyLock::new(|| {
            let available = Cpu::available();
            let asked = std::env::var("BASKETRY_CPU").unwrap_or_default();
            let named = available.iter().find(|cpu| cpu.name() == asked);
            *named.unwrap_or(&available[0])
        });
        *BEST
    }

    /// `avx512`, `avx2`, `neon` or `portable`.
    pub fn name(self) -> String {
        format!("{:?}", self.0).to_lowercase()
    }

    /// Whether this is AVX-512, with all the features that [`Self::run`] enables for it.
    #[cfg(target_arch = "x86_64")]
    #[inline(always)]
    pub(super) fn has_avx512(self) -> bool {
        self.0 == Level::Avx512
    }

    /// Whether this is AVX2 or better.
    #[inline(always)]
    pub(super) fn has_avx2(self) -> bool {
        cfg!(target_arch = "x86_64") && self.0 != Level::Portable
    }

    /// Calls `kernel`, compiled for this instruction set. The kernel and all that it calls must be
    /// `#[inline(always)]`, or they are compiled without it. Prefer `for` loops to `sum` and `fold`,
    /// which are not always inlined.
    #[inline(always)]
    pub fn run<T>(self, kernel: impl FnOnce() -> T) -> T {
        match self.0 {
            // SAFETY: `available` detected every feature that the callee enables.
            #[cfg(target_arch = "x86_64")]
            Level::Avx512 => unsafe { avx512(kernel) },
            // SAFETY: `available` detected every feature that the callee enables.
            #[cfg(target_arch = "x86_64")]
            Level::Avx2 => unsafe { avx2(kernel) },
            // SAFETY: `available` detected the feature that the callee enables.
            #[cfg(target_arch = "aarch64")]
            Level::Neon => unsafe { neon(kernel) },
            Level::Portable => portable(kernel),
        }
    }
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2,popcnt,bmi1,bmi2")]
#[target_feature(enable = "avx512f,avx512bw,avx512dq,avx512vl,avx512vpopcntdq")]
fn avx512<T>(kernel: impl FnOnce() -> T) -> T {
    kernel()
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2,popcnt,bmi1,bmi2")]
fn avx2<T>(kernel: impl FnOnce() -> T) -> T {
    kernel()
}

#[cfg(target_arch = "aarch64")]
#[target_feature(enable = "neon")]
fn neon<T>(kernel: impl FnOnce() -> T) -> T {
    kernel()
}

#[inline(never)]
fn portable<T>(kernel: impl FnOnce() -> T) -> T {
    kernel()
}

/// Starts to bring `values[at]` into the cache, on x86-64. `at` may be out of bounds.
#[inline(always)]
pub fn prefetch<T>(values: &[T], at: usize) {
    let _address = values.as_ptr().wrapping_add(at);
    // SAFETY: every x86-64 has the instruction, and it faults on no address.
    #[cfg(target_arch = "x86_64")]
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(_address.cast());
    }
}
