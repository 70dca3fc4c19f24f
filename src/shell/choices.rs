//! The ways to pick one value from each of several lists, within a bound.

/// Each way names one place in every list. There is none if all the lists are empty.
///
/// Where there are more than `most` ways, the lists advance in step, so that every value still gets a turn.
pub fn combinations(lengths: &[usize], most: usize) -> Vec<Vec<usize>> {
    let longest = lengths.iter().copied().max().unwrap_or(0);
    if longest == 0 {
        return Vec::new();
    }
    let lengths = || lengths.iter().map(|length| (*length).max(1));
    let all = lengths().fold(1, usize::saturating_mul);
    if all > most {
        return (0..longest.min(most)).map(|turn| lengths().map(|length| turn % length).collect()).collect();
    }
    let picks = |mut number: usize| {
        let digit = move |length: usize| {
            let pick = number % length;
            number /= length;
            pick
        };
        lengths().map(digit).collect()
    };
    (0..all).map(picks).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_value_gets_a_turn() {
        assert_eq!(combinations(&[2, 0, 2], 4), [[0, 0, 0], [1, 0, 0], [0, 0, 1], [1, 0, 1]]);
        assert_eq!(combinations(&[3, 2], 4), [[0, 0], [1, 1], [2, 0]]);
        assert!(combinations(&[0, 0], 4).is_empty());
    }
}
