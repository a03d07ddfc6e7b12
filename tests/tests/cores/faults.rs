//! A damaged command stream gives an error, and a reset mends the fabric.

use rand::Rng;
use symbiote_abi::*;
use symbiote_device::Device;
use symbiote_tests::rig::Rig;
use symbiote_tests::script::{Script, echo};

use crate::{aggregate, join, sort, values};

fn sound_script(rig: &mut Rig) -> Script {
    let program =
        [echo(), join::program(rig.size, 1), aggregate::program(rig.size), sort::program(2)]
            [rig.random.random_range(0..4)];
    let mut script = Script::starting(&program);
    script.expire([i64::MIN; 2]);
    for count in [40, 3, 20] {
        script.rows(&values::rows(&mut rig.random, count));
    }
    script.sync();
    script
}

/// The kinds and rows of a sound script's records, which do not depend on what ran before.
fn outline(rig: &mut Rig, script: &Script) -> Vec<(Kind, u16)> {
    let mut outputs = rig.try_run(script).unwrap();
    assert_eq!(outputs.pop().unwrap().record.kind, Kind::Reply);
    outputs.iter().map(|output| (output.record.kind, output.record.row)).collect()
}

#[test]
fn any_flipped_bit_gives_a_fault_or_silence_and_a_reset_mends_it() {
    Rig::each(|rig| {
        for _ in 0..6 {
            let script = sound_script(rig);
            let expected = outline(rig, &script);
            let mut damaged = script.clone();
            let word = rig.random.random_range(0..damaged.words.len());
            damaged.words[word] ^= 1 << rig.random.random_range(0..128);
            // A damaged length may make the fabric wait for words that never come.
            if let Ok(outputs) = rig.try_run(&damaged) {
                assert_eq!(outputs.last().unwrap().record.kind, Kind::Fault, "word {word}");
            }
            rig.simulator.reset().unwrap();
            assert_eq!(outline(rig, &script), expected);
        }
    });
}

#[test]
fn no_row_of_a_corrupt_frame_or_after_it_comes_out() {
    Rig::each(|rig| {
        let rows = values::rows(&mut rig.random, 10);
        let mut script = Script::starting(&echo());
        script.rows(&rows).rows(&rows);
        *script.words.last_mut().unwrap() ^= 1;
        let outputs = rig.try_run(script.rows(&rows).sync()).unwrap();
        let kinds: Vec<_> = outputs.iter().map(|output| output.record.kind).collect();
        assert_eq!(kinds, [[Kind::Row; 10].as_slice(), &[Kind::Fault]].concat());
        rig.simulator.reset().unwrap();
    });
}

#[test]
fn a_truncated_stream_is_an_error_and_a_reset_mends_it() {
    let mut rig = Rig::new(Size::Tiny);
    for missing in [1, 2, 30] {
        let script = sound_script(&mut rig);
        let expected = outline(&mut rig, &script);
        let mut truncated = script.clone();
        truncated.words.truncate(script.words.len() - missing);
        let error = rig.try_run(&truncated).unwrap_err();
        assert!(error.to_string().contains("moved no word"), "{error}");
        rig.simulator.reset().unwrap();
        assert_eq!(outline(&mut rig, &script), expected);
    }
}

#[test]
fn a_reset_amid_work_leaves_nothing_behind() {
    Rig::each(|rig| {
        for _ in 0..4 {
            let script = sound_script(rig);
            let expected = outline(rig, &script);
            let sent = rig.random.random_range(1..script.words.len());
            rig.simulator.exchange(&script.words[..sent], &mut Vec::new()).unwrap();
            rig.simulator.reset().unwrap();
            assert_eq!(outline(rig, &script), expected);
        }
    });
}
