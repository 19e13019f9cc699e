//! Seeded damage to a text.

/// Feeds `accepts` seeded damage to `text`. It must not panic, and must both accept and refuse some.
pub fn survives_mutation(text: &str, words: &[&str], accepts: impl Fn(&str) -> bool) {
    const ROUNDS: usize = 3000;
    let mut rng = fastrand::Rng::with_seed(7);
    let mut mutant = || {
        let mut chars: Vec<char> = text.chars().collect();
        for _ in 0..rng.usize(1..4) {
            let [at, from] = [(); 2].map(|()| rng.usize(..=chars.len()));
            let (end, until) =
                ((at + rng.usize(..6)).min(chars.len()), (from + rng.usize(..60)).min(chars.len()));
            match rng.u8(..4) {
                0 => drop(chars.drain(at..end)),
                1 => drop(chars.splice(at..at, chars[from..until].to_vec())),
                2 => drop(chars.splice(at..end, rng.choice(words).unwrap().chars())),
                // Another digit usually leaves the text valid, and so reaches past the reader.
                _ => chars[at..]
                    .iter_mut()
                    .filter(|c| c.is_ascii_digit())
                    .take(1)
                    .for_each(|c| *c = rng.digit(4)),
            }
        }
        String::from_iter(chars)
    };
    let accepted = (0..ROUNDS).filter(|_| accepts(&mutant())).count();
    assert!(0 < accepted && accepted < ROUNDS, "{accepted} accepted");
}
