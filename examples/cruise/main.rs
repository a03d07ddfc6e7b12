//! The adaptive cruise control of Splash (Ahn, Noh and Hong), driving a simulated car.
//!
//! `cruise.sql` is the application. Here are its sensors, its two blocks and its throttle.

mod road;

use std::sync::{Arc, Mutex};

use road::{Reading, Road, State, TICK, TICKS_A_SECOND};
use symbiote::blocks::{Block, Next, Outcome, Rows, Source};
use symbiote::{Device, Query, Value};

/// What the driver has set: metres a second, and seconds behind the car ahead.
const SET_SPEED: f64 = 30.0;
const HEADWAY: f64 = 1.8;
const STANDING_GAP: f64 = 5.0;

fn comfortable(acceleration: f64) -> Value {
    Value::Double(acceleration.clamp(-4.0, 2.0))
}

/// Follows at the headway. It smooths the radar's closing speed, which is noisy.
#[derive(Default)]
struct KeepGap {
    closing: f64,
}

impl Block for KeepGap {
    fn row(&mut self, row: &[Value], out: &mut Rows) -> Outcome {
        let [_, Value::Double(gap), Value::Double(closing), Value::Double(speed)] = row else {
            return Err("a reading is missing".into());
        };
        self.closing += 0.2 * (closing - self.closing);
        let wanted = 0.15 * (gap - STANDING_GAP - HEADWAY * speed) - 0.7 * self.closing;
        out.push(&[comfortable(wanted.min(0.5 * (SET_SPEED - speed)))])
    }
}

/// Holds the set speed. It changes the acceleration gently.
#[derive(Default)]
struct KeepSpeed {
    acceleration: f64,
}

impl Block for KeepSpeed {
    fn row(&mut self, row: &[Value], out: &mut Rows) -> Outcome {
        let [.., Value::Double(speed)] = row else { return Err("the speed is missing".into()) };
        self.acceleration += (0.5 * (SET_SPEED - speed) - self.acceleration).clamp(-0.05, 0.05);
        out.push(&[comfortable(self.acceleration)])
    }
}

/// Reads the road at every so many ticks, with noise of up to `error`.
fn sensor(
    road: &Arc<Mutex<Road>>,
    every: usize,
    error: f64,
    read: fn(State) -> Vec<f64>,
) -> impl Source {
    let (road, mut tick) = (road.clone(), 0);
    move |rows: &mut Rows| {
        let state = match road.lock().unwrap().at(tick) {
            Reading::Ready(state) => state,
            Reading::NotYet => return Ok(Next::Now),
            Reading::Over => return Ok(Next::End),
        };
        let noise = error * (tick as f64 * tick as f64 * error).sin();
        let mut row = vec![Value::Timestamp(tick as i64 * TICK)];
        row.extend(read(state).into_iter().map(|value| Value::Double(value + noise)));
        tick += every;
        rows.push(&row).map(|()| Next::Now)
    }
}

fn drive() -> Outcome<Arc<Mutex<Road>>> {
    let road = Arc::new(Mutex::new(Road::new()));
    let car = road.clone();
    let throttle = move |row: &[Value]| {
        let [Value::Timestamp(seen), Value::Text(mode), Value::Double(acceleration)] = row else {
            return Err("a command is incomplete".into());
        };
        car.lock().unwrap().commands.insert((seen / TICK) as usize, (mode.clone(), *acceleration));
        Ok(())
    };
    Query::new(include_str!("cruise.sql"))?
        .on(&Device::cpu())
        .source("radar", sensor(&road, 1, 0.3, |it| vec![it.gap, it.speed - it.lead_speed]))
        .source("camera", sensor(&road, 2, 1.5, |it| vec![it.gap]))
        .source("wheels", sensor(&road, 1, 0.2, |it| vec![it.speed]))
        .source("gps", sensor(&road, 3, 0.1, |it| vec![it.speed]))
        .block("keep_gap", KeepGap::default)
        .block("keep_speed", KeepSpeed::default)
        .sink("throttle", throttle)
        .collect()?;
    Ok(road)
}

fn main() -> Outcome {
    let road = drive()?;
    let Road { states, commands } = &*road.lock().unwrap();
    println!("A simulated drive. The car ahead brakes at 25 s, and speeds away at 42 s.");
    println!("   s  mode        gap, m  speed, m/s  ahead, m/s  command, m/s²");
    for (tick, (mode, acceleration)) in commands.iter().step_by(4 * TICKS_A_SECOND) {
        let (second, State { gap, speed, lead_speed }) = (tick / TICKS_A_SECOND, states[*tick]);
        println!(
            "{second:4}  {mode:10} {gap:7.1} {speed:11.1} {lead_speed:11.1} {acceleration:14.2}"
        );
    }
    Ok(())
}

#[test]
fn it_closes_up_keeps_its_distance_through_the_braking_and_returns_to_its_speed() {
    let road = drive().unwrap();
    let Road { states, commands } = &*road.lock().unwrap();
    let at =
        |second: usize| (states[second * TICKS_A_SECOND], &*commands[&(second * TICKS_A_SECOND)].0);
    assert_eq!(
        [2, 24, 40, 69].map(|it| at(it).1),
        ["cruising", "following", "following", "cruising"]
    );
    assert!(states.iter().all(|it| it.gap > STANDING_GAP + it.speed));
    let (slow, free) = (at(41).0, at(69).0);
    assert!((slow.gap - STANDING_GAP - HEADWAY * slow.speed).abs() < 1.0, "{slow:?}");
    assert!((free.speed - SET_SPEED).abs() < 0.3, "{free:?}");
}
