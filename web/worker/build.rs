fn main() {
    // As much as a native main thread has, so that a model nests as deeply here as there.
    println!("cargo::rustc-link-arg-bins=-zstack-size=8388608");
}
