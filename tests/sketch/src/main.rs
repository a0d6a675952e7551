//! Turns a sketch on standard input into MMS JSON on standard output.

fn main() -> std::io::Result<()> {
    println!("{}", statewalk_sketch::mms(&std::io::read_to_string(std::io::stdin())?));
    Ok(())
}
