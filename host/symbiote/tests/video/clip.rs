//! Draws a road with two lanes, as an uncompressed video of ten frames a second.

const WIDTH: usize = 96;
const HEIGHT: usize = 54;
const CAR: (usize, usize) = (20, 9);
/// In pixels a frame.
const SPEED: usize = 4;
const EMPTY_FRAMES: usize = 10;
const FRAMES_A_CAR: usize = 40;

/// The Y, U and V of the road, and of a car that goes right and one that goes left.
const COLOURS: [[u8; 3]; 3] = [[100, 128, 128], [170, 90, 200], [200, 190, 100]];

/// An empty second, and then a car every four seconds, to the right and to the left in turn.
pub fn road(cars: usize) -> Vec<u8> {
    let mut clip = format!("YUV4MPEG2 W{WIDTH} H{HEIGHT} F10:1 Ip A1:1 C444\n").into_bytes();
    for frame in 0..EMPTY_FRAMES + cars * FRAMES_A_CAR {
        clip.extend(b"FRAME\n");
        let planes = COLOURS[0].map(|level| vec![level; WIDTH * HEIGHT]);
        for (index, mut plane) in planes.into_iter().enumerate() {
            if let Some(since) = frame.checked_sub(EMPTY_FRAMES) {
                let lane = since / FRAMES_A_CAR % 2;
                draw(&mut plane, lane, since % FRAMES_A_CAR * SPEED, COLOURS[1 + lane][index]);
            }
            clip.extend(plane);
        }
    }
    clip
}

/// Draws a car whose front has come `travelled` pixels into the picture.
fn draw(plane: &mut [u8], lane: usize, travelled: usize, level: u8) {
    let (front, back) = (travelled.min(WIDTH), travelled.saturating_sub(CAR.0).min(WIDTH));
    let columns = if lane == 0 { back..front } else { WIDTH - front..WIDTH - back };
    for row in plane.chunks_mut(WIDTH).skip(12 + 20 * lane).take(CAR.1) {
        row[columns.clone()].fill(level);
    }
}
