//! Arrow Flight: batches into a stream, and out of a query.

mod acknowledgements;
mod address;
mod catalog;
mod get;
mod put;

use std::sync::Arc;

use arrow_flight::flight_service_server::{FlightService, FlightServiceServer};
use arrow_flight::{
    Action, ActionType, Criteria, Empty, FlightData, FlightDescriptor, FlightInfo,
    HandshakeRequest, HandshakeResponse, PollInfo, PutResult, SchemaResult, Ticket,
};
use axum::body::Body;
use axum::extract::{self, State};
use axum::http::header;
use axum::middleware::Next;
use futures::stream::{self, BoxStream};
use futures::{Stream, StreamExt, TryStreamExt};
use tonic::codegen::Service;
use tonic::{Request, Response, Status, Streaming};

use crate::connection::Caller;
use crate::link;
use crate::problem::{Kind, Problem};
use crate::shared::Shared;
use address::Address;

/// Room in a message for a batch's header and descriptor, beside its rows.
const ENVELOPE_BYTES: usize = 64 << 10;

type Reply<T> = Result<Response<T>, Status>;
type Replies<T> = BoxStream<'static, Result<T, Status>>;

#[derive(Clone)]
pub struct Flight(Arc<Shared>);

impl Flight {
    pub fn new(shared: Arc<Shared>) -> Self {
        Self(shared)
    }
}

pub fn is_grpc(request: &extract::Request) -> bool {
    let content_type = request.headers().get(header::CONTENT_TYPE);
    content_type.is_some_and(|it| it.as_bytes().starts_with(b"application/grpc"))
}

/// Takes the requests that are gRPC, and passes on the rest.
pub async fn divert(
    State(flight): State<Flight>,
    request: extract::Request,
    next: Next,
) -> axum::response::Response {
    if !is_grpc(&request) {
        return next.run(request).await;
    }
    // Only pushes are counted against a limit, so only they may be large.
    let is_push = request.uri().path().ends_with("/DoPut");
    let rows = if is_push { flight.0.service_limits.push_bytes } else { 0 };
    let mut server = FlightServiceServer::new(flight)
        .max_decoding_message_size(rows.saturating_add(ENVELOPE_BYTES));
    let Ok(response) = server.call(request).await;
    response.map(Body::new)
}

#[tonic::async_trait]
impl FlightService for Flight {
    type HandshakeStream = Replies<HandshakeResponse>;
    type ListFlightsStream = Replies<FlightInfo>;
    type DoGetStream = Replies<FlightData>;
    type DoPutStream = Replies<PutResult>;
    type DoExchangeStream = Replies<FlightData>;
    type DoActionStream = Replies<arrow_flight::Result>;
    type ListActionsStream = Replies<ActionType>;

    async fn do_put(&self, request: Request<Streaming<FlightData>>) -> Reply<Self::DoPutStream> {
        replies(put::start(&self.0, request.into_inner()).await?)
    }

    async fn do_get(&self, request: Request<Ticket>) -> Reply<Self::DoGetStream> {
        if let Some(asked) = link::Request::of_ticket(&request.get_ref().ticket) {
            let caller = Caller::of(request.extensions()).address.ip();
            return replies(link::send(&self.0, asked, caller, None).await?);
        }
        replies(get::start(&self.0, Address::of_ticket(&request.get_ref().ticket)?).await?)
    }

    async fn list_flights(&self, _: Request<Criteria>) -> Reply<Self::ListFlightsStream> {
        replies(stream::iter(catalog::list(&self.0).await?).map(Ok))
    }

    async fn get_flight_info(&self, request: Request<FlightDescriptor>) -> Reply<FlightInfo> {
        Ok(Response::new(catalog::describe(&self.0, request.into_inner()).await?))
    }

    async fn get_schema(&self, request: Request<FlightDescriptor>) -> Reply<SchemaResult> {
        let schema = catalog::describe(&self.0, request.into_inner()).await?.schema;
        Ok(Response::new(SchemaResult { schema }))
    }

    async fn list_actions(&self, _: Request<Empty>) -> Reply<Self::ListActionsStream> {
        replies(stream::empty())
    }

    async fn handshake(
        &self,
        _: Request<Streaming<HandshakeRequest>>,
    ) -> Reply<Self::HandshakeStream> {
        unsupported("Handshake", "send the header `authorization: Bearer TOKEN` with each call")
    }

    async fn poll_flight_info(&self, _: Request<FlightDescriptor>) -> Reply<PollInfo> {
        unsupported("PollFlightInfo", "use GetFlightInfo")
    }

    async fn do_exchange(
        &self,
        request: Request<Streaming<FlightData>>,
    ) -> Reply<Self::DoExchangeStream> {
        let ticket = request.metadata().get_bin(link::TICKET_HEADER);
        if let Some(asked) = ticket.and_then(|it| link::Request::of_ticket(&it.to_bytes().ok()?)) {
            let caller = Caller::of(request.extensions()).address.ip();
            return replies(link::send(&self.0, asked, caller, Some(request.into_inner())).await?);
        }
        unsupported("DoExchange", "push with DoPut, and subscribe with DoGet")
    }

    async fn do_action(&self, _: Request<Action>) -> Reply<Self::DoActionStream> {
        unsupported("DoAction", "manage queries over HTTP, on the same port")
    }
}

fn replies<T>(items: impl Stream<Item = Result<T, Problem>> + Send + 'static) -> Reply<Replies<T>> {
    Ok(Response::new(items.map_err(Status::from).boxed()))
}

fn unsupported<T>(call: &str, help: &str) -> Reply<T> {
    Err(Kind::BadMethod.because(format!("this server has no {call}"), help).into())
}
