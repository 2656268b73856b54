//! A set of registers.

use crate::Reg;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RegSet(Box<[u64]>);

impl RegSet {
    /// An empty set with room for `registers`.
    pub fn new(registers: u16) -> RegSet {
        RegSet(vec![0; usize::from(registers).div_ceil(64)].into())
    }

    pub fn contains(&self, reg: Reg) -> bool {
        self.0.get(reg.index() / 64).is_some_and(|word| word >> (reg.0 % 64) & 1 == 1)
    }

    pub fn insert(&mut self, reg: Reg) {
        self.0[reg.index() / 64] |= 1 << (reg.0 % 64);
    }

    pub fn remove(&mut self, reg: Reg) {
        self.0[reg.index() / 64] &= !(1 << (reg.0 % 64));
    }

    /// Removes `first` and every register above it.
    pub fn truncate(&mut self, first: Reg) {
        if let Some((word, above)) = self.0[first.index() / 64..].split_first_mut() {
            *word &= (1 << (first.0 % 64)) - 1;
            above.fill(0);
        }
    }

    /// Adds `other`'s registers, and says whether any was new.
    pub fn union(&mut self, other: &RegSet) -> bool {
        self.combine(other, |mine, theirs| mine | theirs)
    }

    /// Keeps only `other`'s registers, and says whether any went.
    pub fn intersect(&mut self, other: &RegSet) -> bool {
        self.combine(other, |mine, theirs| mine & theirs)
    }

    pub fn iter(&self) -> impl Iterator<Item = Reg> {
        self.0.iter().enumerate().flat_map(|(index, &word)| {
            let without_lowest = |&bits: &u64| Some(bits & bits.wrapping_sub(1));
            std::iter::successors(Some(word), without_lowest)
                .take_while(|&bits| bits != 0)
                .map(move |bits| Reg(index as u16 * 64 + bits.trailing_zeros() as u16))
        })
    }

    fn combine(&mut self, other: &RegSet, op: impl Fn(u64, u64) -> u64) -> bool {
        let mut changed = false;
        for (mine, &theirs) in self.0.iter_mut().zip(&other.0) {
            let combined = op(*mine, theirs);
            changed |= combined != *mine;
            *mine = combined;
        }
        changed
    }
}
