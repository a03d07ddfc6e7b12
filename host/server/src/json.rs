//! Replies in JSON.

use axum::http::header;
use axum::response::{IntoResponse, Response};
use serde::Serialize;

/// A reply in JSON. It ends its line, for those who read it in a terminal.
pub struct Json<T>(pub T);

impl<T: Serialize> IntoResponse for Json<T> {
    fn into_response(self) -> Response {
        let text = serde_json::to_string(&self.0).expect("every key is a string") + "\n";
        ([(header::CONTENT_TYPE, "application/json")], text).into_response()
    }
}
