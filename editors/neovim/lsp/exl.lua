---@param module string
---@return fun(command: lsp.Command, context: table)
local function opens(module)
  return function(command, context)
    require(module).open(context.bufnr, command.arguments[1])
  end
end

---@type vim.lsp.Config
return {
  cmd = { "exl", "lsp" },
  filetypes = { "exl", "wrangle", "atlas" },
  root_markers = { "exl.toml" },
  settings = { exl = { target = "duckdb" } },
  commands = {
    ["exl.showSql"] = opens("exl.side"),
    ["exl.preview"] = opens("exl.preview"),
    ["exl.runCheck"] = opens("exl.preview"),
  },
  on_attach = function(_, buffer)
    vim.lsp.inlay_hint.enable(true, { bufnr = buffer })
    vim.lsp.codelens.enable(true, { bufnr = buffer })
    require("exl.server").report_scrolling(buffer)
  end,
}
