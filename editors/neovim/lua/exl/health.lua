local server = require("exl.server")

local M = {}

local function check_server()
  vim.health.start("Server")
  local program = server.program()
  if not program then
    return vim.health.error("The exl program was not found", server.HOW_TO_INSTALL)
  end
  local outcome = vim.system({ program, "--version" }, { text = true }):wait(5000)
  if outcome.code ~= 0 then
    return vim.health.error(program .. " does not run: " .. outcome.stderr, server.HOW_TO_INSTALL)
  end
  vim.health.ok(("%s at %s"):format(vim.trim(outcome.stdout), program))
  for _, client in ipairs(vim.lsp.get_clients({ name = "exl" })) do
    vim.health.info(("Running in %s for %s"):format(client.root_dir or "no project", client.settings.exl.target))
  end
end

---@param language string
local function check_parser(language)
  local outcome
  require("exl.treesitter").load(language, function(failure)
    outcome = { failure = failure }
  end)
  vim.wait(60000, function()
    return outcome ~= nil
  end)
  if outcome and not outcome.failure then
    vim.health.ok(language)
  else
    vim.health.error(language .. ": " .. (outcome and outcome.failure or "the parser is still being compiled"))
  end
end

function M.check()
  if vim.fn.has("nvim-0.12") == 0 then
    return vim.health.error("The plugin needs Neovim 0.12 or later")
  end
  check_server()
  vim.health.start("Highlighting")
  for _, language in ipairs(vim.lsp.config.exl.filetypes) do
    check_parser(language)
  end
end

return M
