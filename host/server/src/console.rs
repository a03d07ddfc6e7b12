//! The console's files, which are part of the binary. `make console` bundles them from `console/`.
//!
//! They hold no data. The page gets all that it shows from the documented routes, as any client.

use axum::Router;
use axum::http::header;
use axum::routing::get;

struct File {
    path: &'static str,
    media_type: &'static str,
    text: &'static str,
}

const FILES: [File; 5] = [
    File {
        path: "/",
        media_type: "text/html; charset=utf-8",
        text: include_str!("../console/index.html"),
    },
    File {
        path: "/console/console.js",
        media_type: "text/javascript; charset=utf-8",
        text: include_str!("../console/dist/console.js"),
    },
    File {
        path: "/console/console.css",
        media_type: "text/css; charset=utf-8",
        text: include_str!("../console/dist/console.css"),
    },
    File {
        path: "/console/icon.svg",
        media_type: "image/svg+xml",
        text: include_str!("../console/icon.svg"),
    },
    File {
        path: "/console/licences.txt",
        media_type: "text/plain; charset=utf-8",
        text: include_str!("../console/dist/licences.txt"),
    },
];

/// The page runs only its own script, reaches only this server, and cannot be put in a frame.
/// The editor writes its own styles.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; \
    img-src 'self' data:; connect-src 'self'; base-uri 'none'; form-action 'none'; \
    frame-ancestors 'none'";

pub fn routes<S: Clone + Send + Sync + 'static>() -> Router<S> {
    FILES.iter().fold(Router::new(), |router, &File { path, media_type, text }| {
        let headers =
            [(header::CONTENT_TYPE, media_type), (header::CONTENT_SECURITY_POLICY, POLICY)];
        router.route(path, get((headers, text)))
    })
}

pub fn has(path: &str) -> bool {
    FILES.iter().any(|file| file.path == path)
}
