-- A split with the tgd and the generated code of the statement at the cursor.

local pane = require("exl.pane")
local server = require("exl.server")

local M = {}

local channel = server.channel()

local COMMENTS = { sql = "-- %s", r = "# %s", matlab = "%% %s", xml = "<!-- %s -->" }

---@param compiled table the result of exl/compiled
---@return string[]
local function describe(compiled)
  local tgd = (server.optional(compiled.tgd) or ""):gsub(" →", "\n  →")
  local remarks = pane.lines(tgd .. "\n" .. (server.optional(compiled.materialization) or ""))
  local lines = vim.tbl_map(function(remark)
    return (COMMENTS[compiled.language] or "// %s"):format(remark)
  end, remarks)
  if #lines > 0 then
    table.insert(lines, "")
  end
  return vim.list_extend(lines, pane.lines(compiled.code))
end

---@param side integer
---@param source integer
---@param place lsp.TextDocumentPositionParams?
local function refresh(side, source, place)
  if not place then
    return
  end
  channel:request(source, "exl/compiled", place, function(compiled)
    if not compiled or not vim.api.nvim_buf_is_valid(side) then
      return
    end
    pane.fill(side, describe(compiled))
    pane.entitle(side, compiled.name .. " · " .. compiled.target)
    if vim.bo[side].filetype ~= compiled.language then
      vim.bo[side].filetype = compiled.language
    end
  end)
end

---@param source integer
---@param place lsp.TextDocumentPositionParams? the cursor by default
function M.open(source, place)
  local side, is_new = pane.open("exl://code", { split = "right" })
  if is_new then
    local window = vim.fn.bufwinid(side)
    vim.wo[window][0].linebreak, vim.wo[window][0].breakindent = true, true
    pane.entitle(side, "Put the cursor in a statement")
    local group = vim.api.nvim_create_augroup("exl.side", {})
    server.on_change(group, { "CursorMoved", "CursorMovedI" }, function()
      local current = vim.api.nvim_get_current_buf()
      refresh(side, current, server.cursor(current))
    end)
    vim.api.nvim_create_autocmd("BufWipeout", {
      group = group,
      buffer = side,
      callback = function()
        vim.api.nvim_del_augroup_by_id(group)
      end,
    })
  end
  refresh(side, source, place or server.cursor(source))
end

return M
