local function run(code, cells)
  local pc, items, top = 1, {}, 0
  while true do
    local step = code[pc]
    local op = step.op
    pc = pc + 1
    if op == "push" then items[top + 1], top = step.arg, top + 1
    elseif op == "load" then items[top + 1], top = cells[step.arg + 1], top + 1
    elseif op == "store" then cells[step.arg + 1], top = items[top], top - 1
    elseif op == "add" then items[top - 1], top = items[top] + items[top - 1], top - 1
    elseif op == "mod" then items[top] = items[top] % step.arg
    elseif op == "jump" then
      if items[top] ~= 0 then pc = step.arg + 1 end
      top = top - 1
    else return cells[step.arg + 1] end
  end
end
local code = {}
for i, pair in ipairs({{"load", 1}, {"load", 0}, {"add", 0}, {"mod", 1000003}, {"store", 1}, {"load", 0},
                       {"push", -1}, {"add", 0}, {"store", 0}, {"load", 0}, {"jump", 0}, {"halt", 1}}) do
  code[i] = {op = pair[1], arg = pair[2]}
end
print(string.format("%d", run(code, {3000000, 0})))
