//! The ways in which code that looks the same is not. Every rule of `improve` and `simplify` asks here, and keeps no
//! version of its own. `docs/rewrites.md` lists them.

mod classes;
mod cost;
mod ending;
mod identity;
mod initialisation;
mod reflection;
mod secrets;
#[cfg(test)]
mod tests;
mod threads;

pub use cost::MANY_SEARCHES;
pub use identity::hashing;
