//! Least squares for a few parameters, by Levenberg and Marquardt's method.

/// The parameters that were found, and the sum of the squared residuals there.
pub(super) struct Fit {
    pub(super) parameters: Vec<f64>,
    pub(super) squares: f64,
}

pub(super) fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// Minimises the squares of `residuals` over `count` parameters, which start at 0.
pub(super) fn minimise(count: usize, residuals: impl Fn(&[f64]) -> Vec<f64>) -> Fit {
    const ROUNDS: usize = 25;
    // The step by which a slope is measured. It is large enough for a model that computes in f32.
    const PROBE: f64 = 1e-4;
    let mut parameters = vec![0.0; count];
    let mut present = residuals(&parameters);
    let (mut squares, mut damping) = (dot(&present, &present), 1e-9);
    for _ in 0..ROUNDS {
        let slope = |index: usize| -> Vec<f64> {
            let mut moved = parameters.clone();
            moved[index] += PROBE;
            residuals(&moved).iter().zip(&present).map(|(a, b)| (a - b) / PROBE).collect()
        };
        let slopes: Vec<_> = (0..count).map(slope).collect();
        let equation = |a: &Vec<f64>| -> Vec<f64> {
            slopes.iter().map(|b| dot(a, b)).chain([-dot(a, &present)]).collect()
        };
        let equations: Vec<_> = slopes.iter().map(equation).collect();
        let before = squares;
        while damping < 1e4 {
            let change = solve(equations.clone(), damping);
            let moved: Vec<_> = parameters.iter().zip(change).map(|(a, b)| a + b).collect();
            let next = residuals(&moved);
            if dot(&next, &next) < squares {
                squares = dot(&next, &next);
                (parameters, present, damping) = (moved, next, damping / 30.0);
                break;
            }
            damping = (damping * 30.0).max(1e-4);
        }
        if squares >= 0.998 * before {
            break;
        }
    }
    Fit { parameters, squares }
}

/// Solves normal equations, each of which ends with its right side, by Gauss-Jordan elimination.
fn solve(mut equations: Vec<Vec<f64>>, damping: f64) -> Vec<f64> {
    let count = equations.len();
    for (index, equation) in equations.iter_mut().enumerate() {
        equation[index] = equation[index] * (1.0 + damping) + 1e-12;
    }
    for index in 0..count {
        let pivot = equations[index].clone();
        for (_, equation) in equations.iter_mut().enumerate().filter(|(row, _)| *row != index) {
            let factor = equation[index] / pivot[index];
            equation.iter_mut().zip(&pivot).for_each(|(a, b)| *a -= factor * b);
        }
    }
    equations.iter().enumerate().map(|(index, row)| row[count] / row[index]).collect()
}
