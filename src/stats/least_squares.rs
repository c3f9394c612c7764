//! Linear least squares, from sums of products.

/// An input that the earlier ones explain to within this share of its squares gets no weight.
const REDUNDANT: f64 = 1e-6;

/// The weights that best predict each target. `products[i][j]` is the sum of input `i` times input
/// `j`, and each of `targets` holds the sum of that target times each input.
pub(crate) fn least_squares(products: &[Vec<f64>], targets: &[Vec<f64>]) -> Vec<Vec<f64>> {
    let size = products.len();
    let row = |input: usize| {
        Vec::from_iter(products[input].iter().copied().chain(targets.iter().map(|own| own[input])))
    };
    let mut rows = Vec::from_iter((0..size).map(row));
    for input in 0..size {
        let pivot = rows[input][input];
        let scale = if pivot > REDUNDANT * products[input][input] { 1.0 / pivot } else { 0.0 };
        let leader = Vec::from_iter(rows[input].iter().map(|value| value * scale));
        for row in &mut rows {
            let factor = row[input];
            row.iter_mut().zip(&leader).for_each(|(value, part)| *value -= factor * part);
        }
        rows[input] = leader;
    }
    (0..targets.len()).map(|target| rows.iter().map(|row| row[size + target]).collect()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_weights_are_numpys_and_a_redundant_input_gets_none() {
        let inputs = [
            [1.0; 5],
            [0.0, 1.0, 2.0, 3.0, 5.0],
            [2.0, 3.0, 4.0, 5.0, 7.0],
            [1.0, -1.0, 4.0, 0.0, 2.0],
        ];
        let with = |own: &[f64; 5]| {
            Vec::from_iter(
                inputs.iter().map(|input| input.iter().zip(own).map(|(a, b)| a * b).sum()),
            )
        };
        let weights =
            least_squares(&inputs.each_ref().map(with), &[with(&[3.0, 1.0, 9.0, 4.0, 10.0])]);
        // numpy.linalg.lstsq, without the third input.
        for (found, expected) in weights[0].iter().zip([1.26783969, 1.08699902, 0.0, 1.45063539]) {
            assert!((found - expected).abs() < 1e-7, "{weights:?}");
        }
    }
}
