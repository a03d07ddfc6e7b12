//! How the console is served. `make test-console` tries it in a browser.

use crate::NOTES;
use crate::guards::with_token;
use crate::served::Served;

#[test]
fn the_console_needs_no_token_and_all_that_it_loads_is_served() {
    let server = with_token("");
    let page = server.get("/");
    let policy = page.headers["content-security-policy"].to_str().unwrap().to_owned();
    assert!(policy.contains("default-src 'none'") && policy.contains("frame-ancestors 'none'"));
    let page = page.rows();
    let links = page.split(" href=\"").skip(1).chain(page.split(" src=\"").skip(1));
    let paths: Vec<_> = links.map(|rest| rest.split('"').next().unwrap()).collect();
    assert_eq!(paths.len(), 3, "{page}");
    for path in paths {
        assert!(!server.get(&format!("/{path}")).rows().is_empty(), "{path}");
    }
    server.get("/console/other.js").assert_refused(401, "unauthorized", "token");
}

#[test]
fn a_link_from_another_site_opens_the_console_and_nothing_else() {
    let server = Served::new("");
    let foreign = [("sec-fetch-site", "cross-site")];
    assert!(server.http("GET /", &foreign, "").rows().contains("<title>Symbiote</title>"));
    server.http("GET /v1/queries", &foreign, "").assert_refused(403, "forbidden", "origin");
    server.http("GET /", &[("host", "elsewhere.example")], "").assert_refused(
        403,
        "forbidden",
        "Host",
    );
}

#[test]
fn a_stream_keeps_its_latest_malformed_rows_with_their_reasons() {
    let server = Served::new("");
    server.post("/v1/queries", NOTES).json();
    let many: String = (0..100).map(|id| format!("x{id},{}\n", "é".repeat(5000))).collect();
    server.push("notes", &format!("id,note\n1,a\n{many}"));
    server.push("notes", "id,note\n2,b\n8O,c\n");
    let reply = server.get("/v1/streams/notes/rejects").json();
    let rejects = reply["rejects"].as_array().unwrap();
    assert_eq!(rejects.len(), 32);
    assert!(rejects[0]["row"].as_str().unwrap().len() < 1100);
    let last = &rejects[31];
    assert_eq!((&last["line"], &last["row"]), (&3.into(), &"8O,c".into()));
    assert!(last["reason"].as_str().unwrap().contains("column `id` is INT"), "{last}");
    assert_eq!(server.get("/v1/streams/notes").json()["malformed"], 101);
    server.get("/v1/streams/none/rejects").assert_refused(404, "not_found", "none");
}
