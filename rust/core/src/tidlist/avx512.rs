//! The kernels that the compiler does not find on its own: sums across lanes, and lane masks.

use std::arch::x86_64::*;

use bytemuck::cast;

use super::kernels::{BATCH, LINE, lines};

/// The sums of neighbouring lanes: those of `a`, then those of `b`.
#[inline]
#[target_feature(enable = "avx512f")]
fn pair_sums(a: __m512i, b: __m512i) -> __m512i {
    let even = _mm512_permutex2var_epi64(a, _mm512_setr_epi64(0, 2, 4, 6, 8, 10, 12, 14), b);
    let odd = _mm512_permutex2var_epi64(a, _mm512_setr_epi64(1, 3, 5, 7, 9, 11, 13, 15), b);
    _mm512_add_epi64(even, odd)
}

/// See [`super::kernels::weigh_batch`].
#[inline]
#[target_feature(enable = "avx512f,avx512vpopcntdq")]
pub fn weigh_batch<const W: usize>(
    shifts: &[u64],
    own: &[u64],
    others: &[u64],
    floor: u32,
) -> ([u32; BATCH], u8) {
    let weigh = |own: __m512i, other: [u64; LINE], shifts: __m512i| {
        _mm512_sllv_epi64(_mm512_popcnt_epi64(_mm512_and_si512(own, cast(other))), shifts)
    };
    let (mut sums, others) = ([_mm512_setzero_si512(); BATCH], lines(others));
    if W > 0 {
        let repeated =
            |words: &[u64]| cast(std::array::from_fn::<_, LINE, _>(|at| words[..W][at % W]));
        let (own, shifts, others) = (repeated(own), repeated(shifts), &others[..W]);
        for at in 0..W {
            sums[at] = weigh(own, others[at], shifts);
        }
    } else {
        let (shifts, width) = (lines(shifts), shifts.len() / LINE);
        let own = &lines(own)[..width];
        let others: [_; BATCH] = std::array::from_fn(|at| &others[at * width..][..width]);
        for line in 0..width {
            for at in 0..BATCH {
                let weights = weigh(cast(own[line]), others[at][line], cast(shifts[line]));
                sums[at] = _mm512_add_epi64(sums[at], weights);
            }
        }
    }
    let mut vectors = if W > 0 { W } else { BATCH };
    while vectors > 1 {
        vectors /= 2;
        for at in 0..vectors {
            sums[at] = pair_sums(sums[2 * at], sums[2 * at + 1]);
        }
    }
    let frequent = _mm512_cmpge_epu64_mask(sums[0], _mm512_set1_epi64(floor.into()));
    (cast(_mm512_cvtepi64_epi32(sums[0])), frequent)
}

/// See [`super::kernels::at_least`].
#[inline]
#[target_feature(enable = "avx512f")]
pub fn at_least(counts: &[u32; 16], floor: u32) -> u16 {
    _mm512_cmpge_epu32_mask(cast(*counts), _mm512_set1_epi32(floor as i32))
}
