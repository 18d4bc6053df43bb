//! End-to-end tests, a module for each topic.

mod command;
mod description;
mod generated;
mod harness;
