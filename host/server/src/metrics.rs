//! The service's figures, for Prometheus.
//!
//! Each scrape reads them afresh, so a series lasts just as long as its query or stream.

mod nodes;
mod queries;

use std::fmt;

use prometheus_client::collector::Collector;
use prometheus_client::encoding::{
    DescriptorEncoder, EncodeCounterValue, EncodeGaugeValue, NoLabelSet, text,
};
use prometheus_client::metrics::MetricType;
use prometheus_client::registry::Registry;
use symbiote_service::{DeviceStatus, NodeStatus, QueryStatus, Service, StreamStatus};

use crate::problem::Problem;
use crate::shared::Shared;

pub const CONTENT_TYPE: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

#[derive(Debug)]
struct Snapshot {
    queries: Vec<QueryStatus>,
    streams: Vec<StreamStatus>,
    devices: Vec<DeviceStatus>,
    nodes: Vec<NodeStatus>,
    /// Open connections, pushes and subscribers.
    clients: [usize; 3],
}

pub async fn scrape(shared: &Shared) -> Result<String, Problem> {
    let clients = [shared.connections.len(), shared.pushes.taken(), shared.subscribers.taken()];
    let scrape = move |service: &Service| {
        let (queries, streams, devices) = (service.queries(), service.streams(), service.devices());
        let nodes = service.nodes();
        let (mut registry, mut page) = (Registry::with_prefix("symbiote"), String::new());
        registry.register_collector(Box::new(Snapshot {
            queries,
            streams,
            devices,
            nodes,
            clients,
        }));
        Ok(text::encode(&mut page, &registry).map(|()| page))
    };
    shared.call(scrape).await?.map_err(Problem::internal)
}

impl Collector for Snapshot {
    fn encode(&self, encoder: DescriptorEncoder) -> fmt::Result {
        let page = &mut Page(encoder);
        queries::write(page, &self.queries)?;
        nodes::nodes(page, &self.nodes)?;
        nodes::links(page, &self.queries)?;

        let streams: Vec<_> =
            self.streams.iter().map(|it| (vec![("stream", &*it.name)], it)).collect();
        page.counter("stream_rows", "Rows accepted", &streams, |it| it.log.next_offset)?;
        page.counter("stream_malformed_rows", "Pushed rows skipped", &streams, |it| it.malformed)?;
        page.counter("stream_pushes", "Pushes accepted", &streams, |it| it.pushes)?;
        let waited = "Time that pushes waited for room";
        page.counter("stream_push_wait_seconds", waited, &streams, |it| it.waited_seconds)?;
        page.gauge("stream_bytes", "Disk taken", &streams, |it| Some(it.log.bytes))?;

        let devices: Vec<_> =
            self.devices.iter().map(|it| (vec![("device", &*it.name)], it)).collect();
        page.gauge("device_queries", "Queries that run on it", &devices, |it| Some(it.queries))?;

        let server = [(Vec::new(), self.clients)];
        page.gauge("connections", "Open connections", &server, |[open, _, _]| Some(*open))?;
        page.gauge("pushes_open", "Pushes under way", &server, |[_, open, _]| Some(*open))?;
        page.gauge("subscribers", "Open subscriptions", &server, |[_, _, open]| Some(*open))
    }
}

/// Something that has figures, and the labels that tell it from the others of its kind.
type Labelled<'a, T> = (Vec<(&'static str, &'a str)>, T);

struct Page<'a>(DescriptorEncoder<'a>);

impl Page<'_> {
    fn counter<T, V: EncodeCounterValue>(
        &mut self,
        name: &str,
        help: &str,
        all: &[Labelled<'_, T>],
        count: impl Fn(&T) -> V,
    ) -> fmt::Result {
        let mut family = self.0.encode_descriptor(name, help, None, MetricType::Counter)?;
        all.iter().try_for_each(|(labels, it)| {
            family.encode_family(labels)?.encode_counter::<NoLabelSet, _, u64>(&count(it), None)
        })
    }

    /// Whatever has no value yet has no series.
    fn gauge<T, V: EncodeGaugeValue>(
        &mut self,
        name: &str,
        help: &str,
        all: &[Labelled<'_, T>],
        value: impl Fn(&T) -> Option<V>,
    ) -> fmt::Result {
        let mut family = self.0.encode_descriptor(name, help, None, MetricType::Gauge)?;
        all.iter().try_for_each(|(labels, it)| match value(it) {
            Some(value) if labels.is_empty() => family.encode_gauge(&value),
            Some(value) => family.encode_family(labels)?.encode_gauge(&value),
            None => Ok(()),
        })
    }
}
