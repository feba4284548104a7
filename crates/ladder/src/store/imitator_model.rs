//! An imitator's model, for unrated matches against visitors without an account.

use stackbout_imitate::Model;

use super::{Kind, Store};
use crate::error::{Result, refuse};

impl Store {
    /// `name` is the imitator's own, such as `ada (imitator)`.
    pub fn imitator_model(&self, name: &str) -> Result<Model> {
        let account = self.account(name)?;
        let owner = account.owner.as_deref().map(|owner| self.account(owner)).transpose()?;
        let is_suspended = account.suspended || owner.is_some_and(|owner| owner.suspended);
        if account.kind == Kind::Imitator
            && !is_suspended
            && let Some(model) = self.entry(&account)?.bot()?.imitator()
        {
            return Ok(model.clone());
        }
        refuse!("`{}` is not an imitator that can be played", account.name)
    }
}
