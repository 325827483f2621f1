-- A buffer with the rows of a cube, a wrangle file or a query, or the offenders of a check.

local grid = require("exl.grid")
local pane = require("exl.pane")
local server = require("exl.server")

local M = {}

local namespace = vim.api.nvim_create_namespace("exl.preview")
local channel = server.channel()

---@param preview table the result of exl/preview
---@return string title
---@return string? highlight
local function summarize(preview)
  local total, passed = server.optional(preview.total), server.optional(preview.passed)
  local noun = (passed == nil and "row" or "offender") .. ((total or #preview.rows) == 1 and "" or "s")
  local extent = ("%d %s"):format(total or #preview.rows, noun)
  if not total then
    extent = "first " .. extent
  elseif total > #preview.rows then
    extent = ("first %d of %s"):format(#preview.rows, extent)
  end
  if passed == nil then
    return preview.name .. " · " .. extent
  elseif passed then
    return preview.name .. " · passed", "ExlPassed"
  end
  return preview.name .. " · failed · " .. extent, "ExlFailed"
end

---@param buffer integer
---@param preview table
---@return integer[] ends see `grid.render`
local function draw(buffer, preview)
  local notes = pane.lines(table.concat(preview.notes, "\n"))
  local lines, ends = grid.render(preview.columns, preview.rows)
  pane.fill(buffer, vim.list_extend(vim.list_slice(notes), lines))
  vim.api.nvim_buf_clear_namespace(buffer, namespace, 0, -1)
  for line = 0, #notes do
    local options = { line_hl_group = line < #notes and "ExlNote" or "ExlHeading", strict = false }
    vim.api.nvim_buf_set_extmark(buffer, namespace, line, 0, options)
  end
  return ends
end

---@param buffer integer
---@param preview table
local function show(buffer, preview)
  pane.entitle(buffer, summarize(preview))
  local ends = draw(buffer, preview)
  local ascending_by
  vim.keymap.set("n", "s", function()
    local column = 1
    while column < #ends and vim.fn.virtcol(".") > ends[column] do
      column = column + 1
    end
    grid.sort(preview.rows, column, ascending_by == column)
    ascending_by = ascending_by ~= column and column or nil
    draw(buffer, preview)
  end, { buffer = buffer, desc = "Sort by this column" })
end

---@param source integer
---@param place lsp.TextDocumentPositionParams? the cursor by default
function M.open(source, place)
  local buffer, is_new = pane.open("exl://data", { split = "below", win = -1, height = 12 })
  if is_new then
    vim.wo[vim.fn.bufwinid(buffer)][0].wrap = false
    vim.api.nvim_create_autocmd("BufWipeout", {
      buffer = buffer,
      callback = function()
        channel:cancel()
      end,
    })
  end
  vim.keymap.set("n", "s", "<Nop>", { buffer = buffer })
  vim.api.nvim_buf_clear_namespace(buffer, namespace, 0, -1)
  pane.fill(buffer, {})
  pane.entitle(buffer, "Computing… (close this window to cancel)")
  channel:request(source, "exl/preview", place or server.cursor(source), function(preview, failure)
    if preview then
      show(buffer, preview)
    else
      pane.entitle(buffer, "No preview", "ExlFailed")
      pane.fill(buffer, pane.lines(failure and failure.message or "Put the cursor in a statement."))
    end
  end)
end

return M
