//! Tight loops over lists and records, of the kinds that native code rearranges most: it checks
//! indexes before the loop, runs both sides of an `if`, and leaves objects unmade.

use super::{Generator, MAX_ITEMS, Place, Type};

/// Besides operands: `#` is the counter, `@a` and `@b` are lists that may be one and the same,
/// `@t` is a table of them, `@r` a record of floats, `@s` a number and `@j` an index.
const STEPS: &[&str] = &[
    "@s += @a[#]",
    "@s += @a[#] - @b[# - 1]",
    "@s -= @b[len(@b) - 1 - #]",
    "@s += @a[@j] + @b[0]",
    "@s += @a[# * @j]",
    "@s <= (@s * 25214903917 + @a[#]) mod 281474976710656",
    "@s <= (@b[# + @q] + (@s + 9999999999) * 4611686018427387847) mod (4611686018427387903 - #)",
    "@s += (# + 4294967296) * (@a[#] + 4294967296) mod @b[#]",
    "@p <= 4611686018427387903 * #; @s <= @p mod 2147483659; if $b then print(@p)",
    "@p <= (2 ^ 40 + #) * (2 ^ 40 - @q * @s); @p <= @p + @a[#]; @s <= @p mod (3 - @q)",
    "@s += 2 ^ (# * 9 + @q * 4 - @j * 10) + (-1) ^ (@a[#] - @q) + (@b[#] * 1000 ^ @q) ^ 5",
    "@s += (# - 3) ^ 3 + (-1) ^ # * 2 ^ (# + 55 + @q)",
    "@s += max(...@a[@q:#]) + ((x, y = 5, ...z) => x - y + len(z))(...@b[@q:#])",
    "@p <= [@s, #]; @s <= ((x, y) => y - x)(...@p); push(...[@a, #]); @s += len(@a); pop(...[@a])",
    "if @a[#] in [1, #, @j + 4] or @b[#] in [nil, 2] then @s += 1",
    "if @a[#:5 + @q] == [] then @s += #",
    "@p <= (if @q > 0 then @b[#] else @b[#:4]) != []; if @p then @s += 1",
    "@a[#] <= @b[#] + $c",
    "@b[# + @j] <= #",
    "@a[#] <= $n",
    "@s += @a[1]; @b[# mod 2] <= @s mod 7",
    "@a[#] <= @a[# - 1] + @b[#] - 4",
    "@b[# - 1] <= $c; @s += @a[# - 1]; @a[#] <= @s mod 9",
    "if @a[#] = @b[#] then @b[#] <= @b[# - 1] + 1 else @b[#] <= max(@a[#], @b[# - 1])",
    "@t[@j][#] <= @t[1 - @j][#] + 1",
    "@s += @t[0][#] + @t[# mod 2][@j]",
    "if # = 3 then @t[@j] <= @b",
    "if # > 0 then @s += @a[# - 1]",
    "if @a[#] > @s then break",
    "if @a[#] = $c then continue",
    "if @a[#] > 4 then @s += @b[# + 1]",
    "if @a[#] < @b[#] then @a[#], @b[#] <= @b[#], @a[#]",
    "if @a[#] < @a[@j] then @j <= # mod 2",
    "if @a[#] mod 2 = 0 then @s <= @s div 2 else @s += $E",
    "if @a[#] > @b[#] then @b[0] <= @a[#] else @b[0] <= $i",
    "if @a[#] > 2 then @a[@j] <= # else @b[#] <= @s",
    "if @a[#] > 3 then push(@o, @a[#]) else push(@o, @b[@j])",
    "if @a[#] > 1 and @b[#] < 7 and # != @j then @s += 1",
    "if @a[#] = 0 or @s div @a[#] > 2 then @s -= 1",
    "if # + 1 < len(@a) and @a[# + 1] > @a[#] then @s += 2",
    "@s <= (if @a[#] < 3 then @r.x else @s + 1)",
    "if len(@b) > 6 then pop(@b)",
    "if len(@a) < $L then push(@a, #)",
    "@r.x += @r.y * 0.5",
    "@r.y <= @a[#]",
    "@r.x, @r.y <= @r.y, $f",
    "@r <= {x: @r.y / 3, y: $f}",
    "@p <= {x: @s * 1.0, y: @r}; @s += @a[#]; @s += @p.x - @p.y.x",
    "@p <= [@s, [#, @r]]; @s <= @b[#] + @p[0] + @p[1][0]; if $b then print(@p)",
    "@p <= [#, @s]; @q <= [@p, @p]; @s += @a[#] * $E mod $M; @s += len(@q) + @q[1][0]",
    "@s += (@a[#] - @q * $E) div $M + (# - 3) mod (@a[#] + 1)",
    "@o <= [#, $n] + @o[@q:8 + #]",
    "@p <= [@s]; @o <= @a[#:] + @p + @b[@j - @q:#]; @o[0] <= @p; @s += len(@o)",
    "@o <= @a[:#] + @t[@j][# + 1 - @q * 2:]; @s += len(@o) + @o[0]",
    "@o <= @b[@j:#]; @p <= @o[:@a[#] div (3 - @q)]; @o <= @o + @p",
    "@p <= @a[:#] + @b; @a[@j] <= #; @s += @p[@j] + @p[len(@p) - 1]",
];

/// Values of several forms in one place: `@w` lists words, `@d` distances and `@n` records of
/// many shapes. `@u` is a string, `@v` a distance and `@m` a map whose keys collide.
const MIXED_STEPS: &[&str] = &[
    "@s += len(@w[#]) + len(@u)",
    "@u <= @w[#]; if len(@u) > @j then @u <= @u[@j] + @u[len(@u) - 1]",
    "@u <= (@u + @w[#])[# mod 3:$c]",
    "@u <= @w[#][:@a[#]] + @u[@j:2]",
    "@u <= @w[#][@q * 3]",
    "@p <= @u[:40] + @w[#]; @u <= @p + str(@a[#] - @q); push(@o, @p + \"!\")",
    "if len(@u) < 60 then @u += str(#) + @w[#][:@j]; @m[@u] <= #",
    "push(@o, @w[#][@j - @q:#])",
    "if @w[#] = @w[# - 1] + @u[:0] then @s += 1",
    "if @w[#] != \"abcdefgh\" then @s += #",
    "if @w[#][:1 + @q] in \"a1?@~é\" then @s += 1",
    "if @w[#] in [\"a\", \"1\", \"é\", 1, true] then @s += 3",
    "if @w[#] in @w[2:] then @s += 2",
    "if @w[#][:3] < @u[:2] then @u <= @w[#]",
    "for @p in @w[#] do @u <= @u[1:] + @p",
    "@s += int(str(# * 2 + @q)[:2]) + int(\"0123456789:\"[# + @q])",
    "@v <= min(@v, @d[#] + @a[#])",
    "@v <= max(@d[#], @d[# - 1], @b[#])",
    "if @d[#] + @d[# - 1] $< @v then @v <= @d[#] + $E",
    "if @d[#] + @a[#] $< @d[# - 1] then @d[#] <= @d[#] + @d[# - 1]",
    "@s += (@d[#] * 2 - @a[#] + @d[# - 1] * @b[#]) mod 5",
    "if @d[#] $< @d[# - 1] then @d[#], @d[# - 1] <= @d[# - 1], @d[#]",
    "if # = 5 + @j and @q > 0 then @d[@j] <= $n",
    "@s += @n[#].x",
    "@p <= @n[#]; @s += @p.x; @n[@j].x <= #; @s += @p.x",
    "push(@o, @n[# - @q].y)",
    "if @w[#] in @m then @m[@w[#]] += # else @m[@w[#]] <= @q",
    "@p <= # * 16 - @q; if not (@p in @m) then @m[@p] <= #; @s += @m[@p] + @m[0]",
    "if # * 16 in @m and @u in @m then @s += remove(@m, # * 16) + @m[@u]; @m[@u] <= #",
    "assert(@q < 3, @u)",
];

const WORDS: &[&[&str]] = &[
    &["a", "1", "tail", "banana", "~@?", "abcdefg"],
    &["abcdefgh", "abcdefghi", "abcdefgz", "a longer string"],
    &["", "a", "abcdefg", "abcdefgh", "abcdefgh1"],
    &["a", "é", "尾遞", "abcdefgh", "a longer string, é"],
];

const DISTANCES: &[&[&str]] = &[
    &["∞", "$c", "$c"],
    &["(-∞)", "$c", "$E"],
    &["∞", "(-∞)", "$i"],
    &["∞", "$n"],
    &["0", "$c", "0.5", "$f"],
];

const NODES: &[&str] = &[
    "{x: $c, y: 1}",
    "{y: nil, x: $c}",
    "{z: 0, y: [], x: $c}",
    "{x: $c, z: 0, y: 2}",
    "{w: 0.5, x: $c, y: 1.5}",
    "{x: $c}",
];

impl Generator {
    /// The text of a list of eight of these.
    fn list_of(&mut self, items: &[&str], quote: &str) -> String {
        let items = [(); 8].map(|()| format!("{quote}{}{quote}", self.pick(items)));
        format!("[{}]", items.join(", "))
    }

    pub(super) fn kernel(&mut self) {
        let id = self.fresh_name("");
        let counter = format!("k{id}");
        let write = |g: &mut Generator, template: &str| {
            let named =
                "abdjmnopqrstuvw".chars().fold(template.replace('#', &counter), |text, letter| {
                    text.replace(&format!("@{letter}"), &format!("{letter}_{id}"))
                });
            named.split("; ").for_each(|line| {
                let text = g.fill(line, 0);
                g.line(&text);
            });
        };
        write(self, "@a <= [$c, $c, $c, $c, $c, $c, $c, $c]; @o <= []; @r <= {x: 0.5, y: $f}");
        let other = self.pick(&["@b <= @a", "@b <= @a[1:] + [$n, 2]", "@b <= [5, 1, 8] * 3"]);
        write(self, other);
        let table = self.pick(&["@t <= [@a, @b]", "@t <= [@b, @b[:]]"]);
        write(self, table);
        write(self, "@s, @j <= $c, $c mod 2");
        let is_mixed = self.rng.bool();
        if is_mixed {
            let (words, distances) = (self.pick(WORDS), self.pick(DISTANCES));
            let lists = [(words, "\""), (distances, ""), (NODES, "")]
                .map(|(items, quote)| self.list_of(items, quote));
            write(self, &format!("@w, @d, @n <= {}", lists.join(", ")));
            write(self, "@u, @v, @m <= @w[0], @d[0], {0: 1, 32: 2, @w[1]: 3}");
        }

        let repeats = (self.place.budget / 100).clamp(2, 30);
        let header = self.pick(&[
            "for # <= 1 to 6",
            "for # <= 1 to len(@a) - 2",
            "for # <= 6 downto 1",
            "for # <= 1 to 7 by 4",
            "for # <= @j to 5 + @q",
            "for # in [1, 2, 3, @j + 1, 5]",
        ]);
        let place = Place { budget: 0, in_loop: true, ..self.place };
        self.within(place, |g| {
            g.block(&format!("for round{id} <= 1 to {repeats}"), |g| {
                // Now and then, the loop runs past the end of a list.
                write(g, &format!("@q <= round{id} div 7"));
                write(g, header);
                g.indent += 1;
                g.bind(&counter, Type::Integer, false);
                for _ in 0..g.rng.usize(1..4) {
                    let steps = if is_mixed && !g.one_in(4) { MIXED_STEPS } else { STEPS };
                    let step = g.pick(steps);
                    write(g, step);
                }
                g.indent -= 1;
            });
        });
        write(self, "print(@a, @b, @t, @r, @s, @j, @o[:20])");
        if is_mixed {
            write(self, "print(@d, @n, @u, @v, @m)");
        }
        self.spend(repeats * MAX_ITEMS);
    }
}
