//! What goes together, or apart, more than chance explains.
