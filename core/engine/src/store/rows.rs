//! An arena of equally long rows, in chunks, so that growing never copies or doubles it.

use super::OutOfMemory;

const CHUNK_BYTES: usize = 1 << 18;
const FIRST_ROWS: usize = 64;

pub struct Rows<T> {
    width: usize,
    /// A full chunk has `1 << shift` rows.
    shift: u32,
    len: usize,
    capacity: usize,
    chunks: Vec<Vec<T>>,
}

impl<T: Copy + Default> Rows<T> {
    pub fn new(width: usize) -> Rows<T> {
        let shift = (CHUNK_BYTES / (width * size_of::<T>()).max(1)).max(FIRST_ROWS).ilog2();
        Rows { width, shift, len: 0, capacity: 0, chunks: Vec::new() }
    }

    pub fn width(&self) -> usize {
        self.width
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    pub fn bytes(&self) -> u64 {
        self.bytes_of(self.capacity)
    }

    /// What [`Rows::bytes`] will be once there is room for `more` rows.
    pub fn bytes_with(&self, more: usize) -> u64 {
        self.bytes_of(self.capacity_with(more))
    }

    fn bytes_of(&self, rows: usize) -> u64 {
        rows as u64 * (self.width * size_of::<T>()) as u64
    }

    /// The first chunk grows by doubling, so that small searches stay small.
    fn capacity_with(&self, more: usize) -> usize {
        let rows = (self.len + more).max(FIRST_ROWS);
        rows.next_power_of_two().min(rows.next_multiple_of(1 << self.shift)).max(self.capacity)
    }

    pub fn reserve(&mut self, more: usize) -> Result<(), OutOfMemory> {
        let wanted = self.capacity_with(more);
        while self.capacity < wanted {
            let chunk = self.capacity >> self.shift;
            if chunk == self.chunks.len() {
                self.chunks.try_reserve(1)?;
                self.chunks.push(Vec::new());
            }
            let rows = wanted.min(1 << self.shift);
            let items = &mut self.chunks[chunk];
            items.try_reserve_exact(rows * self.width - items.len())?;
            items.resize(rows * self.width, T::default());
            self.capacity = (chunk << self.shift) + rows;
        }
        Ok(())
    }

    /// Adds a row of defaults, for which room must have been reserved.
    #[inline(always)]
    pub fn push(&mut self) -> &mut [T] {
        self.push_as(self.width)
    }

    #[inline(always)]
    pub fn get(&self, row: u32) -> &[T] {
        self.get_as(row, self.width)
    }

    /// As `push`, where the caller has the width as a constant.
    #[inline(always)]
    pub(super) fn push_as(&mut self, width: usize) -> &mut [T] {
        let (chunk, start) = self.locate(self.len, width);
        self.len += 1;
        &mut self.chunks[chunk][start..start + width]
    }

    #[inline(always)]
    pub(super) fn get_as(&self, row: u32, width: usize) -> &[T] {
        let (chunk, start) = self.locate(row as usize, width);
        &self.chunks[chunk][start..start + width]
    }

    #[inline(always)]
    fn locate(&self, row: usize, width: usize) -> (usize, usize) {
        (row >> self.shift, (row & ((1 << self.shift) - 1)) * width)
    }

    /// Consecutive rows from `first`: up to `most`, and fewer where a chunk or the arena ends.
    pub fn run(&self, first: u32, most: usize) -> &[T] {
        let first = first as usize;
        let rows = most.min(self.len - first).min((1 << self.shift) - (first & ((1 << self.shift) - 1)));
        let (chunk, start) = self.locate(first, self.width);
        self.chunks.get(chunk).map_or(&[], |items| &items[start..start + rows * self.width])
    }

    /// Rewrites every row to a new width, freeing each chunk as it goes. On failure the rows are lost.
    pub(super) fn reshape(
        &mut self,
        width: usize,
        rewrite: impl Fn(&[T], &mut [T]),
    ) -> Result<(), OutOfMemory> {
        let old = std::mem::replace(self, Rows::new(width));
        for chunk in old.chunks {
            let rows = chunk.chunks_exact(old.width).take(old.len - self.len);
            self.reserve(rows.len())?;
            rows.for_each(|row| rewrite(row, self.push()));
        }
        Ok(())
    }
}
