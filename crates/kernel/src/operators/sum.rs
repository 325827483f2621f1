//! Sums that do not drift.

/// Carries the rounding error of each addition, so that a total nearly always comes out as the exact sum rounded once,
/// in whatever order its terms were added.
#[derive(Clone, Copy, Debug, Default)]
pub struct Sum {
    rounded: f64,
    error: f64,
}

impl Sum {
    pub fn of(terms: impl IntoIterator<Item = f64>) -> f64 {
        terms.into_iter().fold(Sum::default(), Sum::plus).value()
    }

    #[inline(always)]
    pub fn plus(self, term: f64) -> Sum {
        let rounded = self.rounded + term;
        let kept = rounded - self.rounded;
        let lost = (self.rounded - (rounded - kept)) + (term - kept);
        Sum { rounded, error: self.error + lost }
    }

    #[inline]
    pub fn merged(self, other: Sum) -> Sum {
        let sum = self.plus(other.rounded);
        Sum { error: sum.error + other.error, ..sum }
    }

    #[inline]
    pub fn value(self) -> f64 {
        self.rounded + self.error
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn small_terms_survive_large_ones() {
        assert_eq!(Sum::of([0.1; 10]), 1.0);
        assert_eq!(Sum::of([1.0, 1e100, 1.0, -1e100]), 2.0);
    }
}
