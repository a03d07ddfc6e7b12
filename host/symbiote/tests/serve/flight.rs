//! Flight messages that pyarrow would never send. The rest of Flight is tested in `tests/flight`.

use std::fs;

use crate::NOTES;
use crate::served::Served;

/// The field of a `FlightData` that holds a descriptor with the path `notes`.
const DESCRIPTOR: &[u8] = b"\x0a\x09\x08\x01\x1a\x05notes";

#[test]
fn a_damaged_message_is_an_invalid_argument() {
    let server = Served::new("");
    server.post("/v1/queries", NOTES).json();
    let framed = |message: &[u8]| [&[0, 0, 0, 0, message.len() as u8], message].concat();
    for (body, part) in [
        (framed(&[DESCRIPTOR, b"\x12\x08no Arrow"].concat()), "Arrow"),
        (framed(b"\xff\xff\xff"), "cannot be read"),
        (framed(DESCRIPTOR)[..9].to_vec(), "cannot be read"),
        (framed(b""), "names no stream"),
    ] {
        fs::write(server.folder.path("body"), body).unwrap();
        let put = "curl -sS -D - --http2-prior-knowledge -H 'content-type: application/grpc' \
            --data-binary @body $SYMBIOTE_SERVER/arrow.flight.protocol.FlightService/DoPut";
        let reply = server.run(put).output().replace("%20", " ");
        assert!(reply.contains("grpc-status: 3\r\n") && reply.contains(part), "{reply}");
    }
    assert_eq!(server.get("/v1/streams/notes").json()["next_offset"], 0);
}
