vim.filetype.add({ extension = { exl = "exl", wrangle = "wrangle", atlas = "atlas" } })
