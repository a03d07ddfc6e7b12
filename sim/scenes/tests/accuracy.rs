//! The tracker on scenes that it was not tuned on, and the scoring itself.

use std::time::Duration;

use symbiote_scenes::{Scene, Score, Tally};
use symbiote_vision::{Direction, Options, SizeClass};

#[test]
fn the_tracker_meets_its_goals_on_scenes_it_was_not_tuned_on() {
    let mut score = Score::default();
    for seed in 2000..2005 {
        let scene = Scene::new(seed);
        score.add(scene.truth(), &scene.watch(Options::default()).unwrap());
    }
    assert!(score.meets_goals(), "{score}");
}

#[test]
fn wrong_rows_lower_the_score() {
    let scene = Scene::flowing(4, 12.0);
    let mut truth = scene.truth().clone();
    truth.vehicles.iter_mut().for_each(|vehicle| vehicle.is_optional = false);
    let rows = scene.watch(Options::default()).unwrap();
    let score = |spoil: fn(&mut Vec<symbiote_vision::Vehicle>)| {
        let (mut rows, mut score) = (rows.clone(), Score::default());
        spoil(&mut rows.vehicles);
        score.add(&truth, &rows);
        score
    };
    let fair = score(|_| ());
    let Tally { found, right, .. } = fair.vehicles;
    assert!(right > 5 && found == right, "{fair}");
    let doubled = score(|rows| rows.extend(rows.clone())).vehicles;
    assert!(doubled.found == 2 * found && doubled.right <= doubled.truth);
    assert_eq!(score(|rows| rows.truncate(2)).vehicles.right, 2);
    let late = score(|rows| rows.iter_mut().for_each(|row| row.time += Duration::from_secs(60)));
    assert_eq!(late.vehicles.right, 0);
    let one_way = score(|rows| rows.iter_mut().for_each(|row| row.direction = Direction::Up));
    assert!(one_way.vehicles.right < right);
    let small = score(|rows| rows.iter_mut().for_each(|row| row.size_class = SizeClass::Small));
    assert_eq!((small.vehicles.right, small.classes[1].right), (right, 0));
}

#[test]
fn a_seed_decides_the_whole_video() {
    let video = |seed| {
        let mut bytes = Vec::new();
        Scene::flowing(seed, 1.0).write_y4m(&mut bytes).unwrap();
        bytes
    };
    assert!(video(1) == video(1) && video(1) != video(2));
}
