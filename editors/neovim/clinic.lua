-- Sets nvim-dap up for clinic. Copy this file to ~/.config/nvim/lua, and put require("clinic") in init.lua.
local dap = require("dap")

vim.filetype.add({ extension = { cl = "opencl" } })

dap.adapters.clinic = { type = "executable", command = "clinic", args = { "dap" } }

dap.configurations.opencl = {
  {
    type = "clinic",
    request = "launch",
    name = "Debug kernels",
    cwd = "${workspaceFolder}",
    program = function()
      return vim.fn.input("Program: ", "", "file")
    end,
    args = function()
      return require("dap.utils").splitstr(vim.fn.input("Arguments: ", "", "file"))
    end,
  },
}
