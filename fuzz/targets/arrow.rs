//! Arrow IPC: its framing, and the conversion of its columns.
#![no_main]

symbiote_fuzz::read_as!(
    "arrow",
    ", `car.axles` INT",
    &["'on-error' = 'fail'", "'on-error' = 'skip'"]
);
