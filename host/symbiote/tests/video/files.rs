//! Video files that can be read.

use std::fs;
use std::ops::ControlFlow;
use std::path::PathBuf;

use symbiote::{Device, ErrorKind, Progress, Query};

use crate::{DIRECTIONS, Folder, table};

#[test]
fn a_path_alone_gives_a_row_for_each_vehicle() {
    let folder = Folder::new();
    let rows = folder.select("*", "road.y4m").output();
    let mut lines = rows.lines();
    assert_eq!(lines.next(), Some("time,id,lane,direction,size_class,length,speed"));
    let cars: Vec<Vec<_>> = lines.map(|line| line.split(',').collect()).collect();
    let seen: Vec<_> = cars.iter().map(|car| (&car[0][..19], car[1], car[2], car[3])).collect();
    let expected = [
        ("1970-01-01T00:00:02", "1", "1", "right"),
        ("1970-01-01T00:00:06", "2", "2", "left"),
        ("1970-01-01T00:00:10", "3", "1", "right"),
        ("1970-01-01T00:00:14", "4", "2", "left"),
    ];
    assert_eq!(seen, expected);

    let read = folder.video_statistics();
    let counts = ["width", "height", "frames", "milliseconds", "bytes"].map(|key| &read[key]);
    assert_eq!(counts, [96, 54, 170, 16_900, 170 * 96 * 54 * 3]);
}

#[test]
fn options_set_the_sampler_the_time_the_lanes_and_the_scale() {
    let folder = Folder::new();
    let options = ", 'frame-rate' = '5', 'frame-size' = '72x72', 'scale' = '24 m',
        'start-time' = '2024-05-13 15:00:00', 'lanes' = '0, 0.1, 0.5, 1', 'size-classes' = '8, 9'";
    let select = "SELECT lane, size_class, ROUND(speed / 6) * 6 AS speed FROM v
        WHERE time > '2024-05-13 15:00:09'";
    let script = table("v", "road.y4m", options) + select;
    let rows = folder.symbiote("run --stats stats.json", &script).output();

    // A pixel is a quarter of a metre, so a car is 5 m long, and goes 10 m in a second.
    assert_eq!(rows.replace(".0", ""), "lane,size_class,speed\n2,small,36\n3,small,36\n");
    let read = folder.video_statistics();
    assert_eq!(["width", "height", "frames"].map(|key| &read[key]), [72, 40, 85]);
}

#[test]
fn a_standing_car_is_an_event() {
    let folder = Folder::new();
    folder.ffmpeg("-i road.y4m -vf loop=60:1:106,setpts=N/10/TB stop.y4m");
    let script = "CREATE TABLE v (LANE INT, kind VARCHAR, id BIGINT)
        WITH ('connector' = 'video', 'path' = 'stop.y4m', 'rows' = 'events'); SELECT * FROM v";
    assert_eq!(folder.symbiote("run", script).output(), "LANE,kind,id\n1,stopped-vehicle,3\n");
}

#[test]
fn a_clip_is_turned_upright_and_keeps_its_creation_time() {
    let folder = Folder::new();
    let created = "-metadata creation_time=2024-05-13T15:00:00Z";
    folder.ffmpeg(&format!("-i road.y4m -c:v mpeg4 -q:v 2 {created} made.mp4"));
    // The matrix in the track's header, from none to a quarter turn clockwise.
    let matrix = |cells: [i32; 5]| cells.map(|it| (it << 16).to_be_bytes()).concat();
    let mut clip = folder.read("made.mp4");
    let at = clip.windows(20).rposition(|it| it == matrix([1, 0, 0, 0, 1])).unwrap();
    clip[at..at + 20].copy_from_slice(&matrix([0, 1, 0, -1, 0]));
    folder.write("turned.mp4", clip);

    let rows = folder.select("direction, time < '2024-05-13 15:00:09' AS early", "turned.mp4");
    assert_eq!(rows.output(), "direction,early\ndown,true\nup,true\ndown,false\nup,false\n");
    assert_eq!(["width", "height"].map(|key| folder.video_statistics()[key].clone()), [54, 96]);
}

#[test]
fn odd_sizes_wide_pixels_and_uneven_rates_give_the_same_cars() {
    let folder = Folder::new();
    let clips = [
        ("scale=97:55,setsar=1", [97, 55, 170]),
        ("scale=48:54,setsar=2", [96, 54, 170]),
        ("scale=384:216,fps=30", [192, 108, 255]),
        ("select='lt(n,85)+mod(n,3)'", [96, 54, 142]),
    ];
    for (filter, expected) in clips {
        folder.ffmpeg(&format!("-i road.y4m -vf {filter} -vsync vfr -c:v mpeg4 -q:v 2 made.mp4"));
        assert_eq!(folder.select("direction", "made.mp4").output(), DIRECTIONS, "{filter}");
        let read = folder.video_statistics();
        assert_eq!(["width", "height", "frames"].map(|key| &read[key]), expected, "{filter}");
    }
    folder.ffmpeg("-i road.y4m -vf scale=2:2,setsar=1 -frames:v 1 tiny.y4m");
    assert_eq!(folder.select("id", "tiny.y4m").output(), "id\n");
}

#[test]
fn a_name_is_never_an_option_a_protocol_or_a_pattern() {
    let folder = Folder::new();
    let name = "-y concat:a|b $(x) [1]*%d.y4m";
    fs::rename(folder.path("road.y4m"), folder.path(name)).unwrap();
    assert_eq!(folder.select("direction", name).output(), DIRECTIONS);
}

#[test]
fn videos_join_each_other_and_files_alike_at_any_batch_size() {
    let folder = Folder::new();
    folder.write("lanes.csv", "lane,name\n1,north\n2,south\n");
    let script = table("a", "road.y4m", "")
        + &table("b", "road.y4m", ", 'start-time' = '1970-01-01 00:00:04'")
        + "CREATE TABLE lanes (lane INT, name VARCHAR) WITH ('path' = 'lanes.csv');
           SELECT a.id, b.id AS earlier, name FROM a
           JOIN b ON b.time BETWEEN a.time - INTERVAL '1' SECOND AND a.time + INTERVAL '1' SECOND
           JOIN lanes ON lanes.lane = a.lane ORDER BY a.id";
    for flags in ["run", "run --batch-rows 1 --threads 2"] {
        let rows = folder.symbiote(flags, &script).output();
        assert_eq!(rows, "id,earlier,name\n2,1,south\n3,2,north\n4,3,south\n");
    }
}

#[test]
fn a_stopped_run_resumes_with_each_row_once_but_not_on_another_video() {
    let folder = Folder::new();
    let (video, sink) = (folder.path("road.y4m"), folder.path("out.csv"));
    let script = table("v", video.to_str().unwrap(), "")
        + &format!(
            "CREATE TABLE o (direction VARCHAR) WITH ('path' = '{}');
             INSERT INTO o SELECT direction FROM v",
            sink.display()
        );
    let (query, cpu) = (Query::new(&script).unwrap(), Device::cpu());
    let run_to = |rows| {
        let run = query.on(&cpu).batch_rows(1).state(folder.path("state"));
        let verdict =
            |read| if read < rows { ControlFlow::Continue(()) } else { ControlFlow::Break(()) };
        run.on_progress(|progress| verdict(progress.rows)).collect()
    };
    for rows in [1, 1, 3] {
        assert_eq!(run_to(rows).unwrap_err().kind(), ErrorKind::Stopped);
    }

    folder.ffmpeg("-i road.y4m -vf reverse other.y4m");
    let (original, mut other) = (folder.read("road.y4m"), folder.read("other.y4m"));
    let header = |clip: &[u8]| clip.iter().position(|&byte| byte == b'\n').unwrap();
    other.splice(..header(&other), original[..header(&original)].iter().copied());
    for (clip, fate) in
        [(&other[..], "no longer gives the rows"), (&other[..99_999], "was changed")]
    {
        folder.write("road.y4m", clip);
        assert!(run_to(9).unwrap_err().to_string().contains(fate));
    }

    folder.write("road.y4m", original);
    run_to(9).unwrap();
    assert_eq!(folder.read("out.csv"), DIRECTIONS.as_bytes());
}

#[test]
fn progress_is_the_share_of_the_file() {
    let folder = Folder::new();
    let script = table("v", folder.path("road.y4m").to_str().unwrap(), "") + "SELECT id FROM v";
    let mut shares = Vec::new();
    let note = |progress: Progress| {
        shares.push(progress.share.unwrap());
        ControlFlow::Continue(())
    };
    Query::new(&script).unwrap().on(&Device::cpu()).on_progress(note).collect().unwrap();
    assert!(shares.is_sorted() && shares[0] < 0.9 && shares[shares.len() - 1] > 0.99, "{shares:?}");
}

#[test]
fn a_limit_ends_and_reaps_ffmpeg() {
    let folder = Folder::new();
    folder.write("long.y4m", crate::clip::road(20));
    let path = folder.path("long.y4m").display().to_string();
    let query = Query::new(&(table("v", &path, "") + "SELECT id FROM v LIMIT 1")).unwrap();
    let reads_it = |process: &PathBuf| {
        let line = fs::read(process.join("cmdline")).unwrap_or_default();
        String::from_utf8_lossy(&line).contains(&path)
    };
    let mut ffmpeg = None;
    let watch = |_| {
        let mut processes = fs::read_dir("/proc").unwrap().flatten().map(|entry| entry.path());
        ffmpeg = ffmpeg.take().or_else(|| processes.find(reads_it));
        ControlFlow::Continue(())
    };
    assert_eq!(query.on(&Device::cpu()).on_progress(watch).collect().unwrap().rows.len(), 1);
    assert!(!ffmpeg.unwrap().exists());
}

#[test]
fn the_tracker_copes_with_the_gaps_that_pacing_leaves() {
    let folder = Folder::new();
    // Gaps of one to three frames in turn; and then one of six seconds, in which a car is missed.
    for (kept, directions) in [
        ("not(mod(n\\,6))+eq(mod(n\\,6)\\,1)+eq(mod(n\\,6)\\,3)", DIRECTIONS),
        ("lt(n\\,32)+gt(n\\,92)", "direction\nright\nright\nleft\n"),
    ] {
        folder.ffmpeg(&format!("-i road.y4m -vf select={kept} -vsync vfr -c:v ffv1 gaps.mkv"));
        assert_eq!(folder.select("direction", "gaps.mkv").output(), directions, "{kept}");
    }
}
