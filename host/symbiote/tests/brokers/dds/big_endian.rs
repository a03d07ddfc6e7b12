//! Samples that Cyclone DDS will not write here: in the other byte order, and cut short.

use std::convert::Infallible;

use symbiote_brokers::rustdds::bytes::Bytes;
use symbiote_brokers::rustdds::no_key::SerializerAdapter;
use symbiote_brokers::rustdds::policy::{Durability, History, Reliability};
use symbiote_brokers::rustdds::{self, QosPolicyBuilder, RepresentationIdentifier, TopicKind};

use super::{DURABLE, on_island};
use crate::Folder;

struct BigEndian;

impl SerializerAdapter<Vec<u8>> for BigEndian {
    type Error = Infallible;

    fn output_encoding() -> RepresentationIdentifier {
        RepresentationIdentifier::CDR_BE
    }

    fn to_bytes(sample: &Vec<u8>) -> Result<Bytes, Infallible> {
        Ok(sample.clone().into())
    }
}

#[test]
fn a_whole_sample_is_read_and_no_part_of_it_is() {
    on_island("big_endian::a_whole_sample_is_read_and_no_part_of_it_is", |_| {
        let participant = rustdds::DomainParticipant::new(0).unwrap();
        let qos = QosPolicyBuilder::new()
            .reliability(Reliability::Reliable { max_blocking_time: rustdds::Duration::INFINITE })
            .durability(Durability::TransientLocal)
            .history(History::KeepAll)
            .build();
        let topic = participant.create_topic("T".into(), "T".into(), &qos, TopicKind::NoKey);
        let publisher = participant.create_publisher(&qos).unwrap();
        let writer = publisher.create_datawriter_no_key::<_, BigEndian>(&topic.unwrap(), None);
        let writer = writer.unwrap();
        let whole = [&b"\xff\xfe......"[..], &2.5_f64.to_be_bytes(), b"\0\0\0\x04abc\0"].concat();
        let endless = [&whole[..16], b"\xff\xff\xff\xffabc\0"].concat();
        let parts = (4..whole.len()).step_by(4).map(|length| whole[..length].to_vec());
        parts.chain([endless, whole.clone()]).for_each(|it| writer.write(it, None).unwrap());

        let folder = Folder::new(&format!(
            "CREATE TABLE t (n SMALLINT, x DOUBLE, s VARCHAR)
             WITH ('connector' = 'dds', 'topic' = 'T'{DURABLE}); SELECT * FROM t LIMIT 1"
        ));
        folder.run("").ends_with(0);
        assert_eq!(folder.read("stdout"), "n,x,s\n-2,2.5,abc\n");
        let statistics: serde_json::Value = folder.read("stats.json").parse().unwrap();
        assert_eq!(statistics["sources"]["t"]["malformed"], 6);
    });
}
