-- Each statement's SQL as virtual lines below it.

local pane = require("exl.pane")
local server = require("exl.server")

local M = {}

local namespace = vim.api.nvim_create_namespace("exl.inline")

--- Lines beyond the window whose SQL is ready before they scroll into view.
local MARGIN = 40

---@type table<integer, exl.Channel> the buffers that show SQL
local shown = {}

---@param buffer integer
---@param statements table[] the result of exl/inlineSql
local function draw(buffer, statements)
  vim.api.nvim_buf_clear_namespace(buffer, namespace, 0, -1)
  for _, statement in ipairs(statements) do
    local lines = vim.tbl_map(function(line)
      return { { "  │ ", "ExlInlineRule" }, { line, "ExlInlineSql" } }
    end, pane.lines(statement.code))
    local options = { virt_lines = lines, virt_lines_overflow = "scroll", strict = false }
    vim.api.nvim_buf_set_extmark(buffer, namespace, statement.range["end"].line, 0, options)
  end
end

local function refresh()
  for buffer, channel in pairs(shown) do
    local window = buffer == vim.fn.bufnr() and vim.fn.win_getid() or vim.fn.bufwinid(buffer)
    if window ~= -1 then
      local first = math.max(0, vim.fn.line("w0", window) - MARGIN)
      local last = math.min(vim.api.nvim_buf_line_count(buffer), vim.fn.line("w$", window) + MARGIN)
      local params = {
        textDocument = vim.lsp.util.make_text_document_params(buffer),
        range = { start = { line = first, character = 0 }, ["end"] = { line = last, character = 0 } },
      }
      channel:request(buffer, "exl/inlineSql", params, function(statements)
        if statements and vim.api.nvim_buf_is_loaded(buffer) then
          draw(buffer, statements)
        end
      end)
    end
  end
end

---@param buffer integer
function M.toggle(buffer)
  if shown[buffer] then
    shown[buffer]:cancel()
    shown[buffer] = nil
    draw(buffer, {})
  else
    shown[buffer] = server.channel()
    server.on_change(vim.api.nvim_create_augroup("exl.inline", {}), { "WinScrolled", "BufWinEnter" }, refresh)
    refresh()
  end
end

return M
