//! A set of registers.

use crate::Reg;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RegSet {
    /// There is a set for each instruction, and with the first 64 here few of them allocate.
    first: u64,
    others: Box<[u64]>,
}

impl RegSet {
    /// An empty set with room for `registers`.
    pub fn new(registers: u16) -> RegSet {
        RegSet { first: 0, others: vec![0; usize::from(registers.saturating_sub(1)) / 64].into() }
    }

    pub fn contains(&self, reg: Reg) -> bool {
        self.words().nth(reg.index() / 64).is_some_and(|word| word >> (reg.0 % 64) & 1 == 1)
    }

    pub fn insert(&mut self, reg: Reg) {
        *self.word_of(reg) |= 1 << (reg.0 % 64);
    }

    pub fn remove(&mut self, reg: Reg) {
        *self.word_of(reg) &= !(1 << (reg.0 % 64));
    }

    /// Removes `first` and every register above it.
    pub fn truncate(&mut self, first: Reg) {
        let mut words = self.words_mut().skip(first.index() / 64);
        if let Some(word) = words.next() {
            *word &= (1 << (first.0 % 64)) - 1;
        }
        words.for_each(|above| *above = 0);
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
        self.words().enumerate().flat_map(|(index, word)| {
            let without_lowest = |&bits: &u64| Some(bits & bits.wrapping_sub(1));
            std::iter::successors(Some(word), without_lowest)
                .take_while(|&bits| bits != 0)
                .map(move |bits| Reg(index as u16 * 64 + bits.trailing_zeros() as u16))
        })
    }

    fn words(&self) -> impl Iterator<Item = u64> {
        std::iter::once(&self.first).chain(&self.others).copied()
    }

    fn words_mut(&mut self) -> impl Iterator<Item = &mut u64> {
        std::iter::once(&mut self.first).chain(&mut self.others)
    }

    fn word_of(&mut self, reg: Reg) -> &mut u64 {
        self.words_mut().nth(reg.index() / 64).expect("the set has room for the register")
    }

    fn combine(&mut self, other: &RegSet, op: impl Fn(u64, u64) -> u64) -> bool {
        let mut changed = false;
        for (mine, theirs) in self.words_mut().zip(other.words()) {
            let combined = op(*mine, theirs);
            changed |= combined != *mine;
            *mine = combined;
        }
        changed
    }
}
