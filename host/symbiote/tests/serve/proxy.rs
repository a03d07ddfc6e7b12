//! A network of the test's own between two sites, which can be cut, and can lose datagrams.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream, UdpSocket};
use std::sync::{Arc, Mutex};
use std::thread;

use crate::DEADLINE;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Weather {
    #[default]
    Clear,
    /// Connections are closed, and new ones too.
    Cut,
    /// Connections stay open, and never carry anything again.
    BlackHole,
    /// Every third datagram is lost.
    Lossy,
}

#[derive(Default)]
struct State {
    target: String,
    weather: Weather,
    sockets: Vec<TcpStream>,
    /// The connections before this one are swallowed.
    first_alive: usize,
    lost_rows: u64,
}

#[derive(Clone)]
pub struct Proxy {
    pub address: String,
    state: Arc<Mutex<State>>,
}

impl Proxy {
    /// It leads nowhere yet.
    pub fn new() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let proxy =
            Self { address: listener.local_addr().unwrap().to_string(), state: Arc::default() };
        let own = proxy.clone();
        thread::spawn(move || listener.incoming().flatten().for_each(|it| own.take(it)));
        proxy
    }

    pub fn lead_to(&self, target: &str) {
        self.state.lock().unwrap().target = target.into();
    }

    pub fn set(&self, weather: Weather) {
        let state = &mut *self.state.lock().unwrap();
        state.weather = weather;
        match weather {
            Weather::Cut => state.sockets.iter().for_each(|it| drop(it.shutdown(Shutdown::Both))),
            Weather::BlackHole => state.first_alive = state.sockets.len(),
            Weather::Clear | Weather::Lossy => {}
        }
    }

    pub fn lost_rows(&self) -> u64 {
        self.state.lock().unwrap().lost_rows
    }

    fn take(&self, near: TcpStream) {
        let state = &mut *self.state.lock().unwrap();
        if state.weather == Weather::BlackHole {
            state.sockets.push(near);
        } else if state.weather != Weather::Cut
            && let Ok(far) = TcpStream::connect(&state.target)
        {
            for (from, to) in [(&near, &far), (&far, &near)] {
                let [from, to] = [from, to].map(|it| it.try_clone().unwrap());
                let (own, number) = (self.clone(), state.sockets.len());
                to.set_nodelay(true).unwrap();
                thread::spawn(move || own.carry(number, from, to));
            }
            state.sockets.extend([near, far]);
        }
    }

    fn carry(&self, number: usize, mut from: TcpStream, mut to: TcpStream) {
        let mut buffer = vec![0; 64 << 10];
        loop {
            let length = from.read(&mut buffer).unwrap_or(0);
            let state = self.state.lock().unwrap();
            let (is_alive, weather) = (number >= state.first_alive, state.weather);
            drop(state);
            if weather == Weather::Lossy {
                self.divert_datagrams(&mut buffer[..length]);
            }
            if !is_alive {
                return;
            }
            if length == 0 || to.write_all(&buffer[..length]).is_err() {
                return drop(to.shutdown(Shutdown::Both));
            }
        }
    }

    /// Puts a relay's port into a receiver's ticket. Free ports all have five digits.
    fn divert_datagrams(&self, bytes: &mut [u8]) {
        const FIELD: &[u8] = br#""udp":{"port":"#;
        let Some(at) = bytes.windows(FIELD.len()).position(|it| it == FIELD) else { return };
        let digits = &mut bytes[at + FIELD.len()..][..5];
        let port: u16 = str::from_utf8(digits).unwrap().parse().unwrap();
        let (relay, own) = (UdpSocket::bind("127.0.0.1:0").unwrap(), self.clone());
        digits.copy_from_slice(relay.local_addr().unwrap().port().to_string().as_bytes());
        relay.set_read_timeout(Some(DEADLINE)).unwrap();
        thread::spawn(move || {
            let mut datagram = [0; 2000];
            for count in 1.. {
                let Ok(length) = relay.recv(&mut datagram) else { return };
                if count % 3 == 0 {
                    let rows = u64::from_le_bytes(datagram[28..36].try_into().unwrap());
                    own.state.lock().unwrap().lost_rows += rows;
                } else {
                    relay.send_to(&datagram[..length], ("127.0.0.1", port)).unwrap();
                }
            }
        });
    }
}
