//! A sample as bytes, and the adapters that make RustDDS leave it so.
//!
//! Every sample has the one key `()`. The fields of the real key are among its bytes, where a peer
//! finds them, and RustDDS would keep each key that it met for ever.

use std::convert::Infallible;

use rustdds::bytes::Bytes;
use rustdds::{Keyed, RepresentationIdentifier as Encoding, no_key, with_key};

use super::cdr::Form;

/// Each that can be read, with its form and whether it has the greatest byte first.
const LAYOUTS: [(Encoding, (Form, bool)); 6] = [
    (Encoding::CDR_LE, (Form::Plain, false)),
    (Encoding::CDR_BE, (Form::Plain, true)),
    (Encoding::XCDR2_LE, (Form::Packed, false)),
    (Encoding::XCDR2_BE, (Form::Packed, true)),
    (Encoding::D_CDR2_LE, (Form::Delimited, false)),
    (Encoding::D_CDR2_BE, (Form::Delimited, true)),
];

#[derive(Debug, Default)]
pub struct Payload {
    pub bytes: Bytes,
    /// As in [`LAYOUTS`]. A sample that has none cannot be read, and one that is written needs none.
    pub layout: Option<(Form, bool)>,
}

impl Keyed for Payload {
    type K = ();

    fn key(&self) {}
}

/// The adapter of a writer, of an appendable struct or a final one.
pub struct Outgoing<const IS_APPENDABLE: bool>;

impl<const IS_APPENDABLE: bool> no_key::SerializerAdapter<Payload> for Outgoing<IS_APPENDABLE> {
    type Error = Infallible;

    fn output_encoding() -> Encoding {
        if IS_APPENDABLE { Encoding::D_CDR2_LE } else { Encoding::CDR_LE }
    }

    fn to_bytes(payload: &Payload) -> Result<Bytes, Infallible> {
        Ok(payload.bytes.clone())
    }
}

impl<const IS_APPENDABLE: bool> with_key::SerializerAdapter<Payload> for Outgoing<IS_APPENDABLE> {
    fn key_to_bytes((): &()) -> Result<Bytes, Infallible> {
        Ok(Bytes::new())
    }
}

/// The adapter of a reader, and its decoder.
#[derive(Clone)]
pub struct Incoming;

impl no_key::DeserializerAdapter<Payload> for Incoming {
    type Error = Infallible;
    type Decoded = Payload;

    /// Those of mutable structs are among them, so that such a sample is reported with its bytes.
    fn supported_encodings() -> &'static [Encoding] {
        &[
            Encoding::CDR_LE,
            Encoding::CDR_BE,
            Encoding::XCDR2_LE,
            Encoding::XCDR2_BE,
            Encoding::D_CDR2_LE,
            Encoding::D_CDR2_BE,
            Encoding::PL_CDR_LE,
            Encoding::PL_CDR_BE,
            Encoding::PL_XCDR2_LE,
            Encoding::PL_XCDR2_BE,
        ]
    }

    fn transform_decoded(payload: Payload) -> Payload {
        payload
    }
}

impl with_key::DeserializerAdapter<Payload> for Incoming {
    type DecodedKey = ();

    fn transform_decoded_key((): ()) {}
}

impl no_key::DefaultDecoder<Payload> for Incoming {
    type Decoder = Self;
    const DECODER: Self = Self;
}

impl with_key::DefaultDecoder<Payload> for Incoming {
    type Decoder = Self;
    const DECODER: Self = Self;
}

impl<'a> no_key::Decode<'a, Payload> for Incoming {
    type Error = Infallible;

    fn decode_bytes(self, bytes: &'a [u8], encoding: Encoding) -> Result<Payload, Infallible> {
        let layout = LAYOUTS.iter().find(|(known, _)| *known == encoding).map(|(_, it)| *it);
        Ok(Payload { bytes: Bytes::copy_from_slice(bytes), layout })
    }
}

impl<'a> with_key::Decode<'a, Payload, ()> for Incoming {
    fn decode_key_bytes(self, _: &'a [u8], _: Encoding) -> Result<(), Infallible> {
        Ok(())
    }
}
