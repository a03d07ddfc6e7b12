//! Why a request is refused, as HTTP and as Flight say it.

use std::fmt;

use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use symbiote_service::{ErrorKind, SkippedRow};
use tonic::Code;

use crate::json::Json;

/// gRPC sends a message in a header, percent-encoded, and clients refuse headers past 8 KiB.
const MOST_GRPC_MESSAGE_BYTES: usize = 2000;

#[derive(Debug, Serialize)]
pub struct Problem {
    pub kind: Kind,
    message: String,
}

/// Clients match on these names, so they stay.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    BadQuery,
    BadInput,
    Unauthorized,
    Forbidden,
    NotFound,
    BadMethod,
    Timeout,
    Conflict,
    Failed,
    Gone,
    TooLarge,
    Limit,
    Busy,
    Storage,
    Internal,
    Unavailable,
}

impl Kind {
    pub fn because(self, what: impl fmt::Display, help: &str) -> Problem {
        Problem { kind: self, message: format!("{what}\n  help: {help}") }
    }

    fn codes(self) -> (StatusCode, Code) {
        match self {
            Self::BadQuery | Self::BadInput => (StatusCode::BAD_REQUEST, Code::InvalidArgument),
            Self::Unauthorized => (StatusCode::UNAUTHORIZED, Code::Unauthenticated),
            Self::Forbidden => (StatusCode::FORBIDDEN, Code::PermissionDenied),
            Self::NotFound => (StatusCode::NOT_FOUND, Code::NotFound),
            Self::BadMethod => (StatusCode::METHOD_NOT_ALLOWED, Code::Unimplemented),
            Self::Timeout => (StatusCode::REQUEST_TIMEOUT, Code::DeadlineExceeded),
            Self::Conflict | Self::Failed => (StatusCode::CONFLICT, Code::FailedPrecondition),
            Self::Gone => (StatusCode::GONE, Code::OutOfRange),
            Self::TooLarge => (StatusCode::PAYLOAD_TOO_LARGE, Code::InvalidArgument),
            Self::Limit => (StatusCode::UNPROCESSABLE_ENTITY, Code::ResourceExhausted),
            Self::Busy => (StatusCode::TOO_MANY_REQUESTS, Code::Unavailable),
            Self::Storage | Self::Internal => (StatusCode::INTERNAL_SERVER_ERROR, Code::Internal),
            Self::Unavailable => (StatusCode::SERVICE_UNAVAILABLE, Code::Unavailable),
        }
    }
}

impl Problem {
    pub fn stopping() -> Self {
        Kind::Unavailable.because("the server is stopping", "try again when it is back")
    }

    pub fn all_malformed(SkippedRow { line, reason }: &SkippedRow) -> Self {
        let what = format!("every row is malformed, so none was stored: push:{line}: {reason}");
        Kind::BadInput.because(what, "compare the rows with the stream's columns")
    }

    pub fn internal(what: impl fmt::Display) -> Self {
        tracing::error!(error = %what, "request failed");
        Kind::Internal.because(what, "this is a bug in Symbiote: please report it")
    }

    /// The first line of the message.
    pub fn what(&self) -> &str {
        self.message.lines().next().unwrap_or_default()
    }
}

impl From<symbiote_service::Error> for Problem {
    fn from(error: symbiote_service::Error) -> Self {
        let kind = match error.kind {
            ErrorKind::BadQuery => Kind::BadQuery,
            ErrorKind::BadInput => Kind::BadInput,
            ErrorKind::NotFound => Kind::NotFound,
            ErrorKind::Conflict => Kind::Conflict,
            ErrorKind::Forbidden => Kind::Forbidden,
            ErrorKind::TooLarge => Kind::TooLarge,
            ErrorKind::Limit => Kind::Limit,
            ErrorKind::Unavailable => Kind::Unavailable,
            ErrorKind::Gone => Kind::Gone,
            ErrorKind::Failed => Kind::Failed,
            ErrorKind::Storage => Kind::Storage,
            ErrorKind::Internal => Kind::Internal,
        };
        Self { kind, message: error.message }
    }
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        #[derive(Serialize)]
        struct Reply {
            error: Problem,
        }
        let advice = match self.kind {
            Kind::Unauthorized => Some((header::WWW_AUTHENTICATE, "Bearer")),
            Kind::Busy | Kind::Unavailable => Some((header::RETRY_AFTER, "1")),
            _ => None,
        };
        let advice = advice.map(|(name, value)| [(name, HeaderValue::from_static(value))]);
        (self.kind.codes().0, advice, Json(Reply { error: self })).into_response()
    }
}

impl From<Problem> for tonic::Status {
    fn from(Problem { kind, message }: Problem) -> Self {
        let fitting = message.char_indices().take_while(|(at, _)| *at < MOST_GRPC_MESSAGE_BYTES);
        Self::new(kind.codes().1, fitting.map(|(_, it)| it).collect::<String>())
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Problem {}
