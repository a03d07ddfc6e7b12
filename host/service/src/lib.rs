//! Keeps streams and queries running, in one folder.
