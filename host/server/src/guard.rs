//! The one door through which every request comes, HTTP and Flight alike.
//!
//! A web page can make a browser send requests to a loopback port. So a request is refused if it
//! comes from another origin, or, where no token protects the server, if it calls the server by a
//! name that an outsider could have pointed at it.

use std::net::IpAddr;
use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::header::{self, HeaderName, HeaderValue};
use axum::http::uri::Authority;
use axum::http::{Method, StatusCode, Uri};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

use crate::connection::Caller;
use crate::problem::{Kind, Problem};
use crate::{Error, Settings, Token};

const SEC_FETCH_SITE: HeaderName = HeaderName::from_static("sec-fetch-site");

const ON_EVERY_REPLY: [(HeaderName, &str); 2] =
    [(header::X_CONTENT_TYPE_OPTIONS, "nosniff"), (header::CACHE_CONTROL, "no-store")];

const ON_A_PREFLIGHT: [(HeaderName, &str); 2] = [
    (header::ACCESS_CONTROL_ALLOW_METHODS, "GET, POST, DELETE"),
    (header::ACCESS_CONTROL_ALLOW_HEADERS, "authorization, content-type"),
];

pub struct Guard {
    token: Option<Token>,
    origins: Vec<String>,
}

impl Guard {
    /// Refuses settings that would let the network in with no token.
    pub fn new(settings: &Settings) -> Result<Self, Error> {
        if settings.token.is_none() && !is_loopback(settings.listen.ip()) {
            return Err(Error::usage(
                format!("{} is not a loopback address, so it needs a token", settings.listen),
                "set SYMBIOTE_TOKEN or give --token-file, and give clients the same token",
            ));
        }
        let origins = settings.origins.iter().map(|it| origin(it)).collect::<Result<_, _>>()?;
        Ok(Self { token: settings.token.clone(), origins })
    }

    /// The request's origin, if the operator has made an exception for it.
    fn allowed_origin(&self, request: &Request) -> Option<HeaderValue> {
        let origin = request.headers().get(header::ORIGIN)?;
        self.origins.iter().any(|allowed| allowed == origin).then(|| origin.clone())
    }

    fn check(&self, request: &Request) -> Result<(), Problem> {
        // A link on any site may lead to the console.
        if is_foreign(request) && !is_console(request) && self.allowed_origin(request).is_none() {
            let help = "start the server with --allow-origin to let a page in";
            return Err(Kind::Forbidden.because("the request comes from another web origin", help));
        }
        let is_shown = |token: &Token| {
            text(request, header::AUTHORIZATION).is_some_and(|it| token.is_shown_by(it))
        };
        match &self.token {
            None if !host(request).is_none_or(names_loopback) => Err(Kind::Forbidden.because(
                "the request's Host is not a loopback name",
                "use localhost or 127.0.0.1, or start the server with a token",
            )),
            Some(token) if !is_open(request) && !is_shown(token) => Err(Kind::Unauthorized
                .because(
                    "the token is missing or wrong",
                    "send `Authorization: Bearer TOKEN`, or for the command set SYMBIOTE_TOKEN",
                )),
            _ => Ok(()),
        }
    }
}

pub async fn admit(State(guard): State<Arc<Guard>>, request: Request, next: Next) -> Response {
    let origin = guard.allowed_origin(&request);
    let mut response = if origin.is_some() && request.method() == Method::OPTIONS {
        (StatusCode::NO_CONTENT, ON_A_PREFLIGHT).into_response()
    } else {
        pass(&guard, request, next).await
    };
    let headers = response.headers_mut();
    headers.extend(ON_EVERY_REPLY.map(|(name, value)| (name, HeaderValue::from_static(value))));
    if let Some(origin) = origin {
        headers.insert(header::ACCESS_CONTROL_ALLOW_ORIGIN, origin);
        headers.insert(header::ACCESS_CONTROL_EXPOSE_HEADERS, HeaderValue::from_static("*"));
    }
    response
}

async fn pass(guard: &Guard, request: Request, next: Next) -> Response {
    let caller = Caller::of(request.extensions());
    match guard.check(&request).and_then(|()| caller.check()) {
        Ok(()) => {
            if !is_open(&request) {
                caller.trust();
            }
            next.run(request).await
        }
        Err(problem) => {
            tracing::warn!(peer = %caller.address, reason = problem.what(), "request refused");
            match crate::flight::is_grpc(&request) {
                true => tonic::Status::from(problem).into_http(),
                false => problem.into_response(),
            }
        }
    }
}

pub fn is_loopback(address: IpAddr) -> bool {
    address.to_canonical().is_loopback()
}

fn is_open(request: &Request) -> bool {
    is_console(request) || (request.uri().path() == "/health" && !crate::flight::is_grpc(request))
}

fn is_console(request: &Request) -> bool {
    let is_read = matches!(*request.method(), Method::GET | Method::HEAD);
    is_read && crate::console::has(request.uri().path()) && !crate::flight::is_grpc(request)
}

/// Another port of this machine is the same site to a browser, but it is another origin.
fn is_foreign(request: &Request) -> bool {
    let is_own = |origin: &str| {
        let authority = origin.strip_prefix("http://").or(origin.strip_prefix("https://"));
        authority.zip(host(request)).is_some_and(|(it, host)| it.eq_ignore_ascii_case(host))
    };
    !text(request, header::ORIGIN).is_none_or(is_own)
        || !matches!(text(request, SEC_FETCH_SITE), None | Some("same-origin" | "none"))
}

fn host(request: &Request) -> Option<&str> {
    request.uri().authority().map(Authority::as_str).or(text(request, header::HOST))
}

pub fn names_loopback(host: &str) -> bool {
    host.parse::<Authority>().is_ok_and(|authority| {
        let name = authority.host().trim_matches(['[', ']']);
        name.eq_ignore_ascii_case("localhost") || name.parse().is_ok_and(is_loopback)
    })
}

/// A header that is not text counts as present, and matches nothing.
fn text(request: &Request, name: HeaderName) -> Option<&str> {
    request.headers().get(name).map(|value| value.to_str().unwrap_or_default())
}

/// An origin as a browser writes it.
fn origin(text: &str) -> Result<String, Error> {
    let uri = text.parse::<Uri>().ok().filter(|uri| uri.path() == "/");
    let origin = uri.and_then(|uri| Some(format!("{}://{}", uri.scheme()?, uri.authority()?)));
    origin.map(|origin| origin.to_ascii_lowercase()).ok_or_else(|| {
        let help = "write a scheme, a host and any port, such as https://console.example:8443";
        Error::usage(format!("`{text}` is not a web origin"), help)
    })
}
