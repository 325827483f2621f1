setup <- function() stop_words <<- "the"

words_r <- function(text) {
  cat("a line without its end")
  sum(!strsplit(text, " ")[[1]] %in% stop_words)
}
