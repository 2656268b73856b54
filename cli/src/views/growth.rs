//! Names the way in which a depth grows with `n`, by fitting curves to it.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Growth {
    Constant,
    Logarithmic,
    Linear,
    Superlinear,
    Unclear,
}

type Curve = fn(f64) -> f64;

/// Each is fitted as `a + b × curve(n)`. A root has no name of its own, but must not take another's.
const CURVES: [(Growth, Curve); 8] = [
    (Growth::Logarithmic, |n| n.max(1.0).ln()),
    (Growth::Linear, |n| n),
    (Growth::Unclear, f64::sqrt),
    (Growth::Superlinear, |n| n * n.max(1.0).ln()),
    (Growth::Superlinear, |n| n.powf(1.5)),
    (Growth::Superlinear, |n| n * n),
    (Growth::Superlinear, |n| n * n * n),
    (Growth::Superlinear, f64::exp2),
];

/// The error that counting in whole frames causes by itself.
const ROUNDING: f64 = 0.3;
/// The best curve may miss by this share of the rise, on average.
const WORST_FIT: f64 = 0.15;

impl Growth {
    /// `points` are `(n, peak)`, in order of `n`.
    pub fn of(points: &[(f64, f64)]) -> Growth {
        if is_flat(points) {
            return Growth::Constant;
        }
        if points.len() < 3 {
            return Growth::Unclear;
        }
        let mut fits: Vec<(f64, Growth)> = CURVES
            .iter()
            .filter_map(|&(growth, curve)| {
                // Noise favours an exotic curve as often as a plain one, so it has to win clearly.
                let is_plain = matches!(growth, Growth::Logarithmic | Growth::Linear);
                let miss = miss(points, curve)?;
                Some((if is_plain { miss } else { 2.0 * miss.max(ROUNDING) }, growth))
            })
            .collect();
        fits.sort_by(|a, b| a.0.total_cmp(&b.0));
        let is_exact = |miss: f64| miss < 1e-6;
        match fits[..] {
            [(best, _), (second, _), ..] if second < ROUNDING && !is_exact(best) => Growth::Unclear,
            [(best, growth), ..] if best <= (WORST_FIT * spread(points)).max(ROUNDING) => growth,
            _ => Growth::Unclear,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Growth::Constant => "constant",
            Growth::Logarithmic => "logarithmic",
            Growth::Linear => "linear",
            Growth::Superlinear => "superlinear",
            Growth::Unclear => "unclear",
        }
    }
}

/// Level while `n` at least doubles, or level over the last tenfold after a rise, or only wobbling.
fn is_flat(points: &[(f64, f64)]) -> bool {
    let Some(&(last, peak)) = points.last() else { return false };
    let level = points.iter().rev().take_while(|point| point.1 == peak).count();
    let span = last / points[points.len() - level].0.max(1.0);
    let wobbles = spread(points) <= 1.0 && !points.is_sorted_by(|a, b| a.1 <= b.1);
    (level == points.len() && span >= 2.0) || (level >= 3 && span >= 10.0) || wobbles
}

fn spread(points: &[(f64, f64)]) -> f64 {
    let peaks = points.iter().map(|point| point.1);
    peaks.clone().fold(f64::MIN, f64::max) - peaks.fold(f64::MAX, f64::min)
}

/// The root mean square error of a least-squares fit, unless that fit falls or overflows.
fn miss(points: &[(f64, f64)], curve: Curve) -> Option<f64> {
    let mean = |of: &dyn Fn(f64, f64) -> f64| {
        points.iter().map(|&(n, y)| of(curve(n), y)).sum::<f64>() / points.len() as f64
    };
    let (x0, y0) = (mean(&|x, _| x), mean(&|_, y| y));
    let slope = mean(&|x, y| (x - x0) * (y - y0)) / mean(&|x, _| (x - x0).powi(2));
    let miss = mean(&|x, y| (y - y0 - slope * (x - x0)).powi(2)).sqrt();
    (slope > 0.0 && miss.is_finite()).then_some(miss)
}
