//! What ffmpeg is told: the one input that it may read, how to sample it, and where to write.

use std::ffi::OsString;
use std::path::Path;

use symbiote_model::video::{Options, Source};
use symbiote_vision::Frame;

/// Containers that hold their own frames. A playlist could name other files, or hosts.
const FORMATS: &str = "mov,matroska,avi,mpegts,mpeg,flv,asf,ogg,mxf,dv,dhav,nut,ivf,gif,\
                       yuv4mpegpipe,h264,hevc,m4v,mpegvideo,mjpeg,jpeg_pipe";

/// MPEG-TS within RTSP counts as data.
const RTSP: &str =
    "-f rtsp -protocol_whitelist tcp,tls -rtsp_transport tcp -allowed_media_types video+data";

const GENERAL: &str = "-nostdin -hide_banner -nostats -loglevel error";

/// The sampled frames, each with its own time, and the video's creation time.
const FRAMES: &str = "-map 0:V:0 -map_metadata 0 -map_chapters -1 -vsync passthrough \
                      -enc_time_base 1:1000 -c:v rawvideo -f matroska -allow_raw_vfw 1 \
                      -cluster_size_limit 1 -flush_packets 1 pipe:1";

/// A line in the log for each packet of compressed video, with its size.
const PACKETS: &str = "-map 0:V:0 -c copy -f framecrc -flush_packets 1 pipe:2";

const FRAME_RATE: f64 = 15.0;

/// The most frames in a second, and the box in which each must fit.
#[derive(Clone, Copy)]
pub struct Sampling {
    rate: f64,
    size: (u16, u16),
}

impl Sampling {
    pub fn of(options: &Options) -> Self {
        let most = Frame::MAX_SIDE as u16;
        let (width, height) = options.frame_size.unwrap_or((most, most));
        let size = (width.min(most), height.min(most));
        Self { rate: options.frame_rate.unwrap_or(FRAME_RATE), size }
    }

    /// Takes the first frame of each tick, and repeats none. It then scales as [`Frame::fit`] does,
    /// but here the picture has been turned upright, and its pixels may not be square.
    fn filters(self) -> String {
        let Self { rate, size: (width, height) } = self;
        // The quarter keeps a frame in its tick, though its time was rounded.
        let tick = |time| format!("floor({time}*{rate}+0.25)");
        let (least, area) = (Frame::MIN_SIDE, Frame::MAX_PIXELS);
        let by_sides = format!("min({width}/(iw*sar),{height}/ih)");
        let scale = format!("min(min({by_sides},sqrt({area}/(iw*sar*ih))),1)");
        let side = |length| format!("max({least},trunc({length}*{scale}+0.000001))");
        format!(
            "select='not(eq({},{}))',\
             scale=w='{}':h='{}':flags=area+accurate_rnd+bitexact:out_range=full,format=yuv444p",
            tick("t"),
            tick("prev_selected_t"),
            side("iw*sar"),
            side("ih"),
        )
    }
}

pub fn of(source: &Source, sampling: Sampling) -> Vec<OsString> {
    let (limits, input) = match source {
        Source::File(path) => {
            (format!("-protocol_whitelist file -format_whitelist {FORMATS}"), file_url(path))
        }
        Source::Device(path) => ("-f v4l2".into(), path.into()),
        Source::Rtsp(rtsp) => (RTSP.into(), rtsp.url.expose().into()),
    };
    let words = |text: &str| text.split(' ').map(OsString::from).collect::<Vec<_>>();
    let between = vec!["-i".into(), input, "-vf".into(), sampling.filters().into()];
    [words(GENERAL), words(&limits), between, words(FRAMES), words(PACKETS)].concat()
}

/// Whatever a name holds, after `file:` it is neither an option nor another protocol.
fn file_url(path: &Path) -> OsString {
    let mut url = OsString::from("file:");
    url.push(path);
    url
}
