//! Tries many things at once, and halves them until each fault has its cause.

use crate::Result;

pub struct Sifted<T, P, R> {
    /// They held up together.
    pub kept: Vec<T>,
    /// What that trial gave.
    pub proof: Option<P>,
    pub refused: Vec<(T, R)>,
}

/// `trial` gives its proof, or why the items fail together.
pub fn sift<T: Clone, P, R>(
    items: &[T],
    mut trial: impl FnMut(&[T]) -> Result<Result<P, R>>,
) -> Result<Sifted<T, P, R>> {
    let mut sifted = Sifted { kept: Vec::new(), proof: None, refused: Vec::new() };
    let mut pending = Vec::from_iter((!items.is_empty()).then_some(items));
    while let Some(more) = pending.pop() {
        let all = [&sifted.kept, more].concat();
        match (trial(&all)?, more) {
            (Ok(proof), _) => (sifted.kept, sifted.proof) = (all, Some(proof)),
            (Err(why), [item]) => sifted.refused.push((item.clone(), why)),
            (Err(_), _) => pending.extend([&more[more.len() / 2..], &more[..more.len() / 2]]),
        }
    }
    Ok(sifted)
}

#[cfg(test)]
proptest::proptest! {
    #![proptest_config(proptest::test_runner::Config { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn exactly_the_faults_are_refused(faults: Vec<bool>) {
        let items: Vec<(usize, bool)> = faults.into_iter().enumerate().collect();
        let trial = |some: &[(usize, bool)]| Ok(if some.iter().any(|it| it.1) { Err(()) } else { Ok(some.to_vec()) });
        let Sifted { kept, proof, refused } = sift(&items, trial).unwrap();
        let (faulty, sound): (Vec<_>, Vec<_>) = items.iter().partition(|it| it.1);
        assert_eq!((&kept, proof.unwrap_or_default()), (&sound, sound.clone()));
        assert_eq!(refused.into_iter().map(|(item, ())| item).collect::<Vec<_>>(), faulty);
    }
}
