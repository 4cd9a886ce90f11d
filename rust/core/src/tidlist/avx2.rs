//! The kernels of [`super::avx512`] for AVX2, which has no popcount: half bytes are looked up.

use std::arch::x86_64::*;

use bytemuck::cast;

use super::kernels::{BATCH, DROPPED};

/// Words in a vector.
const LANES: usize = 4;

/// A vector of one bitmap, ready to be counted against many.
#[derive(Clone, Copy)]
struct Own {
    low_halves: __m256i,
    high_halves: __m256i,
    shifts: __m256i,
}

impl Own {
    #[inline(always)]
    unsafe fn new(words: [u64; LANES], shifts: [u64; LANES]) -> Self {
        // SAFETY: the caller vouches for AVX2, and no instruction touches memory.
        unsafe {
            let low = _mm256_set1_epi8(0x0F);
            Self {
                low_halves: _mm256_and_si256(low, cast(words)),
                high_halves: _mm256_andnot_si256(low, cast(words)),
                shifts: cast(shifts),
            }
        }
    }

    /// The weight of the common rows of each word.
    #[inline(always)]
    unsafe fn weigh(self, other: [u64; LANES]) -> __m256i {
        const ONES: [[u8; 16]; 2] = [[0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4]; 2];
        // SAFETY: the caller vouches for AVX2, and no instruction touches memory.
        unsafe {
            let four = _mm256_set1_epi8(4);
            let low = _mm256_and_si256(self.low_halves, cast(other));
            let high = _mm256_srli_epi16::<4>(_mm256_and_si256(self.high_halves, cast(other)));
            // The difference of 4 + a and 4 - b is a + b, so one instruction adds up all halves.
            let above = _mm256_shuffle_epi8(_mm256_add_epi8(four, cast(ONES)), low);
            let below = _mm256_shuffle_epi8(_mm256_sub_epi8(four, cast(ONES)), high);
            _mm256_sllv_epi64(_mm256_sad_epu8(above, below), self.shifts)
        }
    }
}

/// See [`super::kernels::weigh`]. The bitmaps have whole lines.
///
/// # Safety
/// The CPU must have AVX2.
#[inline(always)]
pub unsafe fn weigh(shifts: &[u64], a: &[u64], b: &[u64]) -> u32 {
    let shifts = shifts.as_chunks().0;
    let (a, b) = (&a.as_chunks().0[..shifts.len()], &b.as_chunks().0[..shifts.len()]);
    // SAFETY: the caller vouches for the instructions, and none of them touches memory.
    let sums: [u64; LANES] = unsafe {
        let mut sums = _mm256_setzero_si256();
        for at in 0..shifts.len() {
            sums = _mm256_add_epi64(sums, Own::new(a[at], shifts[at]).weigh(b[at]));
        }
        cast(sums)
    };
    (sums[0] + sums[1] + sums[2] + sums[3]) as u32
}

/// See [`super::kernels::weigh_batch`].
///
/// # Safety
/// The CPU must have AVX2.
#[inline(always)]
pub unsafe fn weigh_batch<const W: usize>(
    shifts: &[u64],
    own: &[u64],
    others: &[u64],
    floor: u32,
) -> ([u32; BATCH], u8) {
    // SAFETY: the caller vouches for the instructions, and none of them touches memory.
    unsafe {
        let (mut sums, others) = ([_mm256_setzero_si256(); BATCH], others.as_chunks::<LANES>().0);
        let vectors = if matches!(W, 1..LANES) { BATCH * W / LANES } else { BATCH };
        if vectors < BATCH {
            let repeated = |words: &[u64]| [words[0], words[1 % W], words[0], words[1 % W]];
            let own = Own::new(repeated(own), repeated(shifts));
            for (sum, &other) in sums.iter_mut().zip(&others[..vectors]) {
                *sum = own.weigh(other);
            }
        } else {
            let (shifts, width) = (shifts.as_chunks().0, shifts.len() / LANES);
            let own = &own.as_chunks().0[..width];
            let mut columns = [own; BATCH];
            for (at, column) in columns.iter_mut().enumerate() {
                *column = &others[at * width..][..width];
            }
            for at in 0..width {
                let own = Own::new(own[at], shifts[at]);
                for (sum, column) in sums.iter_mut().zip(&columns) {
                    *sum = _mm256_add_epi64(*sum, own.weigh(column[at]));
                }
            }
        }
        // Halves the width of the lanes, then adds neighbours until each bitmap has one.
        for at in 0..vectors / 2 {
            let low = _mm256_shuffle_ps::<0x88>(cast(sums[2 * at]), cast(sums[2 * at + 1]));
            sums[at] = _mm256_permute4x64_epi64::<0xD8>(cast(low));
        }
        for left in [vectors / 4, vectors / 8] {
            for at in 0..left {
                let added = _mm256_hadd_epi32(sums[2 * at], sums[2 * at + 1]);
                sums[at] = _mm256_permute4x64_epi64::<0xD8>(added);
            }
        }
        (cast(sums[0]), at_least(cast(sums[0]), floor))
    }
}

/// A bit for each count that reaches `floor`.
///
/// # Safety
/// The CPU must have AVX2.
#[inline(always)]
pub unsafe fn at_least(counts: [u32; 8], floor: u32) -> u8 {
    // SAFETY: the caller vouches for the instructions, and none of them touches memory.
    unsafe {
        let raised = _mm256_max_epu32(cast(counts), _mm256_set1_epi32(floor as i32));
        _mm256_movemask_ps(cast(_mm256_cmpeq_epi32(raised, cast(counts)))) as u8
    }
}

/// The cells that are not [`DROPPED`], moved to the front, and how many they are.
///
/// # Safety
/// The CPU must have AVX2.
#[inline(always)]
pub unsafe fn close_up(cells: [u32; 8]) -> ([u32; 8], usize) {
    /// For each set of dropped lanes, the other lanes.
    static KEPT: [[u8; 8]; 256] = {
        let (mut kept, mut at) = ([[0; 8]; 256], 0);
        while at < 256 * 8 {
            let (dropped, lane) = (at / 8, at % 8);
            let place = (!dropped & ((1usize << lane) - 1)).count_ones();
            kept[dropped][place as usize] = lane as u8;
            at += 1;
        }
        kept
    };
    // SAFETY: the caller vouches for the instructions, and none of them touches memory.
    unsafe {
        let dropped = at_least(cells, DROPPED);
        let lanes = _mm256_cvtepu8_epi32(cast([KEPT[usize::from(dropped)], [0; 8]]));
        (cast(_mm256_permutevar8x32_epi32(cast(cells), lanes)), dropped.count_zeros() as usize)
    }
}

/// Sorts the first `len` cells, by a bitonic network. The other lanes count as the largest value.
///
/// # Safety
/// The CPU must have AVX2.
#[inline(always)]
pub unsafe fn sort(cells: &[u16; 32], len: usize, sorted: &mut [u16; 32]) {
    const NUMBERS: [[i16; 16]; 2] = [
        [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16],
        [17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32],
    ];
    // SAFETY: the caller vouches for the instructions, and none of them touches memory.
    unsafe {
        let ([low, high], limit) = (cast::<_, [__m256i; 2]>(*cells), _mm256_set1_epi16(len as i16));
        let low = sort_lanes(_mm256_or_si256(low, _mm256_cmpgt_epi16(cast(NUMBERS[0]), limit)));
        if len <= 16 {
            return sorted[..16].copy_from_slice(&cast::<_, [u16; 16]>(low));
        }
        let high = sort_lanes(_mm256_or_si256(high, _mm256_cmpgt_epi16(cast(NUMBERS[1]), limit)));
        let high = partners::<15>(high);
        let mut halves = [_mm256_min_epu16(low, high), _mm256_max_epu16(low, high)];
        for half in &mut halves {
            *half = order::<1>(order::<2>(order::<4>(order::<8>(*half))));
        }
        *sorted = cast(halves);
    }
}

#[inline(always)]
unsafe fn sort_lanes(lanes: __m256i) -> __m256i {
    // SAFETY: the caller vouches for the instructions.
    unsafe {
        let fours = order::<1>(order::<3>(order::<1>(lanes)));
        let eights = order::<1>(order::<2>(order::<7>(fours)));
        order::<1>(order::<2>(order::<4>(order::<15>(eights))))
    }
}

/// Gives each of 16 lanes the value of the lane whose number differs by the bits of `FLIP`.
#[inline(always)]
unsafe fn partners<const FLIP: usize>(mut lanes: __m256i) -> __m256i {
    let sources = const {
        let (mut sources, mut byte) = ([0u8; 32], 0);
        while byte < 32 {
            sources[byte] = (byte ^ (2 * FLIP)) as u8 % 16;
            byte += 1;
        }
        sources
    };
    // SAFETY: the caller vouches for the instructions, and none of them touches memory.
    unsafe {
        if FLIP >= 8 {
            lanes = _mm256_permute4x64_epi64::<0x4E>(lanes);
        }
        _mm256_shuffle_epi8(lanes, cast(sources))
    }
}

/// Puts the smaller of each two [`partners`] in the lower lane.
#[inline(always)]
unsafe fn order<const FLIP: usize>(lanes: __m256i) -> __m256i {
    let upper = const {
        let (mut upper, mut lane) = ([0u16; 16], 0);
        while lane < 16 {
            upper[lane] = if lane ^ FLIP < lane { u16::MAX } else { 0 };
            lane += 1;
        }
        upper
    };
    // SAFETY: the caller vouches for the instructions, and none of them touches memory.
    unsafe {
        let other = partners::<FLIP>(lanes);
        let (smaller, larger) = (_mm256_min_epu16(lanes, other), _mm256_max_epu16(lanes, other));
        _mm256_blendv_epi8(smaller, larger, cast(upper))
    }
}
