//! A node's fabric: the vision core and the query fabric, which share only the clock.

use crate::filter_fabric::FilterFabric;
use crate::prelude::*;
use crate::vision::Vision;

#[derive(Default, LogicBlock)]
pub struct Node {
    pub aclk: Signal<In, Clock>,
    pub aresetn: Signal<In, bool>,
    pub s_axis_tdata: Signal<In, Word>,
    pub s_axis_tvalid: Signal<In, bool>,
    pub s_axis_tready: Signal<Out, bool>,
    pub m_axis_tdata: Signal<Out, Word>,
    pub m_axis_tvalid: Signal<Out, bool>,
    pub m_axis_tready: Signal<In, bool>,
    pub m_axis_tlast: Signal<Out, bool>,
    /// A failed query resets the query fabric, and must not cost the background.
    pub vision_aresetn: Signal<In, bool>,
    pub s_axis_vision_tdata: Signal<In, Word>,
    pub s_axis_vision_tvalid: Signal<In, bool>,
    pub s_axis_vision_tready: Signal<Out, bool>,
    pub m_axis_vision_tdata: Signal<Out, Word>,
    pub m_axis_vision_tvalid: Signal<Out, bool>,
    pub m_axis_vision_tready: Signal<In, bool>,
    pub m_axis_vision_tlast: Signal<Out, bool>,
    filter: FilterFabric,
    vision: Vision,
}

impl Node {
    pub fn new() -> Self {
        Self { filter: FilterFabric::new(), vision: Vision::new(), ..Self::default() }
    }
}

impl Logic for Node {
    #[hdl_gen]
    fn update(&mut self) {
        self.filter.aclk.next = self.aclk.val();
        self.filter.aresetn.next = self.aresetn.val();
        self.filter.s_axis_tdata.next = self.s_axis_tdata.val();
        self.filter.s_axis_tvalid.next = self.s_axis_tvalid.val();
        self.s_axis_tready.next = self.filter.s_axis_tready.val();
        self.m_axis_tdata.next = self.filter.m_axis_tdata.val();
        self.m_axis_tvalid.next = self.filter.m_axis_tvalid.val();
        self.filter.m_axis_tready.next = self.m_axis_tready.val();
        self.m_axis_tlast.next = self.filter.m_axis_tlast.val();

        self.vision.aclk.next = self.aclk.val();
        self.vision.aresetn.next = self.vision_aresetn.val();
        self.vision.s_axis_tdata.next = self.s_axis_vision_tdata.val();
        self.vision.s_axis_tvalid.next = self.s_axis_vision_tvalid.val();
        self.s_axis_vision_tready.next = self.vision.s_axis_tready.val();
        self.m_axis_vision_tdata.next = self.vision.m_axis_tdata.val();
        self.m_axis_vision_tvalid.next = self.vision.m_axis_tvalid.val();
        self.vision.m_axis_tready.next = self.m_axis_vision_tready.val();
        self.m_axis_vision_tlast.next = self.vision.m_axis_tlast.val();
    }
}
