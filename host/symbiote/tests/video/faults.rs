//! Video files that cannot be read, or only in part.

use crate::{Ended, Folder, table};

#[test]
fn what_is_no_video_is_refused_with_the_cause() {
    let folder = Folder::new();
    folder.ffmpeg("-i road.y4m -c:v mpeg4 whole.mp4 -f lavfi -t 0.1 -i sine -map 1 sound.mp4");
    folder.write("cut.mp4", &folder.read("whole.mp4")[..2_000]);
    folder.write("empty.mp4", "");
    folder.write("text.bin", "speed\n52\n");
    let causes = [
        ("none.mp4", "No such file"),
        (".", "it is not a regular file"),
        ("empty.mp4", "it is empty"),
        ("text.bin", "it is not a video"),
        ("sound.mp4", "it has no video track"),
        ("cut.mp4", "it is not a whole video"),
    ];
    for (path, cause) in causes {
        folder.select("id", path).assert_failed(&format!("cannot read {path}: {cause}"));
    }
}

#[test]
fn a_playlist_cannot_lead_to_another_file() {
    let folder = Folder::new();
    folder.ffmpeg("-i road.y4m road.ts");
    folder.write("list.mp4", "ffconcat version 1.0\nfile road.ts\n");
    let hls = "#EXTM3U\n#EXT-X-TARGETDURATION:17\n#EXTINF:17,\nroad.ts\n#EXT-X-ENDLIST\n";
    folder.write("list.m3u8", hls);
    for path in ["list.mp4", "list.m3u8"] {
        folder.select("id", path).assert_failed("not a video in a format that Symbiote reads");
    }
    folder.select("id", "concat:road.ts").assert_failed("No such file");
}

#[test]
fn a_file_that_is_cut_short_gives_its_rows_and_a_warning() {
    let folder = Folder::new();
    folder.ffmpeg("-i road.y4m -c:v ffv1 whole.mkv");
    let whole = folder.read("whole.mkv");
    folder.write("cut.mkv", &whole[..whole.len() * 13 / 25]);
    let Ended { status, stdout, stderr } = folder.select("direction", "cut.mkv");
    assert_eq!((status, &*stdout), (Some(0), "direction\nright\nleft\n"));
    assert!(stderr.starts_with("warning: cut.mkv is damaged or cut short"), "{stderr}");
}

#[test]
fn without_ffmpeg_it_says_what_to_install() {
    let folder = Folder::new();
    let mut run = folder.command("run", &(table("v", "road.y4m", "") + "SELECT id FROM v"));
    Ended::of(run.env("PATH", folder.path(""))).assert_failed("ffmpeg is not installed");
}

#[test]
fn a_video_is_never_overwritten_and_a_nodes_camera_needs_a_node() {
    let folder = Folder::new();
    let script = table("v", "road.y4m", "") + "SELECT id FROM v";
    folder.symbiote("run --stats road.y4m", &script).assert_failed("which is an input");
    let script = "CREATE TABLE v WITH ('connector' = 'video', 'node' = 'north'); SELECT id FROM v";
    folder.symbiote("run", script).assert_failed("the camera of node `north`");
}
