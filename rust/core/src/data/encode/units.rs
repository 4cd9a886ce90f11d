//! Turns amounts of money into whole numbers that add up exactly.

use rayon::prelude::*;

use crate::data::baskets::STRIDE;

const DECIMALS: u32 = 6;
const MILLION: i32 = 10i32.pow(DECIMALS);

/// The whole part of an amount, and the rest in millionths.
#[inline]
fn split(amount: f64) -> (i64, i32) {
    let whole = amount as i64;
    let rest = (amount - whole as f64) * f64::from(MILLION);
    (whole, (rest + 0.5f64.copysign(rest)) as i32)
}

/// The amounts, rounded to six decimals, in units of 10^-decimals, and the fewest such decimals.
/// The caller must refuse amounts that are too large for that.
pub fn whole_units(amounts: &[f64]) -> (Vec<i64>, u32) {
    let units = amounts.par_chunks(STRIDE).map(|amounts| {
        amounts.iter().fold(MILLION, |mut unit, &amount| {
            while split(amount).1 % unit != 0 {
                unit /= 10;
            }
            unit
        })
    });
    let unit = units.min().unwrap_or(MILLION);
    let scale = i64::from(MILLION / unit);
    let in_units = |&amount: &f64| {
        let (whole, rest) = split(amount);
        whole.wrapping_mul(scale).wrapping_add(i64::from(rest / unit))
    };
    (amounts.par_iter().with_min_len(STRIDE).map(in_units).collect(), DECIMALS - unit.ilog10())
}
