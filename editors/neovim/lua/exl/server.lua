-- The server's own requests, as docs/protocol.md describes them.

local M = {}

M.HOW_TO_INSTALL = "Run `cargo xtask install` in a checkout of EXL, or put exl from a release on your PATH."

---@return string? path of the configured program, if it exists
function M.program()
  local command = vim.lsp.config.exl.cmd
  local path = vim.fn.exepath(type(command) == "table" and command[1] or "exl")
  return path ~= "" and path or nil
end

---@param buffer integer
---@return vim.lsp.Client?
function M.client(buffer)
  return vim.lsp.get_clients({ name = "exl", bufnr = buffer })[1]
end

---@param buffer integer shown in the current window
---@return lsp.TextDocumentPositionParams?
function M.cursor(buffer)
  local client = M.client(buffer)
  return client and vim.lsp.util.make_position_params(0, client.offset_encoding)
end

--- JSON's null is `vim.NIL`, which is true in a condition.
---@generic T
---@param value T
---@return T?
function M.optional(value)
  if value ~= vim.NIL then
    return value
  end
end

---@class exl.Channel Requests of which only the newest is answered.
---@field private pending { client: vim.lsp.Client, id: integer }?
local Channel = {}
Channel.__index = Channel

---@return exl.Channel
function M.channel()
  return setmetatable({}, Channel)
end

function Channel:cancel()
  if self.pending and self.pending.client.requests[self.pending.id] then
    self.pending.client:cancel_request(self.pending.id)
  end
  self.pending = nil
end

---@param buffer integer
---@param method string
---@param params table
---@param on_answer fun(result: any, failure: lsp.ResponseError?)
function Channel:request(buffer, method, params, on_answer)
  self:cancel()
  local client = M.client(buffer)
  if not client then
    return
  end
  local pending = { client = client }
  self.pending = pending
  pending.id = select(2, client:request(method, params, function(failure, result)
    if self.pending == pending then
      self.pending = nil
      on_answer(M.optional(result), failure)
    end
  end, buffer))
end

---@param buffer integer
---@return string[]
function M.targets(buffer)
  local client = M.client(buffer)
  local answer = client and client:request_sync("exl/targets", vim.empty_dict(), 2000, buffer)
  return vim.tbl_map(function(target)
    return target.name
  end, answer and answer.result or {})
end

---@param buffer integer
---@param name string
function M.set_target(buffer, name)
  local targets = M.targets(buffer)
  if not vim.list_contains(targets, name) then
    return vim.notify("The targets are " .. table.concat(targets, ", "), vim.log.levels.ERROR)
  end
  local change = { exl = { target = name } }
  vim.lsp.config("exl", { settings = change })
  for _, client in ipairs(vim.lsp.get_clients({ name = "exl" })) do
    client.settings = vim.tbl_deep_extend("force", client.settings, change)
    client:notify("workspace/didChangeConfiguration", { settings = client.settings })
  end
  vim.api.nvim_exec_autocmds("User", { pattern = "ExlTargetChanged" })
end

--- In a long file, the server gives lenses and hints only around the visible lines.
---@param buffer integer
function M.report_scrolling(buffer)
  local function report()
    local client = M.client(buffer)
    if client and buffer == vim.fn.bufnr() then
      local first, last = { line = vim.fn.line("w0") - 1, character = 0 }, { line = vim.fn.line("w$"), character = 0 }
      local document = vim.lsp.util.make_text_document_params(buffer)
      client:notify("exl/didScroll", { textDocument = document, range = { start = first, ["end"] = last } })
    end
  end
  local group = vim.api.nvim_create_augroup("exl.scrolling." .. buffer, {})
  vim.api.nvim_create_autocmd({ "WinScrolled", "BufEnter" }, { group = group, buffer = buffer, callback = report })
  report()
end

--- Calls back whenever the server's earlier answers may be out of date, and on the other events given.
---@param group integer
---@param events string[]
---@param callback fun()
function M.on_change(group, events, callback)
  local all = vim.list_extend({ "TextChanged", "TextChangedI", "DiagnosticChanged", "LspAttach" }, events)
  vim.api.nvim_create_autocmd(all, { group = group, callback = callback })
  vim.api.nvim_create_autocmd("User", { group = group, pattern = "ExlTargetChanged", callback = callback })
end

return M
