-- The file types' set-up and the :Exl command.

local server = require("exl.server")

local M = {}

---@type table<string, fun(buffer: integer, argument: string?)>
local subcommands = {
  sql = function(buffer)
    require("exl.side").open(buffer)
  end,
  inline = function(buffer)
    require("exl.inline").toggle(buffer)
  end,
  preview = function(buffer)
    require("exl.preview").open(buffer)
  end,
  target = function(buffer, name)
    if name then
      return server.set_target(buffer, name)
    end
    vim.ui.select(server.targets(buffer), { prompt = "The target of generated code" }, function(picked)
      if picked then
        server.set_target(buffer, picked)
      end
    end)
  end,
}

local function subcommand_names()
  local names = vim.tbl_keys(subcommands)
  table.sort(names)
  return names
end

---@param options table<string, string> the buffer options that differ between the languages
function M.start_buffer(options)
  vim.bo.commentstring, vim.bo.comments = options.commentstring, options.comments
  vim.bo.expandtab, vim.bo.shiftwidth = true, 4
  vim.b.undo_ftplugin = "setlocal commentstring< comments< expandtab< shiftwidth<"
  require("exl.treesitter").start(vim.api.nvim_get_current_buf())
  if not server.program() then
    vim.notify_once("The exl program was not found. " .. server.HOW_TO_INSTALL, vim.log.levels.WARN)
  end
end

---@param name string
---@param argument string?
function M.execute(name, argument)
  local buffer = vim.api.nvim_get_current_buf()
  if not subcommands[name] then
    vim.notify(":Exl takes one of " .. table.concat(subcommand_names(), ", "), vim.log.levels.ERROR)
  elseif not server.client(buffer) then
    vim.notify("No EXL server is attached to this buffer. See :checkhealth exl", vim.log.levels.ERROR)
  else
    subcommands[name](buffer, argument)
  end
end

---@param typed string
---@param line string
---@return string[]
function M.complete(typed, line)
  local choices = line:match("%starget%s") and server.targets(0) or subcommand_names()
  return vim.tbl_filter(function(choice)
    return vim.startswith(choice, typed)
  end, choices)
end

return M
