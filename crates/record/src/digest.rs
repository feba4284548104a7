use std::hash::Hasher;

/// What tells one file's bytes from another's, in every release. A CRC would not: all frames of one
/// length that end in their own CRC have the same.
pub fn digest(bytes: &[u8]) -> String {
    let mut hasher = fnv::FnvHasher::default();
    hasher.write(bytes);
    format!("{:016x}", hasher.finish())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::container::push_frame;

    #[test]
    fn frames_of_one_length_are_told_apart_and_the_digest_is_pinned() {
        let [mut one, mut other] = [Vec::new(), Vec::new()];
        push_frame(&mut one, 1, &1.0f32);
        push_frame(&mut other, 1, &2.0f32);
        assert_ne!(digest(&one), digest(&other));
        assert_eq!(digest(b"a"), "af63dc4c8601ec8c");
    }
}
