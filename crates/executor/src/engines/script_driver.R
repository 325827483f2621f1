# The session's side of the exchange. Rows travel in two files: every column as doubles, one after another, and the
# texts that some of those numbers count from 0, each ending in a NUL.

exl_take <- function(variable, columns, is_text) {
  numbers <- readBin("numbers.bin", "double", file.size("numbers.bin") / 8)
  bytes <- readBin("texts.bin", "raw", file.size("texts.bin"))
  texts <- readBin(bytes, "character", sum(bytes == 0))
  Encoding(texts) <- "UTF-8"
  count <- length(numbers) / length(columns)
  column <- function(place) {
    items <- numbers[(place - 1) * count + seq_len(count)]
    if (is_text[[place]]) texts[items + 1] else items
  }
  assign(variable, setDT(setNames(lapply(seq_along(columns), column), unlist(columns))), globalenv())
}

exl_give <- function(variable, columns) {
  cube <- as.list(get(variable, globalenv()))[unlist(columns)]
  texts <- unique(as.character(unlist(Filter(is.character, cube), use.names = FALSE)))
  numbers <- lapply(cube, function(column) if (is.character(column)) chmatch(column, texts) - 1 else column)
  writeBin(as.numeric(unlist(numbers, use.names = FALSE)), "numbers.bin")
  writeBin(enc2utf8(texts), "texts.bin", useBytes = TRUE)
}

exl_forget <- function(variables) rm(list = unlist(variables), envir = globalenv())

exl_serve <- function() {
  report <- function(fault) cat("exl: fault", conditionMessage(fault), "\n")
  tryCatch(source("request.txt"), error = report)
  cat("exl: done\n")
  flush(stdout())
}
