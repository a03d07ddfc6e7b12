//! Video on the simulated node fabric.

use crate::{Folder, table};

#[test]
fn the_vision_core_gives_the_rows_of_its_twin() {
    let folder = Folder::new();
    let script =
        table("v", "road.y4m", ", 'frame-size' = '64x64'") + "SELECT * FROM v WHERE id > 1";
    let on_cpu = folder.symbiote("run --stats stats.json", &script).output();
    assert!(folder.video_statistics()["vision_core"].is_null());
    assert_eq!(on_cpu.lines().count(), 4);

    assert_eq!(folder.symbiote("run --device sim --stats stats.json", &script).output(), on_cpu);
    let core = &folder.video_statistics()["vision_core"];
    let [cycles, pixels, regions] =
        ["cycles", "pixels", "regions"].map(|it| core[it].as_u64().unwrap());
    assert!(pixels == 170 * 64 * 36 && cycles > pixels && regions > 100, "{core}");
    let all: serde_json::Value = serde_json::from_slice(&folder.read("stats.json")).unwrap();
    let filter = &all["device"]["operators"][0];
    assert_eq!([&filter["rows_in"], &filter["rows_out"]], [4, 3]);
}

#[test]
fn vision_gets_the_devices_area_before_an_aggregate() {
    let folder = Folder::new();
    let script = table("v", "road.y4m", "")
        + "SELECT COUNT(*) FROM TUMBLE(TABLE v, DESCRIPTOR(time), INTERVAL '8' SECOND)
           WHERE lane = 1 GROUP BY window_start, window_end";
    let plan = folder.symbiote("explain --device sim", &script).output();
    for part in ["fabric  ║ filter", "the vision core has", "found by the fabric's vision core"] {
        assert!(plan.contains(part), "{plan}");
    }
    assert!(!plan.contains("modelled"), "{plan}");
    folder.symbiote("profile --device sim", &script).assert_failed("`v` is a video");
}
