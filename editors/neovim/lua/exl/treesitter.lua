-- Highlighting with the grammars of this checkout. Each parser is compiled when it is first needed.

local M = {}

local this_file = vim.fn.resolve(vim.fs.abspath(debug.getinfo(1, "S").source:sub(2)))
local grammars = vim.fs.normalize(this_file .. "/../../../../../tree-sitter-exl")

---@type table<string, fun(failure: string?)[]> those who wait for a parser that is being compiled
local waiting = {}

---@param language string
---@param library string
---@param sources string[]
---@param on_done fun(failure: string?)
local function compile(language, library, sources, on_done)
  local compiler = vim.split(vim.env.CC or "cc", " ", { trimempty = true })
  if vim.fn.executable(compiler[1]) == 0 then
    return on_done(("the C compiler `%s` was not found"):format(compiler[1]))
  end
  vim.fn.mkdir(vim.fs.dirname(library), "p")
  -- Another Neovim may have the library loaded, so it is replaced and never written over.
  local unfinished = library .. "." .. vim.uv.os_getpid()
  local arguments = { "-shared", "-fPIC", "-O1", "-I", vim.fs.joinpath(grammars, language, "src"), "-o", unfinished }
  vim.system(vim.iter({ compiler, arguments, sources }):flatten():totable(), { text = true }, function(outcome)
    local failure = outcome.code ~= 0 and outcome.stderr or select(2, vim.uv.fs_rename(unfinished, library))
    vim.schedule(function()
      on_done(failure)
    end)
  end)
end

---@param language string
---@param library string
---@return string? failure
local function register(language, library)
  local is_loaded, failure = vim.treesitter.language.add(language, { path = library })
  if not is_loaded then
    return failure
  end
  local queries = vim.fs.joinpath(grammars, language, "queries")
  for file in vim.fs.dir(queries) do
    local name = file:gsub("%.scm$", "")
    if #vim.treesitter.query.get_files(language, name) == 0 then
      vim.treesitter.query.set(language, name, table.concat(vim.fn.readfile(vim.fs.joinpath(queries, file)), "\n"))
    end
  end
end

---@param language string
---@param on_done fun(failure: string?)
function M.load(language, on_done)
  local sources = vim.fn.globpath(vim.fs.joinpath(grammars, language, "src"), "*.c", true, true)
  if #sources == 0 then
    return on_done("there is no grammar in " .. vim.fs.joinpath(grammars, language))
  end
  local library = vim.fs.joinpath(vim.fn.stdpath("cache"), "exl", language .. ".so")
  if vim.fn.getftime(library) >= vim.fn.max(vim.tbl_map(vim.fn.getftime, sources)) then
    return on_done(register(language, library))
  elseif waiting[language] then
    return table.insert(waiting[language], on_done)
  end
  waiting[language] = { on_done }
  compile(language, library, sources, function(failure)
    failure = failure or register(language, library)
    for _, callback in ipairs(waiting[language]) do
      callback(failure)
    end
    waiting[language] = nil
  end)
end

---@param buffer integer
function M.start(buffer)
  local language = vim.bo[buffer].filetype
  M.load(language, function(failure)
    if failure then
      vim.notify_once(("No %s highlighting: %s"):format(language, failure), vim.log.levels.WARN)
    elseif vim.api.nvim_buf_is_loaded(buffer) then
      vim.treesitter.start(buffer, language)
    end
  end)
end

return M
