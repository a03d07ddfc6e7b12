//! Reports and replies say all that is so, and are much alike. So each is compressed against the
//! last one on its connection, or they would outweigh the rows.

use std::io::{self, Read, Write};

use zstd::stream::{Decoder, Encoder};

const LEVEL: i32 = 3;

/// The last message that went each way. After any failure, both ends must start afresh.
#[derive(Default)]
pub struct Deltas {
    sent: Vec<u8>,
    received: Vec<u8>,
}

impl Deltas {
    pub fn pack(&mut self, message: Vec<u8>) -> io::Result<Vec<u8>> {
        let mut encoder = Encoder::with_ref_prefix(Vec::new(), LEVEL, &self.sent)?;
        // Told the size, it takes no more memory than that needs.
        encoder.set_pledged_src_size(Some(message.len() as u64))?;
        encoder.write_all(&message)?;
        let packed = encoder.finish()?;
        self.sent = message;
        Ok(packed)
    }

    pub fn unpack(&mut self, packed: &[u8], most_bytes: usize) -> io::Result<&[u8]> {
        let mut message = Vec::new();
        let decoder = Decoder::with_ref_prefix(packed, &self.received)?;
        if decoder.take(most_bytes as u64 + 1).read_to_end(&mut message)? > most_bytes {
            return Err(io::Error::other(format!("it is larger than {most_bytes} bytes")));
        }
        self.received = message;
        Ok(&self.received)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_message_like_the_last_takes_few_bytes_and_a_huge_one_is_refused() {
        let (mut near, mut far) = (Deltas::default(), Deltas::default());
        let plan: String = (0..2000_u32).map(|it| (it * 7919 % 10007).to_string()).collect();
        let [first, second] = [1, 2].map(|count| {
            let message = format!("{plan} {count} {}", &plan[100..]).into_bytes();
            let packed = near.pack(message.clone()).unwrap();
            assert_eq!(far.unpack(&packed, message.len()).unwrap(), message);
            packed.len()
        });
        assert!(first > 2000 && second < 60, "{first} and {second}");
        assert!(far.unpack(&near.pack(vec![0; 1001]).unwrap(), 1000).is_err());
    }
}
