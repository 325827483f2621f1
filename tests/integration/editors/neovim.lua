-- A user's session in Neovim. It runs in a folder that holds the example projects.

local repository = vim.fs.normalize(debug.getinfo(1, "S").source:sub(2) .. "/../../../..")
vim.opt.runtimepath:append(repository .. "/editors/neovim")
vim.cmd("runtime! plugin/exl.lua ftdetect/exl.lua")

local function step(name, body)
  print(name)
  body()
  assert(vim.v.errmsg == "", vim.v.errmsg)
end

--- Waits until what `read` gives holds the text.
local function expect(read, text)
  local holds = vim.wait(30000, function()
    return read():find(text, 1, true) ~= nil
  end, 20)
  assert(holds, ("expected %q in:\n%s"):format(text, read()))
end

local function text_of(name)
  return function()
    local buffer = vim.fn.bufnr(name)
    return buffer == -1 and "" or table.concat(vim.api.nvim_buf_get_lines(buffer, 0, -1, false), "\n")
  end
end

local function title_of(name)
  return function()
    local window = vim.fn.bufwinid(name)
    return vim.api.nvim_eval_statusline(vim.wo[window].winbar, { winid = window, use_winbar = true }).str
  end
end

local function marks(namespace)
  return function()
    return vim.inspect(vim.api.nvim_buf_get_extmarks(0, vim.api.nvim_create_namespace(namespace), 0, -1, {
      details = true,
    }))
  end
end

local function diagnostics()
  local found = vim.diagnostic.get(0)
  return #found == 0 and "no diagnostics" or vim.inspect(found)
end

local function floating_text()
  local window = vim.b.lsp_floating_preview
  return window and vim.api.nvim_win_is_valid(window) and text_of(vim.api.nvim_win_get_buf(window))() or ""
end

-- A script has no main loop, so these two fire the events that it would.
local function go_to(text)
  vim.fn.cursor(1, 1)
  assert(vim.fn.search("\\V" .. text, "c") > 0, text)
  vim.api.nvim_exec_autocmds("CursorMoved", {})
end

local function replace(old, new)
  go_to(old)
  vim.api.nvim_set_current_line(vim.fn.substitute(vim.fn.getline("."), "\\V" .. old, new, ""))
  vim.api.nvim_exec_autocmds("TextChanged", {})
end

local function open(file)
  vim.cmd.edit({ file, bang = true })
  expect(function()
    local is_highlighted = vim.treesitter.highlighter.active[vim.fn.bufnr()] ~= nil
    return ("%d client, highlighted: %s"):format(#vim.lsp.get_clients({ bufnr = 0 }), is_highlighted)
  end, "1 client, highlighted: true")
end

local function completions_after(text)
  go_to(text .. "\\zs")
  local params = require("exl.server").cursor(0)
  return function()
    return vim.inspect(vim.lsp.buf_request_sync(0, "textDocument/completion", params, 10000))
  end
end

local function run_lens(line, command)
  go_to(line)
  local client = vim.lsp.get_clients({ bufnr = 0 })[1]
  local params = { textDocument = vim.lsp.util.make_text_document_params() }
  local lens = vim.iter(client:request_sync("textDocument/codeLens", params, 10000).result):find(function(lens)
    return lens.range.start.line == vim.fn.line(".") - 1 and lens.command.command == command
  end)
  client:exec_cmd(assert(lens, "no lens " .. command).command, { bufnr = vim.fn.bufnr() })
end

step("open a program", function()
  open("gdp/gdp.exl")
  assert(vim.treesitter.get_parser():parse()[1]:root():has_error() == false)
  assert(vim.treesitter.get_captures_at_pos(0, 1, 0)[1].capture:find("keyword"))
  expect(function()
    return vim.inspect(vim.lsp.inlay_hint.get({ bufnr = 0 }))
  end, "region")
end)

step("break it, and take the fix", function()
  replace("RGDPPC * PQR", "RGDPPC * PQRR")
  expect(diagnostics, "unknown-name")
  go_to("PQRR")
  vim.lsp.buf.code_action({ apply = true, context = { only = { "quickfix" } } })
  expect(text_of("%"), "RGDPPC * PQR\n")
  expect(diagnostics, "no diagnostics")
end)

step("hover the tgd", function()
  go_to("\\^GDP :=")
  vim.lsp.buf.hover()
  expect(floating_text, "→ GDP(")
  vim.cmd.fclose()
end)

step("complete a dimension", function()
  expect(completions_after("sum(RGDP, group by "), 'label = "region"')
end)

step("rename", function()
  go_to("GDPT :=")
  vim.lsp.buf.rename("TREND")
  expect(text_of("%"), "(TREND - shift(TREND, 1)) * 100 / TREND")
end)

step("the split follows the cursor, the typing and the target", function()
  run_lens("\\^GDP :=", "exl.showSql")
  expect(text_of("exl://code"), "GROUP BY")
  go_to("PM := ")
  expect(text_of("exl://code"), "0.2")
  replace("PM2 * 0.2", "PM2 * 0.375")
  expect(text_of("exl://code"), "0.375")
  vim.cmd("Exl target postgres")
  expect(title_of("exl://code"), "PM · postgres")
  vim.cmd.only()
end)

step("SQL as virtual lines", function()
  vim.cmd("Exl inline")
  expect(marks("exl.inline"), "0.375")
  vim.cmd("Exl inline")
  assert(marks("exl.inline")() == "{}")
end)

step("preview the unsaved text, and sort it", function()
  go_to("PM := ")
  vim.cmd("Exl preview")
  expect(title_of("exl://data"), "PM · 16 rows")
  local first = tonumber(vim.fn.readfile("gdp/data/forecast.csv")[2]:match(",(.*)"))
  expect(text_of("exl://data"), tostring(first * 0.375))
  vim.fn.win_gotoid(vim.fn.bufwinid("exl://data"))
  vim.cmd.normal("ss")
  assert(vim.fn.getline(2):find("2024-Q4", 1, true), vim.fn.getline(2))
  vim.cmd.normal("q")
end)

step("a check shows its offenders", function()
  open("markup/main.exl")
  run_lens("assert positive", "exl.runCheck")
  expect(title_of("exl://data"), "positive · failed · 1 offender")
  expect(text_of("exl://data"), "%{1+1}")
end)

step("a wrangle file", function()
  open("orders/shop.wrangle")
  expect(completions_after('t"customer.address.'), 'label = "country"')
  replace("address.country", "address.contry")
  expect(diagnostics, "unknown-field")
  replace("address.contry", "address.country")
  expect(diagnostics, "no diagnostics")
  vim.cmd("Exl preview")
  expect(text_of("exl://data"), "equipment")
end)

step("an ATLaS file", function()
  open("tally/tally.atlas")
  assert(vim.treesitter.get_parser():parse()[1]:root():has_error() == false)
  replace("acc + Next", "ac + Next")
  expect(diagnostics, "unknown-column")
end)

step("hints follow the window through a long file", function()
  local lines = { 'cube A(k: text) -> v from values (("a", 1))' }
  for number = 1, 2000 do
    table.insert(lines, ("A%d := A * %d"):format(number, number))
  end
  vim.fn.mkdir("long")
  vim.fn.writefile(lines, "long/main.exl")
  open("long/main.exl")
  go_to("A1900 :=")
  vim.api.nvim_exec_autocmds("WinScrolled", { buffer = 0 })
  expect(function()
    local line = { start = { line = 1900, character = 0 }, ["end"] = { line = 1901, character = 0 } }
    return vim.inspect(vim.lsp.inlay_hint.get({ bufnr = 0, range = line }))
  end, "(k)")
end)

step("check the plugin's health", function()
  vim.cmd.checkhealth("exl")
  expect(text_of("%"), "OK wrangle")
  assert(not text_of("%")():find("ERROR"), text_of("%")())
end)
