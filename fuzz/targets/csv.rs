//! CSV, with its encodings, dialects, compression, and spellings of values.
#![no_main]

symbiote_fuzz::read_as!(
    "csv",
    "",
    &[
        "'on-error' = 'fail'",
        "'on-error' = 'skip'",
        "'on-error' = 'skip', 'timezone' = 'Europe/Berlin', 'epoch-unit' = 'ms'",
        "'on-error' = 'skip', 'date-order' = 'dmy', 'decimal' = ',', 'null' = 'n/a'",
        "'on-error' = 'skip', 'date-order' = 'mdy', 'delimiter' = ';', 'encoding' = 'shift_jis'",
    ]
);
