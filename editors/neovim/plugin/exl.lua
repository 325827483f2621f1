if vim.fn.has("nvim-0.12") == 0 then
  vim.notify("The EXL plugin needs Neovim 0.12 or later.", vim.log.levels.WARN)
  return
end

vim.lsp.enable("exl")

vim.api.nvim_create_user_command("Exl", function(command)
  require("exl").execute(command.fargs[1], command.fargs[2])
end, {
  nargs = "+",
  desc = "Show generated code or data",
  complete = function(typed, line)
    return require("exl").complete(typed, line)
  end,
})

local highlights = {
  ExlInlineSql = "Comment",
  ExlInlineRule = "NonText",
  ExlHeading = "Title",
  ExlPassed = "DiagnosticOk",
  ExlFailed = "DiagnosticError",
  ExlNote = "DiagnosticWarn",
}
for name, link in pairs(highlights) do
  vim.api.nvim_set_hl(0, name, { link = link, default = true })
end
