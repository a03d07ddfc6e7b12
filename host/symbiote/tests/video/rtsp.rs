//! A network camera, played by a small RTSP server on loopback.

use std::io::{self, BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::thread;
use std::time::Duration;

use symbiote_connect::{LiveSource, Malformed, Tidings};
use symbiote_model::{Clock, Result};
use symbiote_realtime::SystemClock;
use symbiote_video::{VideoSource, Vision};

use crate::{Ended, Folder, clip, table};

/// `ann:hunter2`, in Base64.
const LOGIN: &str = "YW5uOmh1bnRlcjI=";
const DESCRIPTION: &str = "v=0\r\ns=road\r\nt=0 0\r\nm=video 0 RTP/AVP 33\r\na=control:track\r\n";
const PACKET_BYTES: usize = 7 * 188;

/// Serves a clip of one car to each client, and then hangs up. Gives its address.
fn camera(folder: &Folder) -> String {
    folder.write("car.y4m", clip::road(1));
    folder.ffmpeg("-i car.y4m -c:v mpeg2video -q:v 2 -g 1 car.ts");
    let (clip, listener) = (folder.read("car.ts"), TcpListener::bind("127.0.0.1:0").unwrap());
    let address = listener.local_addr().unwrap().to_string();
    thread::spawn(move || listener.incoming().flatten().for_each(|it| drop(serve(&it, &clip))));
    address
}

fn serve(mut client: &TcpStream, clip: &[u8]) -> io::Result<()> {
    let mut lines = BufReader::new(client).lines().map_while(Result::ok);
    loop {
        let request: Vec<_> = lines.by_ref().take_while(|line| !line.is_empty()).collect();
        let Some(sequence) = request.iter().find(|line| line.starts_with("CSeq")) else {
            return Ok(());
        };
        if !request.iter().any(|line| line.ends_with(LOGIN)) {
            let challenge = "WWW-Authenticate: Basic realm=\"road\"";
            write!(client, "RTSP/1.0 401 Unauthorized\r\n{sequence}\r\n{challenge}\r\n\r\n")?;
            continue;
        }
        let rest = match request[0].split(' ').next() {
            Some("DESCRIBE") => {
                format!("Content-Length: {}\r\n\r\n{DESCRIPTION}", DESCRIPTION.len())
            }
            Some("SETUP") => "Transport: RTP/AVP/TCP;unicast;interleaved=0-1\r\n\r\n".into(),
            _ => "\r\n".into(),
        };
        write!(client, "RTSP/1.0 200 OK\r\n{sequence}\r\nSession: 1\r\n{rest}")?;
        if request[0].starts_with("PLAY") {
            return play(client, clip);
        }
    }
}

/// Sends MPEG-TS in RTP packets, on the connection's first channel.
fn play(mut client: &TcpStream, clip: &[u8]) -> io::Result<()> {
    for (payload, number) in clip.chunks(PACKET_BYTES).zip(0_u16..) {
        let length = (12 + payload.len() as u16).to_be_bytes();
        let packet = [b"$\0", &length[..], &[0x80, 33], &number.to_be_bytes(), &[0; 8], payload];
        client.write_all(&packet.concat())?;
    }
    Ok(())
}

#[test]
fn a_camera_is_timed_by_the_clock_and_is_followed_across_a_break() {
    let folder = Folder::new();
    let address = camera(&folder);
    let script = table("v", &format!("rtsp://ann:hunter2@{address}/road"), "")
        + "SELECT id, direction, time > '2025-01-01' AS is_now FROM v LIMIT 2";
    let Ended { status, stdout, stderr } = folder.symbiote("run --state state", &script);

    assert_eq!((status, &*stdout), (Some(0), "id,direction,is_now\n1,right,true\n2,right,true\n"));
    assert!(stderr.contains(&format!("warning: lost rtsp://{address}: ")), "{stderr}");
    assert!(!(stderr + &folder.symbiote("explain", &script).output()).contains("hunter2"));
}

#[test]
fn a_wrong_password_is_told_and_never_shown() {
    let folder = Folder::new();
    let ended = folder.select("id", &format!("rtsp://ann:hunter3@{}/road", camera(&folder)));
    ended.assert_failed("the camera refuses the user or the password");
    assert!(!ended.stderr.contains("hunter3"), "{ended:?}");
}

#[derive(Default)]
struct Warnings(String);

impl Tidings for Warnings {
    fn malformed(&mut self, _: usize, row: Malformed<'_>) -> Result<()> {
        panic!("{row:?}")
    }

    fn warn(&mut self, warning: &str) {
        self.0.push_str(warning);
    }
}

#[test]
fn a_paced_camera_watches_only_the_newest_frame_and_only_when_it_is_asked() {
    let folder = Folder::new();
    let url = format!("rtsp://ann:hunter2@{}/road", camera(&folder));
    let plan = symbiote_sql::plan(&(table("v", &url, ", 'paced' = 'true'") + "SELECT id FROM v"));
    let table = plan.unwrap().scanned().next().unwrap().clone();
    let source = table.location.video().unwrap().source.as_ref().unwrap();
    let start = SystemClock.now();
    let mut camera = VideoSource::open(&table, source, Vision::TWIN, None).unwrap();
    let (gauge, mut warnings) = (camera.gauge(), Warnings::default());

    // The server sends its 50 frames at once, again and again, and the reader is slow.
    for _ in 0..600 {
        let before = gauge.read().frames;
        camera.read(9, &mut warnings).unwrap();
        if gauge.read().frames > before {
            assert!([start, camera.arrival().unwrap().0, SystemClock.now()].is_sorted());
        }
        if gauge.read().frames >= 3 && gauge.read().dropped_frames >= 30 {
            break;
        }
        thread::sleep(Duration::from_millis(100));
    }
    let facts = gauge.read();
    let is_new = facts.span.as_millis() as u64 >= 100 * (facts.frames + facts.dropped_frames / 2);
    assert!(facts.frames >= 3 && facts.dropped_frames >= 30 && is_new, "{facts:?}");
    assert!(!warnings.0.contains("faster than"), "{}", warnings.0);
}
