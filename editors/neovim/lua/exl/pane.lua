-- A read-only buffer in a split, which leaves the focus where it is.

local M = {}

---@param name string
---@param placement vim.api.keyset.win_config
---@return integer buffer
---@return boolean is_new
function M.open(name, placement)
  local existing = vim.fn.bufnr("^" .. name .. "$")
  if existing ~= -1 and vim.fn.bufwinid(existing) ~= -1 then
    return existing, false
  elseif existing ~= -1 then
    vim.api.nvim_buf_delete(existing, { force = true })
  end
  local buffer = vim.api.nvim_create_buf(false, true)
  vim.api.nvim_buf_set_name(buffer, name)
  vim.bo[buffer].bufhidden, vim.bo[buffer].modifiable = "wipe", false
  vim.api.nvim_open_win(buffer, false, vim.tbl_extend("keep", placement, { style = "minimal" }))
  vim.keymap.set("n", "q", "<Cmd>close<CR>", { buffer = buffer, desc = "Close" })
  return buffer, true
end

---@param buffer integer
---@param lines string[]
function M.fill(buffer, lines)
  if not vim.deep_equal(lines, vim.api.nvim_buf_get_lines(buffer, 0, -1, false)) then
    vim.bo[buffer].modifiable = true
    vim.api.nvim_buf_set_lines(buffer, 0, -1, false, lines)
    vim.bo[buffer].modifiable = false
  end
end

--- The text is never read as a status line's items, whose expressions would run.
---@param buffer integer
---@param text string
---@param highlight string?
function M.entitle(buffer, text, highlight)
  for _, window in ipairs(vim.fn.win_findbuf(buffer)) do
    vim.wo[window][0].winbar = ("%%#%s# %s"):format(highlight or "ExlHeading", (text:gsub("%%", "%%%%")))
  end
end

---@param text string
---@return string[]
function M.lines(text)
  return vim.split(text, "\r?\n", { trimempty = true })
end

return M
