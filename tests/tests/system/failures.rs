//! A link that damages words gives an error, and the next query finds a sound device. A query that
//! takes checkpoints goes on in software.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use symbiote::{Device, ErrorKind};
use symbiote_abi::{Size, Word};
use symbiote_device::DeviceError;
use symbiote_sim::Simulator;
use tempfile::TempDir;

use crate::{Stream, assert_exact, count_by_key, pair_by_key, run_exactly};

#[derive(Clone, Copy)]
enum Damage {
    FlipsInput,
    LosesInput,
    /// Sets the bits of the first word that comes back.
    SetsOutput(Word),
}

/// Damages one exchange that has input, after some that are sound.
struct FaultyLink {
    simulator: Simulator,
    sound_exchanges: usize,
    damage: Option<Damage>,
}

impl symbiote_device::Device for FaultyLink {
    fn reset(&mut self) -> Result<(), DeviceError> {
        self.simulator.reset()
    }

    fn exchange(&mut self, input: &[Word], output: &mut Vec<Word>) -> Result<usize, DeviceError> {
        let is_due = self.sound_exchanges == 0;
        self.sound_exchanges = self.sound_exchanges.saturating_sub(1);
        match self.damage.filter(|_| is_due) {
            Some(Damage::SetsOutput(bits)) if output.is_empty() => {
                let sent = self.simulator.exchange(input, output)?;
                if let Some(word) = output.first_mut() {
                    (*word, self.damage) = (*word | bits, None);
                }
                Ok(sent)
            }
            Some(Damage::FlipsInput) if !input.is_empty() => {
                self.damage = None;
                self.simulator.exchange(&[input[0] ^ 1 << 40], output)
            }
            Some(Damage::LosesInput) if input.len() > 1 => {
                self.damage = None;
                Ok(self.simulator.exchange(&input[..1], output)? + input.len() - 2)
            }
            _ => self.simulator.exchange(input, output),
        }
    }
}

fn faulty(damage: Damage, sound_exchanges: usize) -> Device {
    let simulator = Simulator::new(Size::Tiny).unwrap();
    Device::from_driver(Box::new(FaultyLink { simulator, sound_exchanges, damage: Some(damage) }))
        .unwrap()
}

#[test]
fn damage_is_an_error_and_the_next_query_runs() {
    let stream = Stream::new(600, 3);
    let (unknown_kind, unknown_row) = (Damage::SetsOutput(0xf), Damage::SetsOutput(0xffff << 32));
    for (sql, damage, cause) in [
        (count_by_key(1), Damage::FlipsInput, "corrupt"),
        (count_by_key(1), Damage::LosesInput, "moved no word"),
        (pair_by_key(0.01), unknown_kind, "no known kind"),
        ("SELECT v FROM t WHERE v >= 0".into(), unknown_row, "makes no sense"),
    ] {
        let (query, device) = (stream.query(&sql), faulty(damage, 3));
        let error = query.on(&device).collect().unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Device);
        assert!(error.to_string().contains(cause), "{error}");
        assert!(!run_exactly(&query, &device).operators.is_empty());
    }
}

#[test]
fn with_checkpoints_software_takes_over_and_no_row_is_lost_or_repeated() {
    let stream = Stream::new(4_000, 3);
    let repeats = "SELECT k FROM t WHERE v >= 0".to_owned();
    for sql in [count_by_key(1), pair_by_key(0.01), repeats] {
        let (query, mut rows_at_failure) = (stream.query(&sql), Vec::new());
        for (sound_exchanges, every) in [(3, 0), (20, 0), (45, 0), (45, 3), (45, 3_600_000)] {
            let (device, state) =
                (faulty(Damage::FlipsInput, sound_exchanges), TempDir::new().unwrap());
            let (rows, mut warnings) = (AtomicU64::new(0), Vec::new());
            let run = query.on(&device).batch_rows(50).state(state.path());
            let run = run.checkpoint_every(Duration::from_millis(every)).on_progress(|progress| {
                rows.store(progress.rows, Ordering::Relaxed);
                ControlFlow::Continue(())
            });
            let run = run.on_warning(|warning| {
                warnings.push(warning.to_owned());
                rows_at_failure.push(rows.load(Ordering::Relaxed));
            });
            let results = run.collect().unwrap();
            let statistics = results.statistics.clone();
            assert!(statistics.failover.is_some_and(|cause| cause.contains("corrupt")), "{sql}");
            assert!(matches!(&warnings[..], [it] if it.ends_with("goes on in software")));
            assert_eq!(statistics.sources["t"].rows, 4_000);
            assert_eq!(statistics.rows_out, results.rows.len() as u64);
            assert_exact(&query, results);
        }
        assert!(
            rows_at_failure.iter().any(|rows| (500..3_900).contains(rows)),
            "{rows_at_failure:?}"
        );
    }
}
