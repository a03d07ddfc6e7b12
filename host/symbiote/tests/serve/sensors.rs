//! The sources of nodes: their bindings, and their cameras' still frames.

use serde_json::json;

use crate::served::{Folder, Served};
use crate::{CARS, FASTEST, ROWS, eventually};

#[test]
fn a_bound_stream_is_read_by_its_name_across_a_crash() {
    let mut server = Served::new("--checkpoint-every 40ms --silence 1s");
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
    server.until_node_is("north", "silent");
    server.post("/v1/bindings", &body("stream:cars")).assert_refused(503, "unavailable", "silent");
}
