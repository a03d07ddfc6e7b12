//! The service over HTTP and Arrow Flight.
