//! The folders of a server and its node.

use std::path::Path;

use super::*;

/// The node's clip of two cars has ended. Of the five rows that `q` has sent, the server has three.
const VERSION_1: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/sites/version-1");

pub fn copy(from: &Path, to: &Path) {
    std::fs::create_dir_all(to).unwrap();
    for entry in from.read_dir().unwrap().map(Result::unwrap) {
        let (from, to) = (entry.path(), to.join(entry.file_name()));
        if from.is_dir() { copy(&from, &to) } else { _ = std::fs::copy(from, to).unwrap() }
    }
}

#[test]
fn folders_of_version_1_resume() {
    let cluster = Cluster::with(&["north"], |config| {
        copy(&Path::new(VERSION_1).join(config.folder.file_name().unwrap()), &config.folder);
        camera::watching(Path::new("road.y4m"))(config);
    });
    let server = cluster.server();
    push(&cluster.site("north"), "north", 5..7);
    let sql = stream("north") + "SELECT * FROM north";
    assert_eq!(results(&server, Some(7)), alone(&sql, &["north"], 0..7, 7));

    server.drop_query("q").unwrap();
    server.submit(&named(camera::VEHICLES)).unwrap();
    assert_eq!(results(&server, None).len(), 2);
}
