//! Opens the sockets between processes, over TCP or on this machine.

use std::fs;
use std::io::{self, ErrorKind};
use std::os::unix::fs::FileTypeExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use socket2::{SockAddr, Socket, TcpKeepalive, Type};

/// A host that takes nothing for so long is lost. A busy process is not: timely's threads take all.
const SILENCE: Duration = Duration::from_secs(10);

/// Dropping it removes its file, if it has one.
pub struct Listener {
    socket: Socket,
    file: Option<PathBuf>,
}

impl Listener {
    /// Listens at the first address that will do. An `accept` then waits for `patience`.
    pub fn open(addresses: &[SockAddr], callers: usize, patience: Duration) -> io::Result<Self> {
        at_any(addresses, |address| {
            if let Some(file) = address.as_pathname().filter(|file| is_abandoned(file, address)) {
                fs::remove_file(file)?;
            }
            let socket = Socket::new(address.domain(), Type::STREAM, None)?;
            socket.set_reuse_address(true).and_then(|()| socket.bind(address))?;
            let listener = Self { socket, file: address.as_pathname().map(Into::into) };
            listener.socket.listen(callers as i32)?;
            listener.socket.set_read_timeout(Some(patience)).map(|()| listener)
        })
    }

    pub fn accept(&self) -> Option<Socket> {
        self.socket.accept().ok().map(|(socket, _)| socket)
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        // One that stays is removed by the next run.
        let _ = self.file.as_ref().map(fs::remove_file);
    }
}

/// Whether a file is the socket of a process that was killed.
fn is_abandoned(file: &Path, address: &SockAddr) -> bool {
    let is_refused = |why: io::Error| why.kind() == ErrorKind::ConnectionRefused;
    file.symlink_metadata().is_ok_and(|it| it.file_type().is_socket())
        && connect(std::slice::from_ref(address), SILENCE).is_err_and(is_refused)
}

pub fn connect(addresses: &[SockAddr], patience: Duration) -> io::Result<Socket> {
    at_any(addresses, |it| call(Socket::new(it.domain(), Type::STREAM, None)?, it, patience))
}

/// A caller of a port on its own host may be lent that very port while nobody listens there, and
/// TCP then connects it to itself. It gives the port back at once, for the process that is late.
fn call(socket: Socket, address: &SockAddr, patience: Duration) -> io::Result<Socket> {
    socket.connect_timeout(address, patience)?;
    if socket.local_addr()? != *address {
        return Ok(socket);
    }
    socket.set_linger(Some(Duration::ZERO)).and(Err(ErrorKind::ConnectionRefused.into()))
}

fn at_any<T>(addresses: &[SockAddr], open: impl Fn(&SockAddr) -> io::Result<T>) -> io::Result<T> {
    let none = Err(ErrorKind::AddrNotAvailable.into());
    addresses.iter().fold(none, |last, address| last.or_else(|_| open(address)))
}

/// Readies a connection for the query: it waits for ever, but not for a host that has gone.
pub fn tune(socket: &Socket) -> io::Result<()> {
    socket.set_read_timeout(None)?;
    if socket.local_addr()?.is_unix() {
        return Ok(());
    }
    #[cfg(target_os = "linux")]
    socket.set_tcp_user_timeout(Some(SILENCE))?;
    let probes = TcpKeepalive::new().with_time(SILENCE / 5).with_interval(SILENCE / 10);
    socket.set_tcp_keepalive(&probes).and_then(|()| socket.set_tcp_nodelay(true))
}

#[cfg(test)]
mod tests {
    use std::net::{Ipv4Addr, SocketAddr};

    use super::*;

    #[test]
    fn a_caller_that_reaches_itself_is_refused_and_frees_the_port() {
        let any_port = SockAddr::from(SocketAddr::from((Ipv4Addr::LOCALHOST, 0)));
        let socket = Socket::new(any_port.domain(), Type::STREAM, None).unwrap();
        let own = socket.bind(&any_port).and_then(|()| socket.local_addr()).unwrap();
        let refusal = call(socket, &own, SILENCE).unwrap_err();
        assert_eq!(refusal.kind(), ErrorKind::ConnectionRefused);
        Listener::open(&[own], 1, SILENCE).unwrap();
    }
}
