use anyhow::anyhow;

/// The seed that was asked for, or one that nobody can guess.
pub fn seed_or_random(flag: Option<u64>) -> anyhow::Result<u64> {
    // 53 bits, which every JSON reader holds exactly.
    let random = || {
        getrandom::u64()
            .map(|bits| bits >> 11)
            .map_err(|error| anyhow!("cannot pick a seed: {error}; give --seed"))
    };
    flag.map_or_else(random, Ok)
}
