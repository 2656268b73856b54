local function count_words(n)
  local syllables = { "ka", "to", "mi", "ra", "zu", "ne", "shi", "lo", "pa", "wen", "du", "fi", "go" }
  local counts, seed = {}, 1
  for _ = 1, n do
    seed = seed * 48271 % 2147483647
    local word = syllables[seed % 13 + 1] .. syllables[seed % 11 + 1] .. syllables[seed % 7 + 1]
    counts[word] = (counts[word] or 0) + 1
  end
  local check = 0
  for word, count in pairs(counts) do check = check + #word * count * count end
  return check
end
print(count_words(15000000))
