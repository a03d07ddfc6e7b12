//! Parquet: its row groups, and the conversion of its columns.
#![no_main]

symbiote_fuzz::read_as!(
    "parquet",
    ", `car.axles` INT",
    &["'on-error' = 'fail'", "'on-error' = 'skip'"]
);
