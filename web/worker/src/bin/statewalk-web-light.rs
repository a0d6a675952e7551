//! The worker without what `statewalk_optional` marks.

fn main() {
    statewalk_web_worker::start();
}
