//! Runs a plan on several processes.
