-- Uses the server as a person would. Neovim has the manual's set-up, and shaders/dish.wgsl open.

-- Only ever reached when something is broken.
local PATIENCE_MS = 180000

local function wait_for(what, holds)
  assert(vim.wait(PATIENCE_MS, holds, 10), "never saw " .. what)
end

local function press(keys)
  vim.api.nvim_feedkeys(vim.api.nvim_replace_termcodes(keys, true, false, true), "mx", false)
end

local function go_to(text)
  assert(vim.fn.search("\\V" .. text, "cw") > 0, "there is no " .. text)
end

local function rest_of_line()
  return vim.api.nvim_get_current_line():sub(vim.fn.col("."))
end

local function replace(from, to)
  go_to(from)
  vim.api.nvim_set_current_line((vim.api.nvim_get_current_line():gsub(vim.pesc(from), to, 1)))
end

local function mistake(from, to, at)
  replace(from, to)
  wait_for("a diagnostic for " .. to, function() return #vim.diagnostic.get(0) == 1 end)
  local diagnostic = vim.diagnostic.get(0)[1]
  vim.api.nvim_win_set_cursor(0, { diagnostic.lnum + 1, diagnostic.col })
  assert(vim.startswith(rest_of_line(), at), "the diagnostic is at " .. rest_of_line())
  return diagnostic.message
end

local function mend(from, to)
  replace(from, to)
  wait_for("the diagnostic go", function() return #vim.diagnostic.get(0) == 0 end)
end

local function jump(from, file, to)
  go_to(from)
  press("gd")
  wait_for("a jump to " .. file, function() return vim.fn.expand("%:t") == file end)
  assert(vim.startswith(rest_of_line(), to), "the jump ended at " .. rest_of_line())
end

local function floating_text()
  for _, window in ipairs(vim.api.nvim_list_wins()) do
    if vim.api.nvim_win_get_config(window).relative ~= "" then
      return table.concat(vim.api.nvim_buf_get_lines(vim.api.nvim_win_get_buf(window), 0, -1, false), "\n")
    end
  end
  return ""
end

local function session()
  local message = mistake("params.feed", "/* 🐜é */ params.fede", "fede")
  assert(message:find("did you mean `feed`?", 1, true), message)

  -- Completion, while the text is broken. Insert mode ends with the keys, so the list is asked for directly.
  assert(vim.bo.omnifunc == "v:lua.vim.lsp.omnifunc")
  go_to("ede")
  local params = vim.lsp.util.make_position_params(0, "utf-16")
  local _, response = next(vim.lsp.buf_request_sync(0, "textDocument/completion", params, PATIENCE_MS))
  local item = response.result.items[1]
  assert(item.label == "feed", vim.inspect(item))
  vim.lsp.util.apply_text_edits({ item.textEdit }, vim.api.nvim_get_current_buf(), "utf-16")
  mend("/* 🐜é */ params.feedede", "/* 🐜é */ params.feed")

  go_to("dish_at")
  press("K")
  wait_for("the hover", function() return floating_text():find("32 × 32", 1, true) ~= nil end)

  jump("feed", "dish.ron", '"feed": F32')
  mistake("edges: Wrap", "edges: Warp", "Warp")
  mend("edges: Warp", "edges: Wrap")
  jump('advance"', "plain.wgsl", "advance(")
  jump("heavier", "motes.wgsl", "heavier(mote: Mote)")

  go_to("MOTES")
  press("gr")
  wait_for("the references", function() return #vim.fn.getqflist() == 3 end)

  local clients = (vim.lsp.get_clients or vim.lsp.get_active_clients)()
  assert(#clients == 1, "the files should share one server")
end

local passed, failure = xpcall(session, debug.traceback)
io.stdout:write(passed and "every step passed" or failure, "\n")
vim.cmd(passed and "qall!" or "cquit")
