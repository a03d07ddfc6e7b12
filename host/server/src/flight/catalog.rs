//! Tells a Flight client what there is: `ListFlights`, `GetFlightInfo` and `GetSchema`.

use arrow_flight::{FlightDescriptor, FlightEndpoint, FlightInfo, Ticket};
use symbiote_connect::arrow_schema;
use symbiote_service::{Result, Service};

use super::address::Address;
use crate::problem::Problem;
use crate::shared::Shared;

/// Every stream, and every query that has results.
pub async fn list(shared: &Shared) -> Result<Vec<FlightInfo>, Problem> {
    let list = |service: &Service| {
        let streams = service.streams().into_iter().map(|it| ["streams".to_owned(), it.name]);
        let queries = service.queries().into_iter().map(|it| ["queries".to_owned(), it.name]);
        // One that has just been dropped, or that only inserts, has nothing to read.
        let described = streams.chain(queries).filter_map(|path| {
            let descriptor = FlightDescriptor::new_path(path.into());
            info(service, Address::of_descriptor(&descriptor).ok()?, descriptor).ok()
        });
        Ok(described.collect())
    };
    shared.call(list).await
}

pub async fn describe(shared: &Shared, flight: FlightDescriptor) -> Result<FlightInfo, Problem> {
    let address = Address::of_descriptor(&flight)?;
    shared.call(move |service| info(service, address, flight)).await
}

fn info(service: &Service, address: Address, descriptor: FlightDescriptor) -> Result<FlightInfo> {
    let source = address.source(service);
    let schema = arrow_schema(source.subscribe(service, &address.span())?.schema());
    let ticket = serde_json::to_vec(&address.at(source)).expect("every key is a string");
    let info = FlightInfo::new().try_with_schema(&schema).expect("Arrow can write every type");
    Ok(info
        .with_descriptor(descriptor)
        .with_endpoint(FlightEndpoint::new().with_ticket(Ticket::new(ticket)))
        .with_ordered(true))
}
