# Runs once in each worker. Load a model or a word list here.
setup <- function() {
}

# Gets one value and gives one result, or NA for no result.
NAME <- function(value) {
  if (is.character(value)) nchar(value) else value
}
