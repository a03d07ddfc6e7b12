//! The manual's sessions, typed into a shell.

use crate::served::Served;

/// The text of each fenced block of this language.
fn blocks<'a>(page: &'a str, language: &str) -> Vec<&'a str> {
    let fenced = page.split("```").skip(1).step_by(2);
    fenced.filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n')).collect()
}

#[test]
fn the_first_session_goes_as_the_manual_says() {
    let page = include_str!("../../../../docs/service.md");
    let server = Served::new("");
    server.folder.write("fastest.sql", blocks(page, "sql")[0]);
    server.folder.write("cars.csv", blocks(page, "csv")[0]);
    let session = format!("\n{}", blocks(page, "console").concat());
    let steps: Vec<_> = session.split("\n$ ").skip(1).collect();
    assert!(steps.iter().any(|step| step.starts_with("curl")));
    for step in steps {
        let step = step.replace("\\\n", "") + "\n";
        let (command, shown) = step.split_once('\n').unwrap();
        let output = server.run(&command.replace("localhost:7420", &server.address)).output();
        assert_eq!(output.trim_end(), shown.trim_end(), "{command}");
    }
}
