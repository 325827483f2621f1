-- A preview's rows as aligned text.

local M = {}

local GAP = "  "
local NUMERIC = { number = true, int = true, double = true, real = true }

---@param cell string|number|boolean|vim.NIL
---@return string
local function text_of(cell)
  if cell == vim.NIL then
    return "null"
  elseif type(cell) == "number" then
    local size = math.abs(cell)
    if size < 2 ^ 53 and cell % 1 == 0 then
      return ("%d"):format(cell)
    end
    -- National accounts run to billions, which should not turn into exponents.
    return (size >= 1e8 and size < 2 ^ 53 and "%.2f" or "%.10g"):format(cell)
  end
  return vim.fn.strtrans(tostring(cell))
end

--- Pads numbers on the right, so that their points line up.
---@param texts string[]
local function align_points(texts)
  local longest = 0
  for _, text in ipairs(texts) do
    longest = math.max(longest, #(text:match("%..*") or ""))
  end
  for index, text in ipairs(texts) do
    texts[index] = text .. (" "):rep(longest - #(text:match("%..*") or ""))
  end
end

---@param columns { name: string, type: string }[]
---@param rows any[][]
---@return string[] lines the headings, then the rows
---@return integer[] ends the screen column at which each column ends
function M.render(columns, rows)
  local lines, ends = {}, {}
  for index, column in ipairs(columns) do
    local is_numeric = NUMERIC[column.type:lower():gsub("%?$", "")]
    local texts = vim.tbl_map(function(row)
      return text_of(row[index])
    end, rows)
    if is_numeric then
      align_points(texts)
    end
    table.insert(texts, 1, text_of(column.name))
    local widths = vim.tbl_map(vim.api.nvim_strwidth, texts)
    local width = vim.fn.max(widths)
    for line, text in ipairs(texts) do
      local padding = (" "):rep(width - widths[line])
      lines[line] = (lines[line] and lines[line] .. GAP or " ") .. (is_numeric and padding .. text or text .. padding)
    end
    ends[index] = (ends[index - 1] or 0) + width + #GAP
  end
  return lines, ends
end

--- Nulls come last in both directions.
---@param rows any[][]
---@param column integer
---@param descending boolean
function M.sort(rows, column, descending)
  table.sort(rows, function(first, second)
    local a, b = first[column], second[column]
    if a == vim.NIL or b == vim.NIL then
      return a ~= vim.NIL
    elseif descending then
      a, b = b, a
    end
    if type(a) ~= type(b) then
      return type(a) < type(b)
    elseif type(a) == "boolean" then
      return b and not a
    end
    return a < b
  end)
end

return M
