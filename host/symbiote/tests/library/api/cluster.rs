//! Clusters.

use std::fmt::Debug;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Child;

use symbiote::{Cluster, Device, Query, Result, Run};

type Start = Box<dyn FnMut(&Path, usize) -> io::Result<Child> + Send>;

traits!(Cluster => Debug + Send);
const _: fn(PathBuf, usize) -> Result<Cluster> = Cluster::join;
const _: fn(&'static str, usize) -> Result<Cluster> = Cluster::join;
const _: fn(usize, Start) -> Result<Cluster> = Cluster::local;
const _: fn(&Cluster) -> usize = Cluster::processes;
const _: fn(Run<'static>, Cluster) -> Run<'static> = Run::cluster;
const _: fn(&Query, &Device, usize) -> Result<String> = Query::explain_cluster;
