fn main() {
    // Compiled step relations join the function table at run time.
    println!("cargo::rustc-link-arg-bins=--growable-table");
    println!("cargo::rustc-link-arg-bins=--export-table");
    // As much as a native main thread has, so that a model nests as deeply here as there.
    println!("cargo::rustc-link-arg-bins=-zstack-size=8388608");
}
