//! No credential is in a plan, an error or a redacted script, however it is mistyped.

use symbiote_sql::{plan, redacted};

use crate::{golden, with_tables};

fn script(options: &str) -> String {
    format!(
        "CREATE TABLE t (n INT) WITH ('connector' = 'mqtt', 'user' = 'ann', {options}, \
         'topic' = 't');\nSELECT n FROM t"
    )
}

fn assert_hidden(script: &str) {
    let answer = match plan(script) {
        Ok(plan) => format!("{plan:?}"),
        Err(error) => format!("{}\n{error:?}", error.render("q.sql")),
    };
    for shown in [answer, redacted(script)] {
        assert!(!shown.contains("xyzzy") && !shown.contains("plugh"), "{script}\nshows\n{shown}");
    }
}

#[test]
fn a_secret_is_hidden_however_it_is_written() {
    for options in [
        "'broker' = 'h', 'password' = 'xyzzy'",
        "'broker' = 'h', PASSWORD = 'xyzzy'', ''plugh'",
        "'broker' = 'h', \"password\" /* new */ = -- soon\n 'xyzzy\nplugh'",
        "'broker' = 'h' -- 'password' = 'xyzzy'\n",
        "'broker' = 'h' /* password: xyzzy */",
        "'password' = 'xyzzy', 'password' = 'plugh'",
        "'password' = 'xyzzy'plugh'",
        "'password' = 'xyzzy plugh",
        "'password' = xyzzy plugh",
        "'password' = \"xyzzy, plugh\"",
        "'password' = E'xyzzy, plugh'",
        "'password' 'xyzzy'",
        "'password': 'xyzzy'",
        "'password' => 'xyzzy'",
        "'password = 'xyzzy'",
        "'password=xyzzy'",
        "'qos' = 'password' = 'xyzzy'",
        "'broker' = 'h, 'password' = 'xyzzy'",
        "'pasword' = 'xyzzy'",
        "pwd = 'xyzzy'",
        "'mot-de-passe' = 'xyzzy'",
        "'properties.ssl.key.pem' = 'xyzzy'",
        "'properties.sasl.jaas.config' = 'Module required username=\"plugh\" password=\"xyzzy\";'",
        "'url' = 'mqtt://ann:xyzzy@h'",
        "'url' = 'mqtt://ann:xyzzy @/plugh@h'",
        "'broker' = 'ann:xyzzy@h'",
        "'broker' = 'h', 'format' = 'mqtt://ann:xyzzy@h'",
    ] {
        assert_hidden(&script(options));
    }
}

#[test]
fn a_secret_is_hidden_when_any_other_character_is_lost() {
    let sound = script("'broker' = 'é', 'password' = 'xyzzy'");
    let secret = sound.find("xyzzy").unwrap();
    for (at, _) in sound.char_indices() {
        let mut mistyped = sound.clone();
        mistyped.remove(at);
        assert_hidden(&mistyped);
        assert_hidden(&sound[..at.max(secret + 5)]);
    }
}

#[test]
fn a_redacted_script_owes_nothing_to_its_password() {
    let with = |password| script(&format!("'broker' = 'h', 'password' = '{password}'"));
    for password in ["", "a", "it''s (long), ''very''", "mqtt://a:b@c"] {
        assert_eq!(redacted(&with(password)), with("***"));
    }
}

#[test]
fn nothing_else_in_a_sound_script_is_hidden() {
    let queries = golden::queries().into_iter().flat_map(|(_, all)| all);
    let scripts = queries.map(|query| with_tables(&query));
    let sound = scripts.filter(|script| !script.contains("password'") && plan(script).is_ok());
    let lookalike = "CREATE TABLE t (password STRING, token STRING) WITH ('path' = 'token=a/top secret');
        SELECT 'token:' || token FROM t WHERE password = 'a' AND \"token\" IN ('secret', 'http://h/a:b@c')";
    assert!(plan(lookalike).is_ok());
    for script in sound.chain([lookalike.into(), script("'password-file' = 'secret.txt'")]) {
        assert_eq!(redacted(&script), script);
    }
}

#[test]
fn a_cameras_password_is_hidden_and_is_no_part_of_the_essence() {
    let script = |path: &str| {
        format!("CREATE TABLE v WITH ('connector' = 'video', 'path' = '{path}'); SELECT id FROM v")
    };
    let sound =
        ["rtsp://ann:xyzzy@h/a", "RTSP://ann:xyzzy@plugh@H:554", "rtsp://h/?password=xyzzy"];
    let unsound = ["rtsp://ann:xyzzy plugh@h", "rtsp://xyzzy:1/plugh@h", "http://ann:xyzzy@h"];
    sound.iter().chain(&unsound).for_each(|path| assert_hidden(&script(path)));
    assert!(unsound.iter().all(|path| plan(&script(path)).is_err()));

    let essence = |path| symbiote_sql::essence(&script(path)).unwrap();
    assert!(sound.iter().all(|path| essence(path) == essence("rtsp://h")));
    assert_ne!(essence("rtsp://h"), essence("rtsp://other"));
}
