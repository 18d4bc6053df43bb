//! End-to-end tests, a module for each topic.

mod description;
mod generated;
mod harness;
