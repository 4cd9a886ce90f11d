//! Measures, significance, redundancy, diversity and comparison.

use arrow_array::cast::AsArray;
use arrow_array::types::Int64Type;
use basketry_core::measures::Hypergeometric;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use rayon::prelude::*;

use crate::arrow::{Table, floats};
use crate::job::Job;

#[pymodule(submodule)]
pub mod measures {
    #[pymodule_export]
    use super::hypergeometric;
}

#[pyfunction]
fn hypergeometric(counts: Table, quantity: &str, job: Job) -> PyResult<Table> {
    let compute: fn(Hypergeometric, i64) -> f64 = match quantity {
        "greater" => Hypergeometric::ln_at_least,
        "less" => Hypergeometric::ln_at_most,
        "below" => |chance, count| chance.ln_at_most(count - 1),
        "two-sided" => Hypergeometric::ln_two_sided,
        "percentile_99" => |chance, _| chance.percentile_99() as f64,
        _ => return Err(PyValueError::new_err(quantity.to_owned())),
    };
    let [a, x, y, n] =
        [0, 1, 2, 3].map(|at| counts.0.column(at).as_primitive::<Int64Type>().values());
    let mut values = vec![0.0; a.len()];
    job.run(|control| {
        values.par_iter_mut().enumerate().try_for_each(|(at, value)| {
            let chance = Hypergeometric::new(n[at], x[at], y[at]).filter(|it| it.allows(a[at]));
            *value = chance.map_or(f64::NAN, |chance| compute(chance, a[at]));
            control.check()
        })
    })?;
    Ok(Table::new([("value", floats(values))]))
}
