//! Who is let in.

use std::net::TcpListener;

use crate::served::{Folder, Served};
use crate::{CARS, TOKEN};

pub fn with_token(flags: &str) -> Served {
    let folder = Folder::new();
    folder.write("token", &format!("{TOKEN}\n"));
    folder.serve(&format!("--token-file token {flags}"))
}

#[test]
fn unsafe_settings_are_refused_before_anything_is_opened() {
    let folder = Folder::new();
    folder.write("text", "short");
    for (flags, part) in [
        ("--listen 0.0.0.0:0", "needs a token"),
        ("--listen [::]:0", "needs a token"),
        ("--listen 0 --token-file text", "shorter than 16"),
        ("--listen 0 --token-file gone", "cannot read the token"),
        ("--listen 0 --allow-origin null", "not a web origin"),
        ("--listen 0 --tls-cert text --tls-key text", "cannot read a certificate"),
    ] {
        folder.run(&format!("set -f; timeout 60 symbiote serve {flags}")).assert_failed(2, part);
    }
    assert!(!folder.path("symbiote-state").exists());
}

#[test]
fn with_a_token_health_is_the_only_open_route() {
    let server = with_token("");
    assert_eq!(server.get("/health").rows(), "{\"status\":\"ok\"}\n");
    for path in ["/metrics", "/v1/queries", "/nowhere"] {
        server.get(path).assert_refused(401, "unauthorized", "Bearer");
    }
    let showing = |value: &str| server.http("POST /v1/queries", &[("authorization", value)], CARS);
    for wrong in [TOKEN, &format!("Basic {TOKEN}"), &format!("Bearer {TOKEN}x"), "Bearer"] {
        showing(wrong).assert_refused(401, "unauthorized", "token");
    }
    showing(&format!("bearer {TOKEN}")).json();
    server.run("symbiote list").assert_failed(2, "SYMBIOTE_TOKEN");
    assert!(server.run("symbiote list --token-file token").output().contains("cars"));
    assert!(server.run("SYMBIOTE_TOKEN=$(cat token) symbiote list").output().contains("cars"));
    let log = server.folder.read("log");
    assert!(log.contains("request refused") && !log.contains(TOKEN), "{log}");
}

#[test]
fn a_foreign_page_or_a_foreign_name_is_refused() {
    let server = Served::new("--allow-origin https://Console.example/");
    let with = |header| server.http("POST /v1/queries", &[header], CARS);
    for (header, part) in [
        (("origin", "https://elsewhere.example"), "origin"),
        (("origin", "http://127.0.0.1:1"), "origin"),
        (("origin", "null"), "origin"),
        (("sec-fetch-site", "cross-site"), "origin"),
        (("sec-fetch-site", "same-site"), "origin"),
        (("host", "elsewhere.example"), "Host"),
        (("host", "localhost.elsewhere.example:80"), "Host"),
    ] {
        let reply = with(header);
        reply.assert_refused(403, "forbidden", part);
        assert!(!reply.headers.contains_key("access-control-allow-origin"));
    }
    assert_eq!(server.get("/v1/streams").rows(), "{\"streams\":[]}\n");

    let (own, allowed) = (format!("http://{}", server.address), "https://console.example");
    for header in [("origin", &*own), ("host", "localhost:1"), ("host", "[::1]:1")] {
        with(header).json();
    }
    let page = [("origin", allowed), ("sec-fetch-site", "cross-site")];
    for (call, status) in [("OPTIONS /v1/queries", 204), ("GET /v1/queries", 200)] {
        let reply = server.http(call, &page, "");
        assert_eq!(reply.status, status);
        assert_eq!(reply.headers["access-control-allow-origin"], allowed);
    }
}

fn with_certificate() -> Folder {
    let folder = Folder::new();
    let made = folder.run(
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=symbiote \
         -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=critical,CA:FALSE \
         -keyout key.pem -out cert.pem",
    );
    assert_eq!(made.status, Some(0), "{made:?}");
    folder
}

/// A folder with a certificate and a token, and the flags with which any site uses them.
pub fn secured() -> (Folder, String) {
    let folder = with_certificate();
    folder.write("token", TOKEN);
    let [token, cert, key] = ["token", "cert.pem", "key.pem"].map(|it| folder.path(it));
    let [token, cert, key] = [&token, &cert, &key].map(|it| it.display());
    let secure = format!("--tls-cert {cert} --tls-key {key} --ca {cert} --token-file {token}");
    (folder, secure)
}

#[test]
fn tls_is_spoken_to_clients_that_trust_the_certificate() {
    let server = with_certificate().serve("--tls-cert cert.pem --tls-key key.pem");
    let url = format!("https://{}", server.address);
    let listed = server.run(&format!("symbiote list --server {url} --ca cert.pem"));
    assert!(listed.output().starts_with("no queries"));
    server.run(&format!("symbiote list --server {url}")).assert_failed(1, "--ca");
    server.run("symbiote list").assert_failed(1, "https://");
    for version in ["--http1.1", "--http2"] {
        let health = server.run(&format!("curl -sS {version} --cacert cert.pem {url}/health"));
        assert_eq!(health.output(), "{\"status\":\"ok\"}\n");
    }
}

#[test]
fn no_script_reads_or_replaces_the_token_or_the_tls_files() {
    let folder = with_certificate();
    folder.write("token", TOKEN);
    let files = "--token-file token --tls-cert cert.pem --tls-key key.pem";
    let server = folder.serve(&format!("{files} --allow-folder ."));
    let submit = |script: &str| {
        server.folder.write("q.sql", script);
        let url = format!("https://{}", server.address);
        server
            .run(&format!("symbiote submit q.sql --server {url} --ca cert.pem --token-file token"))
    };
    let table =
        |file| format!("CREATE TABLE t (a INT) WITH ('path' = '{file}', 'format' = 'csv');");
    let write = |file| format!("{CARS} {} INSERT INTO t SELECT speed FROM cars", table(file));
    submit(&write("other")).output();
    for file in ["token", "cert.pem", "./key.pem"] {
        let before = server.folder.read(file);
        submit(&format!("{} SELECT a FROM t", table(file))).assert_failed(2, "private");
        submit(&write(file)).assert_failed(2, "private");
        assert_eq!(server.folder.read(file), before);
    }
}

#[test]
fn a_password_is_in_no_reply_and_no_log() {
    const PASSWORD: &str = "hunter2-hunter2";
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let broker = listener.local_addr().unwrap().to_string();
    let mut server = Served::new(&format!("--allow-broker {broker}"));
    let table = format!(
        "CREATE TABLE t (a INT) WITH ('connector' = 'mqtt', 'broker' = '{broker}', 'topic' = 't', \
         'user' = 'me', 'password' = '{PASSWORD}');"
    );
    let mut said = String::new();
    for route in ["/v1/explain", "/v1/queries"] {
        for script in [
            format!("{table} SELECT a FROM t").replace(&broker, &server.address),
            format!("{table} SELECT b FROM t"),
            table.replace("'password'", "'pasword'"),
            table.replace("'password' =", "'password'"),
            serde_json::json!({"sql": [table]}).to_string(),
        ] {
            let reply = server.post(route, &script);
            assert!(reply.status >= 400, "{reply:?}");
            said += &reply.text;
        }
    }
    server.submit("kept", &format!("{table} {CARS} SELECT speed FROM cars"));
    said += &server.run("symbiote inspect kept; symbiote inspect kept --json").output();
    assert!(said.contains("'user' = 'me'"), "{said}");
    assert_eq!(server.signal("TERM"), Some(0));
    let log = server.folder.read("log");
    assert!(!said.contains(PASSWORD), "{said}");
    assert!(!log.contains(PASSWORD) && !log.contains("SELECT"), "{log}");
}
