//! What an editor hears of a script as it is typed.

use serde_json::{Value, json};

use crate::served::Served;
use crate::{CARS, FASTEST};

fn check(server: &Served, sql: &str) -> Value {
    server.post("/v1/check", &json!({"sql": sql}).to_string()).json()
}

/// The text that the error marks, which is on one line.
fn marked(sql: &str, check: &Value) -> String {
    let at = |field: &str| check["error"]["place"][field].as_u64().unwrap() as usize - 1;
    assert_eq!(at("line"), at("end_line"));
    sql.lines().nth(at("line")).unwrap().chars().take(at("end_column")).skip(at("column")).collect()
}

#[test]
fn a_half_typed_script_has_its_tables_and_its_error_in_place() {
    let server = Served::new("");
    server.post("/v1/queries", CARS).json();
    assert_eq!(check(&server, FASTEST)["error"], Value::Null);
    assert_eq!(
        [CARS, FASTEST].map(|sql| check(&server, sql)["only_declares"].clone()),
        [true, false]
    );

    let view = "CREATE VIEW fast AS SELECT speed > 50 AS is_fast FROM cars;";
    let columns = json!([{"name": "seen", "type": "TIMESTAMP"}, {"name": "speed", "type": "INT"}]);
    let expected = json!({
        "tables": [
            {"name": "fast", "columns": [{"name": "is_fast", "type": "BOOLEAN"}]},
            {"name": "cars", "columns": columns},
        ],
        "only_declares": false,
        "error": {
            "kind": "bad_query",
            "message": "unknown column `sped`",
            "help": "did you mean `speed`?",
            "place": {"line": 2, "column": 13, "end_line": 2, "end_column": 17},
        },
    });
    assert_eq!(check(&server, &format!("{view}\nSELECT '🚗', sped FROM cars")), expected);
    for rest in ["SELECT  FROM fast", "SELECT fast.", "SELECT 'open"] {
        let found = check(&server, &format!("{view} {rest}"));
        assert!(found["error"]["place"].is_object(), "{found}");
        assert_eq!(found["tables"], expected["tables"]);
    }
    assert_eq!(server.get("/v1/queries").json()["queries"], json!([]));
}

#[test]
fn a_check_refuses_as_a_submission_does_and_marks_the_table() {
    let server = Served::new("--allow-folder .");
    server.submit("taken", &format!("{CARS} {FASTEST}"));
    let reading = |options| format!("\nCREATE TABLE t (a INT) WITH ({options}); SELECT a FROM t");
    let topic = "'connector' = 'mqtt', 'broker' = '127.0.0.1:1', 'topic' = 'a'";
    let cases = [
        ("", reading("'path' = '../a.csv'"), Some("t")),
        ("", reading(topic), Some("t")),
        ("", reading("'path' = 'a.csv', 'node' = 'north'"), Some("t")),
        ("", "CREATE TABLE cars (a INT) WITH ('connector' = 'stream')".into(), Some("cars")),
        ("?name=taken", FASTEST.into(), None),
        ("?device=abacus", FASTEST.into(), None),
        ("?pins=99=server", FASTEST.into(), None),
        ("", String::new(), None),
    ];
    for (options, sql, table) in cases {
        let found = server.post(&format!("/v1/check{options}"), &sql).json();
        let [kind, message, help] =
            ["kind", "message", "help"].map(|it| found["error"][it].as_str().unwrap());
        let refused: Value =
            server.post(&format!("/v1/queries{options}"), &sql).text.parse().unwrap();
        let message = format!("{message}\n  help: {help}");
        assert_eq!(refused["error"], json!({"kind": kind, "message": message}));
        let is_placed = found["error"]["place"].is_object();
        assert_eq!(is_placed.then(|| marked(&sql, &found)).as_deref(), table, "{found}");
    }
    assert_eq!(check(&server, &reading("'path' = 'missing.csv'"))["error"], Value::Null);
}

#[test]
fn a_check_repeats_no_credential() {
    let server = Served::new("");
    let login = "'connector' = 'mqtt', 'broker' = '127.0.0.1:1', 'topic' = 'a', 'user' = 'ann'";
    let table = format!("CREATE TABLE t (a INT) WITH ({login}, 'password' = ");
    let scripts = [
        format!("{table}'hunter2'); SELECT a FROM t"),
        format!("{table}'it'hunter2'); SELECT a FROM t"),
        format!("{table}hunter2)"),
        format!("{table}'hunter2"),
        "CREATE TABLE v WITH ('connector' = 'video', 'path' = 'rtsp://a:hunter2@127.0.0.1')".into(),
    ];
    for sql in scripts {
        let found = check(&server, &sql);
        assert!(found["error"].is_object() && !found.to_string().contains("hunter2"), "{found}");
    }
}
