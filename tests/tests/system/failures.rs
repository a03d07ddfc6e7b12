//! A link that damages words gives an error, and the next query finds a sound device.

use symbiote::{Device, ErrorKind};
use symbiote_abi::{Size, Word};
use symbiote_device::DeviceError;
use symbiote_sim::Simulator;

use crate::{Stream, count_by_key, pair_by_key, run_exactly};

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

fn faulty(damage: Damage) -> Device {
    let simulator = Simulator::new(Size::Tiny).unwrap();
    Device::from_driver(Box::new(FaultyLink {
        simulator,
        sound_exchanges: 3,
        damage: Some(damage),
    }))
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
        let (query, device) = (stream.query(&sql), faulty(damage));
        let error = query.on(&device).collect().unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Device);
        assert!(error.to_string().contains(cause), "{error}");
        assert!(!run_exactly(&query, &device).operators.is_empty());
    }
}
