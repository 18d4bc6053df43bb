//! What `==`, hash codes and the order of a hash table can tell apart.

use crate::edit::rewrite::{Code, is_sound_key};
use crate::source::facts::{Trait, Type};
use crate::source::kinds::*;

/// Whether `hashCode` certainly agrees with `equals`, or `None` if the type does not even declare the two together.
pub fn hashing(ty: &Type) -> Option<bool> {
    (is_sound_key(ty) || ty.pairs_equals_with_hash).then(|| is_sound_key(ty))
}

impl Code<'_> {
    /// Whether a string or box that is made here may reach a `==`, so that an equal one cannot stand for it.
    pub fn may_be_compared_by_identity(self) -> bool {
        self.ancestors().filter(|it| it.is_routine() && it.field("name").is_some()).any(|method| {
            let name = if method.is(METHOD_DECLARATION) { method.field("name").map_or("", Code::text) } else { "new" };
            self.facts().class_at(method.start()).is_some_and(|it| it.compared_by_identity.contains(name))
        })
    }

    /// Whether it makes no difference in which order elements leave this set. In a crowded bucket of a `HashSet`, that
    /// decides the order of the rest.
    pub fn forgets_order_of_removals(self) -> bool {
        let is_blind = |name: Code| name.receiver_of().is_some_and(|call| call.has(Trait::IgnoresOrder));
        match self.exact_class() {
            Some("java.util.HashSet") => self.local().is_some_and(|it| it.uses().into_iter().all(is_blind)),
            class => class == Some("java.util.LinkedHashSet"),
        }
    }
}
