//! End-to-end tests, a module for each topic.

mod analyse;
mod builds;
mod command;
mod description;
mod example;
mod gate;
mod generated;
mod gradle;
mod harness;
mod interruption;
mod java_8;
mod layers;
mod mcp;
mod model;
mod real_build;
#[cfg(target_os = "linux")]
mod safety;
mod toolbox;
mod turns;
mod unusable;
