/// A mistake in what someone typed, as opposed to a failure in carrying it out.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct WrongUse(String);

pub fn wrong_use(message: impl ToString) -> anyhow::Error {
    WrongUse(message.to_string()).into()
}
