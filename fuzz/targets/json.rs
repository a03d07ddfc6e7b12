//! JSON Lines, with nested fields.
#![no_main]

symbiote_fuzz::read_as!(
    "jsonl",
    ", `car.axles` INT",
    &["'on-error' = 'fail'", "'on-error' = 'skip'", "'on-error' = 'skip', 'epoch-unit' = 's'"]
);
