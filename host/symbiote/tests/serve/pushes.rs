//! Pushes whose rows are malformed, narrow, or not written as the server expects.

use crate::NOTES;
use crate::served::Served;

fn with_notes(flags: &str) -> Served {
    let server = Served::new(flags);
    server.post("/v1/queries", NOTES).json();
    server
}

#[test]
fn a_push_of_nothing_but_malformed_rows_is_an_error() {
    let server = with_notes("--max-push 1KiB");
    let refused = server.post("/v1/streams/notes/rows", "id,note\none,a\ntwo,b\n");
    refused.assert_refused(400, "bad_input", "push:2: column `id` is INT");
    assert_eq!(server.push("notes", "id,note\n")["rows"], 0);

    let bad = format!("id,note\n{}", "one,a\n".repeat(500));
    server.folder.write("bad.csv", &bad);
    let ended = server.run("symbiote push notes bad.csv");
    assert_eq!((ended.status, &*ended.stdout), (Some(1), ""));
    assert!(ended.stderr.contains("error: every row of bad.csv is malformed"), "{ended:?}");

    server.folder.write("mixed.csv", &(bad + "1,a\n"));
    let ended = server.run("symbiote push notes mixed.csv");
    assert_eq!(ended.status, Some(0));
    assert_eq!(ended.stdout, "pushed 1 row, and skipped 500 malformed\n");
}

#[test]
fn a_json_array_is_refused_with_the_way_to_convert_it() {
    let server = with_notes("");
    for array in ["[{\"id\": 1}]", "\n[\n  {\"id\": 1},\n  {\"id\": 2}\n]\n"] {
        server.post("/v1/streams/notes/rows", array).assert_refused(400, "bad_input", "jq -c");
        server.folder.write("array.json", array);
        server.run("symbiote push notes array.json").assert_failed(1, "jq -c");
    }
    assert_eq!(server.get("/v1/streams/notes").json()["next_offset"], 0);
}

#[test]
fn json_is_another_name_for_jsonl() {
    let server = with_notes("");
    server.run("echo '{\"id\": 1}' | symbiote push notes --format json").output();
    let read = server.run("symbiote subscribe --stream notes --no-follow --format json");
    assert_eq!(read.output(), "{\"id\":1,\"note\":null}\n");
}

#[test]
fn narrow_rows_go_in_smaller_pieces() {
    let server = Served::new("--max-push 8KiB");
    let columns: String = (0..40).map(|it| format!(", c{it} BIGINT")).collect();
    server.submit("ids", &(NOTES.replace(", note VARCHAR", &columns) + "SELECT id FROM notes"));
    let rows: String = (0..700).map(|id| format!("{{\"id\":{id}}}\n")).collect();
    server.post("/v1/streams/notes/rows", &rows).assert_refused(413, "too_large", "decoded");
    assert_eq!(server.get("/v1/limits").json()["decoded_push_bytes"], 64 << 10);

    server.folder.write("ids.jsonl", &format!("{rows}{{\"id\":\"x\"}}\n{{\"id\":700}}"));
    let pushed = server.run("symbiote push notes ids.jsonl");
    assert_eq!(pushed.stdout, "pushed 701 rows, and skipped 1 malformed\n", "{pushed:?}");
    assert!(pushed.stderr.starts_with("warning: ids.jsonl:701: "), "{pushed:?}");
    assert_eq!(server.get("/v1/queries/ids/results?limit=701").rows(), rows + "{\"id\":700}\n");
}

#[test]
fn a_single_row_past_the_decoded_limit_is_an_error() {
    let server = Served::new("--max-push 64B");
    let columns: String = (0..80).map(|it| format!(", c{it} BIGINT")).collect();
    server.post("/v1/queries", &NOTES.replace(", note VARCHAR", &columns)).json();
    server.folder.write("ids.jsonl", &"{\"id\":1}\n".repeat(3));
    server.run("symbiote push notes ids.jsonl").assert_failed(1, "decoded");
}

#[test]
fn utf16_is_pushed_if_it_fits_in_one_piece() {
    let server = with_notes("--max-push 1KiB");
    let push = |text: &str| {
        let bytes: Vec<_> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
        std::fs::write(server.folder.path("wide"), bytes).unwrap();
        server.run("symbiote push notes wide")
    };
    push("\u{feff}id,note\r\n1,Köln\r\n").output();
    push("{\"id\": 2, \"note\": \"Łódź\"}\n").output();
    push(&format!("\u{feff}id,note\n{}", "3,a\n".repeat(200))).assert_failed(1, "iconv");
    let read = server.run("symbiote subscribe --stream notes --no-follow").output();
    assert_eq!(read, "id,note\n1,Köln\n2,Łódź\n");
}

#[test]
fn a_file_is_read_as_its_extension_says_whatever_its_first_line() {
    let server = with_notes("");
    server.folder.write("notes.JSONL", "# exported\n{\"id\": 1}\n");
    server.folder.write("notes.csv", "[Export]\nid,note\n2,b\n");
    let pushed = server.run("symbiote push notes notes.JSONL; symbiote push notes notes.csv");
    assert_eq!(
        pushed.stdout, "pushed 1 row, and skipped 1 malformed\npushed 1 row\n",
        "{pushed:?}"
    );
}
