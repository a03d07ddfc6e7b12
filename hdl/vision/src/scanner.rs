//! Scanner: checks a frame's header, and makes a probe of each pixel of its two passes.
//!
//! One probe a cycle. The second pass waits until the exposure is metered, and has margins, which
//! take no input. The next frame waits until this one is answered. After a refusal it takes and
//! discards all input until reset.

use symbiote_vision_abi::{
    MAX_PIXELS, MAX_SIDE, METER_STRIDE, MIN_SIDE, PIXELS_A_WORD, VISION_MAGIC,
};

use crate::prelude::*;

/// The margin to the right. The labeller needs this long to note a row's last region.
pub const SPARE_COLUMNS: usize = 4;
/// The margin below: a row for the majority to see past the edge, and one to end every region.
const SPARE_ROWS: usize = 2;

#[derive(Clone, Copy, Debug, PartialEq, LogicState)]
enum Phase {
    Picture,
    Tuning,
    Checking,
    Metering,
    AwaitingExposure,
    Scanning,
    AwaitingAnswer,
    Discarding,
}

#[derive(Default, LogicBlock)]
pub struct Scanner {
    pub clock: Signal<In, Clock>,
    pub reset: Signal<In, bool>,
    pub inlet: Inlet<Word>,
    pub probe: Signal<Out, Probe>,
    pub probes: Signal<Out, bool>,
    /// These two hold until the frame is answered.
    pub restart: Signal<Out, bool>,
    pub tuning: Signal<Out, Tuning>,
    pub has_frame: Signal<Out, bool>,
    pub refuses: Signal<Out, bool>,
    pub is_metered: Signal<In, bool>,
    pub is_answered: Signal<In, bool>,
    as_picture: Split<Word, Picture>,
    as_tuning: Split<Word, Tuning>,
    lanes: Select<Bits<32>, 2>,
    as_pixel: Split<Bits<32>, Pixel>,
    pixels: Product<8, 0>,
    magic: Constant<Bits<16>>,
    min_side: Constant<Coordinate>,
    max_side: Constant<Coordinate>,
    max_pixels: Constant<Bits<16>>,
    stride: Constant<Address>,
    last_spare_column: Constant<Coordinate>,
    last_spare_row: Constant<Coordinate>,
    phase: DFF<Phase>,
    picture: DFF<Picture>,
    held_tuning: DFF<Tuning>,
    is_sound: DFF<bool>,
    last_x: DFF<Coordinate>,
    last_y: DFF<Coordinate>,
    /// The first address that has no metered pixel after it.
    last_metered: DFF<Address>,
    lane: DFF<Bits<2>>,
    address: DFF<Address>,
    x: DFF<Coordinate>,
    y: DFF<Coordinate>,
    in_columns: DFF<bool>,
    in_rows: DFF<bool>,
    made: DFF<Probe>,
    has_made: DFF<bool>,
    refused: DFF<bool>,
    wants_pixel: Signal<Local, bool>,
    next_x: Signal<Local, Coordinate>,
    next_y: Signal<Local, Coordinate>,
}

impl Scanner {
    pub fn new() -> Self {
        Self {
            lanes: Select::new(PIXELS_A_WORD),
            magic: constant(VISION_MAGIC.into()),
            min_side: constant(MIN_SIDE),
            max_side: constant(MAX_SIDE),
            max_pixels: constant(MAX_PIXELS),
            stride: constant(METER_STRIDE),
            last_spare_column: constant(SPARE_COLUMNS - 1),
            last_spare_row: constant(SPARE_ROWS - 1),
            ..Self::default()
        }
    }
}

impl Logic for Scanner {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, pixels);
        dff_setup!(self, clock, phase, picture, held_tuning, is_sound, last_x, last_y);
        dff_setup!(self, clock, last_metered, lane, address, x, y, in_columns, in_rows);
        dff_setup!(self, clock, made, has_made, refused);
        self.probe.next = self.made.q.val();
        self.probes.next = self.has_made.q.val();
        self.restart.next = self.picture.q.val().restart;
        self.tuning.next = self.held_tuning.q.val();
        self.has_frame.next = self.phase.q.val() != Phase::Picture;
        self.refuses.next = self.refused.q.val();

        self.as_picture.whole.next = self.inlet.data.val();
        self.as_tuning.whole.next = self.inlet.data.val();
        self.pixels.a.next = self.picture.q.val().width;
        self.pixels.b.next = self.picture.q.val().height;
        self.is_sound.d.next = (self.picture.q.val().magic == self.magic.val())
            && (self.picture.q.val().width >= self.min_side.val())
            && (self.picture.q.val().width <= self.max_side.val())
            && (self.picture.q.val().height >= self.min_side.val())
            && (self.picture.q.val().height <= self.max_side.val());
        self.last_x.d.next = self.picture.q.val().width + self.last_spare_column.val();
        self.last_y.d.next = self.picture.q.val().height + self.last_spare_row.val();
        self.last_metered.d.next = self.pixels.product.val().get_bits::<15>(0) - self.stride.val();

        for i in 0..self.lanes.options.len() {
            self.lanes.options[i].next = self.inlet.data.val().get_bits::<32>(32 * i);
        }
        self.lanes.index.next = self.lane.q.val();
        self.as_pixel.whole.next = self.lanes.chosen.val();
        self.wants_pixel.next = (self.phase.q.val() == Phase::Metering)
            || ((self.phase.q.val() == Phase::Scanning)
                && self.in_columns.q.val()
                && self.in_rows.q.val());
        if self.wants_pixel.val() && self.inlet.valid.val() {
            self.lane.d.next = self.lane.q.val() + 1;
        }
        self.inlet.ready.next = self.wants_pixel.val() && (self.lane.q.val() == 3);
        self.made.d.next.pixel = self.as_pixel.parts[0].val();
        self.made.d.next.address = self.address.q.val();
        self.made.d.next.x = self.x.q.val();
        self.made.d.next.y = self.y.q.val();
        self.made.d.next.meters = self.phase.q.val() == Phase::Metering;
        self.made.d.next.has_pixel = self.wants_pixel.val();
        self.made.d.next.is_last = false;
        self.has_made.d.next = false;
        self.refused.d.next = false;
        self.next_x.next = self.x.q.val() + 1;
        self.next_y.next = self.y.q.val() + 1;

        match self.phase.q.val() {
            Phase::Picture => {
                self.inlet.ready.next = true;
                self.picture.d.next = self.as_picture.parts[0].val();
                if self.inlet.valid.val() {
                    self.phase.d.next = Phase::Tuning;
                }
            }
            Phase::Tuning => {
                self.inlet.ready.next = true;
                self.held_tuning.d.next = self.as_tuning.parts[0].val();
                if self.inlet.valid.val() {
                    self.phase.d.next = Phase::Checking;
                }
            }
            Phase::Checking => {
                self.address.d.next = 0.into();
                self.phase.d.next = Phase::Metering;
                if !self.is_sound.q.val() || (self.pixels.product.val() > self.max_pixels.val()) {
                    self.refused.d.next = true;
                    self.phase.d.next = Phase::Discarding;
                }
            }
            Phase::Metering => {
                if self.inlet.valid.val() {
                    self.has_made.d.next = true;
                    self.address.d.next = self.address.q.val() + self.stride.val();
                    if self.address.q.val() >= self.last_metered.q.val() {
                        self.made.d.next.is_last = true;
                        self.phase.d.next = Phase::AwaitingExposure;
                    }
                }
            }
            Phase::AwaitingExposure => {
                // A pass may end within a word, whose rest is padding.
                self.inlet.ready.next = self.lane.q.val().any();
                self.lane.d.next = 0.into();
                self.address.d.next = 0.into();
                self.x.d.next = 0.into();
                self.y.d.next = 0.into();
                self.in_columns.d.next = true;
                self.in_rows.d.next = true;
                if self.is_metered.val() {
                    self.phase.d.next = Phase::Scanning;
                }
            }
            Phase::Scanning => {
                if self.inlet.valid.val() || !self.wants_pixel.val() {
                    self.has_made.d.next = true;
                    self.x.d.next = self.next_x.val();
                    if self.wants_pixel.val() {
                        self.address.d.next = self.address.q.val() + 1;
                    }
                    if self.next_x.val() == self.picture.q.val().width {
                        self.in_columns.d.next = false;
                    }
                    if self.x.q.val() == self.last_x.q.val() {
                        self.x.d.next = 0.into();
                        self.y.d.next = self.next_y.val();
                        self.in_columns.d.next = true;
                        if self.next_y.val() == self.picture.q.val().height {
                            self.in_rows.d.next = false;
                        }
                        if self.y.q.val() == self.last_y.q.val() {
                            self.made.d.next.is_last = true;
                            self.phase.d.next = Phase::AwaitingAnswer;
                        }
                    }
                }
            }
            Phase::AwaitingAnswer => {
                self.inlet.ready.next = self.lane.q.val().any();
                self.lane.d.next = 0.into();
                if self.is_answered.val() {
                    self.phase.d.next = Phase::Picture;
                }
            }
            Phase::Discarding => self.inlet.ready.next = true,
        }

        if self.reset.val() {
            self.phase.d.next = Phase::Picture;
            self.lane.d.next = 0.into();
            self.has_made.d.next = false;
            self.refused.d.next = false;
        }
    }
}
