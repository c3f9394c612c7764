//! Where does a change start, and which metric is its cause? Nothing here changes a signal.

mod departure;
mod parting;
mod ranking;
