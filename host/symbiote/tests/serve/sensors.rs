//! The sources of nodes: their bindings, and their cameras' still frames.

use serde_json::{Value, json};

use crate::guards::secured;
use crate::proxy::{Proxy, Weather};
use crate::served::{Folder, Served};
use crate::{CARS, FASTEST, ROWS, TOKEN, clip, eventually};

/// Makes a dead node silent at once, where a short `--silence` could catch a slow one too.
fn forget_who_was_heard(server: &mut Served) {
    server.signal("KILL");
    server.start_again("");
}

#[test]
fn a_bound_stream_is_read_by_its_name_across_a_crash() {
    let mut server = Served::new("--checkpoint-every 40ms --silence 1h");
    let mut north = server.join(Folder::new(), "north", "--timeout 1h");
    north.post("/v1/queries", CARS).json();
    let body = |source| json!({"name": "northern", "node": "north", "source": source}).to_string();
    server.post("/v1/bindings", &body("stream:vans")).assert_refused(404, "not_found", "vans");
    server.post("/v1/bindings", "{}").assert_refused(400, "bad_input", "missing field `name`");
    let made = server.post("/v1/bindings", &body("stream:cars"));
    assert_eq!(made.status, 201, "{made:?}");
    let made = made.json();
    assert_eq!(made["columns"][1], json!({"name": "speed", "type": "INT"}));
    assert_eq!(server.get("/v1/bindings").json(), json!({"bindings": [made]}));
    eventually("its source is listed", || {
        server.get("/v1/nodes/north").json()["sources"] == json!(["stream:cars"])
    });

    server.submit("fastest", &FASTEST.replace("TABLE cars", "TABLE northern"));
    server.signal("KILL");
    north.push("cars", ROWS);
    server.start_again_on_the_same_port();
    assert_eq!(server.results("fastest", 1), ["2024-03-01T08:00:00Z,71"]);
    let check = server.post("/v1/check", "SELECT speed FROM northern").json();
    assert_eq!((&check["tables"][0]["name"], &check["error"]), (&"northern".into(), &Value::Null));
    let list = server.run("symbiote list").output();
    assert!(list.contains("northern  north  stream:cars  fastest"), "{list}");
    server.http("DELETE /v1/bindings/northern", &[], "").assert_refused(409, "conflict", "fastest");
    server.run("symbiote drop fastest").output();
    assert_eq!(server.run("symbiote unbind northern").output(), "dropped northern\n");

    server.until_node_is("north", "live");
    let bound = server.run("symbiote bind cars north stream:cars").output();
    assert_eq!(bound, "cars is bound to stream:cars of node north\n");
    server.run("symbiote bind vehicles north").assert_failed(2, "unknown source `camera`");
    north.signal("KILL");
    forget_who_was_heard(&mut server);
    server.post("/v1/bindings", &body("stream:cars")).assert_refused(503, "unavailable", "silent");
}

fn with_clip() -> Folder {
    let folder = Folder::new();
    std::fs::write(folder.path("road.y4m"), clip::road(2)).unwrap();
    folder
}

#[test]
fn a_frame_comes_through_the_server_with_its_token_and_tls() {
    let (folder, secure) = secured();
    let server = folder.serve(&secure);
    let url = format!("https://{}", server.address);
    let north =
        with_clip().node(&format!("--name north --camera road.y4m --server {url} {secure}"));
    let curl = |what: &str| server.run(&format!("curl -s --cacert cert.pem {what}")).output();
    let get = |path: &str| -> Value {
        curl(&format!("-H 'Authorization: Bearer {TOKEN}' {url}/v1/{path}")).parse().unwrap()
    };
    eventually("the clip ends", || get("nodes/north")["camera"]["state"] == "finished");
    assert!(curl(&format!("https://{}/v1/frame", north.address)).contains("unauthorized"));

    let frame = get("nodes/north/frame");
    let car = json!({
        "x": 4.0, "y": 32.0, "width": 20.0, "height": 9.0, "id": 2, "lane": 2, "size_class": "mid-size"
    });
    assert_eq!(frame["detections"], json!([car]));
    assert_eq!((&frame["width"], &frame["height"]), (&96.into(), &54.into()));
    assert_eq!(frame["lanes"][1]["direction"], "left");
    assert_eq!(frame["lanes"][1]["outline"][0], json!([0.0, 26.5]));

    server.folder.write("png", frame["png"].as_str().unwrap());
    server.run("base64 -d png | ffmpeg -v error -i - -f rawvideo -pix_fmt rgb24 rgb").output();
    let rgb = std::fs::read(server.folder.path("rgb")).unwrap();
    let is_blue = |x: usize| rgb[3 * (36 * 96 + x) + 2] > 200;
    assert_eq!((rgb.len(), [3, 4, 23, 24].map(is_blue)), (96 * 54 * 3, [false, true, true, false]));
}

#[test]
fn the_server_says_why_there_is_no_frame() {
    let (mut server, network) = (Served::new("--silence 1h"), Proxy::new());
    let frame = |server: &Served, node: &str| server.get(&format!("/v1/nodes/{node}/frame"));
    frame(&server, "west").assert_refused(404, "not_found", "unknown node `west`");
    let mut south = server.join(Folder::new(), "south", "");
    frame(&server, "south").assert_refused(404, "not_found", "on node `south`: there is no camera");
    south.signal("KILL");

    let flags = format!("--camera road.y4m --advertise {}", network.address);
    let mut north = server.join(with_clip(), "north", &flags);
    eventually("the clip ends", || {
        server.get("/v1/nodes/north").json()["camera"]["state"] == "finished"
    });
    north.signal("TERM");
    north.start_again("");
    network.lead_to(&north.address);
    frame(&server, "north").assert_refused(410, "gone", "the clip had ended");
    network.set(Weather::BlackHole);
    frame(&server, "north").assert_refused(503, "unavailable", "node `north` does not answer");
    forget_who_was_heard(&mut server);
    frame(&server, "south").assert_refused(503, "unavailable", "node `south` is silent");
}
