//! The whole worker.

fn main() {
    statewalk_optional::link_all();
    statewalk_web_worker::start();
}
