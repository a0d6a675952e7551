mod spin;
mod uppaal;
