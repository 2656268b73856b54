//! Maps: entries in insertion order, and a hash table of entry numbers beside them.
//!
//! Removing an entry only blanks its key, so it takes constant time and keeps the order. The
//! blanks go when the map is next rebuilt. Hashes depend on content, so keys can move.
//! Native code tries a key's first bucket by itself, so it shares this layout and the hashes of
//! integers and short strings.

use super::{Heap, Kind, Object};
use crate::fault::Outcome;
use crate::value::Value;
use std::hash::BuildHasher;

#[derive(Clone, Copy)]
pub struct Map(Object);

/// An integer, a string or a boolean, with its hash.
#[derive(Clone, Copy)]
pub struct Key {
    value: Value,
    hash: u64,
}

/// The empty bucket at which a search has just ended.
struct Vacancy {
    bucket: *mut u32,
    tag: u32,
}

impl Vacancy {
    #[inline(always)]
    fn fill(self, entry: usize) {
        // SAFETY: `find` gave this bucket of a map's table.
        unsafe { *self.bucket = self.tag | (entry as u32 + 1) };
    }
}

impl Value {
    #[inline(always)]
    pub fn as_map(self) -> Option<Map> {
        self.as_kind(Kind::Map).map(Map)
    }

    #[inline(always)]
    pub fn as_key(self) -> Option<Key> {
        let hash = if let Some(n) = self.as_int() {
            // Neighbouring integers stay neighbours in the table, which the cache rewards.
            n as u64
        } else if self.as_short_text().is_some() || self.as_bool().is_some() {
            let product = u128::from(self.bits()) * u128::from(Map::SPREAD);
            (product >> 64) as u64 ^ (product as u64 >> 32)
        } else if self.is_object() {
            // Testing here lets an inlined `find` drop its comparison of contents for other keys.
            self.hash_object()?
        } else {
            return None;
        };
        Some(Key { value: self, hash })
    }

    #[inline(never)]
    fn hash_object(self) -> Option<u64> {
        let hasher = foldhash::fast::FixedState::default();
        let text = self.text_hash(|text| hasher.hash_one(text));
        text.or_else(|| self.as_big().map(|big| hasher.hash_one(big)))
    }
}

impl Map {
    /// 2⁶⁴ divided by the golden ratio: multiplying by it spreads the low bits upwards.
    pub const SPREAD: u64 = 0x9e37_79b9_7f4a_7c15;

    const COUNT: usize = 0;
    /// How many entries have been filled, blanks included.
    const USED: usize = 1;
    /// An array of keys and values, alternating.
    pub const ENTRIES: usize = 2;
    /// At least twice as many 32-bit buckets as there is room for entries. Each is zero, or one more
    /// than an entry's number. Its spare bits are those of the key's hash, so that a search seldom
    /// has to fetch a key that it does not want.
    pub const TABLE: usize = 3;
    /// The number of buckets less one.
    pub const MASK: usize = 4;
    const FIELDS: usize = 5;

    #[inline(always)]
    pub(crate) fn len(self) -> usize {
        self.0.size(Map::COUNT)
    }

    #[inline(always)]
    pub(crate) fn get(self, key: Key) -> Option<Value> {
        self.find(key).ok().map(|entry| self.entries().get(2 * entry + 1))
    }

    /// Where the key's value is, until an entry is next added or removed.
    #[inline(always)]
    pub fn slot(self, key: Key) -> Option<*mut Value> {
        self.find(key).ok().map(|entry| self.entries().slot(2 * entry + 1))
    }

    /// The first entry from number `from` on: its number, key and value.
    pub(crate) fn entry_from(self, from: usize) -> Option<(usize, Value, Value)> {
        let entries = self.entries();
        let entry =
            (from..self.0.size(Map::USED)).find(|&at| entries.get(2 * at) != Value::UNSET)?;
        Some((entry, entries.get(2 * entry), entries.get(2 * entry + 1)))
    }

    pub(crate) fn iter(self) -> impl Iterator<Item = (Value, Value)> {
        std::iter::successors(self.entry_from(0), move |&(entry, ..)| self.entry_from(entry + 1))
            .map(|(_, key, value)| (key, value))
    }

    #[inline(always)]
    fn entries(self) -> Object {
        self.0.child(Map::ENTRIES)
    }

    /// The key's entry, or else the empty bucket where it would go.
    #[inline(always)]
    fn find(self, key: Key) -> Result<usize, Vacancy> {
        let (table, mask) =
            (self.0.child(Map::TABLE).slot(0).cast::<u32>(), self.0.size(Map::MASK));
        let (mut at, tag) = (key.hash as usize, (key.hash as usize & !mask) as u32);
        loop {
            let bucket = table.wrapping_add(at & mask);
            // SAFETY: the table has `mask + 1` buckets.
            let content = unsafe { *bucket };
            if content == 0 {
                return Err(Vacancy { bucket, tag });
            }
            let entry = (content ^ tag).wrapping_sub(1) as usize;
            if entry < mask {
                let found = self.entries().get(2 * entry);
                if found == key.value || (key.value.is_object() && same_content(found, key.value)) {
                    return Ok(entry);
                }
            }
            std::hint::cold_path();
            // An odd stride visits every bucket, and leaves a run of neighbours at once.
            at = at.wrapping_add(
                ((key.hash ^ key.hash >> 32).wrapping_mul(Map::SPREAD) >> 33) as usize | 1,
            );
        }
    }
}

#[inline(never)]
fn same_content(left: Value, right: Value) -> bool {
    left.same_long_text(right)
        .unwrap_or_else(|| left.as_big().is_some_and(|big| right.as_big() == Some(big)))
}

impl Heap {
    pub(crate) fn new_map(&mut self) -> Outcome {
        let map = Map(self.allocate_zeroed(Kind::Map, Map::FIELDS)?);
        self.give_storage(map, 4)?;
        Ok(map.0.value())
    }

    #[inline]
    pub(crate) fn insert(&mut self, map: Map, key: Key, value: Value) -> Outcome<()> {
        match map.find(key) {
            Ok(entry) => self.store(map.entries(), 2 * entry + 1, value),
            Err(vacancy) if 2 * map.0.size(Map::USED) < map.entries().header().fields() => {
                self.append(map, vacancy, key.value, value);
            }
            Err(_) => {
                self.rebuild(map)?;
                return self.insert(map, key, value);
            }
        }
        Ok(())
    }

    pub(crate) fn remove(&mut self, map: Map, key: Key) -> Option<Value> {
        let entry = map.find(key).ok()?;
        let value = map.entries().get(2 * entry + 1);
        map.entries().init(2 * entry, Value::UNSET);
        map.entries().init(2 * entry + 1, Value::UNSET);
        map.0.init(Map::COUNT, Value::size(map.len() - 1));
        if map.0.size(Map::USED) > 8 * map.len() + 16 {
            // Walking a map should not cost more than its size. Without the memory to rebuild it,
            // it is slower but still right.
            let _ = self.rebuild(map);
        }
        Some(value)
    }

    #[inline(always)]
    fn append(&mut self, map: Map, vacancy: Vacancy, key: Value, value: Value) {
        let entry = map.0.size(Map::USED);
        self.store(map.entries(), 2 * entry, key);
        self.store(map.entries(), 2 * entry + 1, value);
        vacancy.fill(entry);
        map.0.init(Map::USED, Value::size(entry + 1));
        map.0.init(Map::COUNT, Value::size(map.len() + 1));
    }

    #[inline(never)]
    fn rebuild(&mut self, map: Map) -> Outcome<()> {
        let (old, used) = (map.entries(), map.0.size(Map::USED));
        self.give_storage(map, (map.len() + map.len() / 2 + 2).next_power_of_two())?;
        let new = map.entries();
        let mut filled = 0;
        for entry in 0..used {
            let Some(key) = old.get(2 * entry).as_key() else { continue };
            let Err(vacancy) = map.find(key) else { continue };
            new.init(2 * filled, key.value);
            new.init(2 * filled + 1, old.get(2 * entry + 1));
            vacancy.fill(filled);
            filled += 1;
        }
        map.0.init(Map::USED, Value::size(filled));
        Ok(())
    }

    /// Gives the map empty storage for `capacity` entries, a power of two.
    fn give_storage(&mut self, map: Map, capacity: usize) -> Outcome<()> {
        let entries = self.allocate_zeroed(Kind::Array, 2 * capacity)?;
        // Collisions cost a small table more than the room to avoid them does.
        let buckets = if capacity <= 1 << 13 { 4 * capacity } else { 2 * capacity };
        let table = self.allocate_zeroed(Kind::Bytes, buckets / 2)?;
        self.store(map.0, Map::ENTRIES, entries.value());
        self.store(map.0, Map::TABLE, table.value());
        map.0.init(Map::MASK, Value::size(buckets - 1));
        Ok(())
    }
}
