# Turns texts like "geo: text" into the type of each column, by its name.
column_types <- function(dimensions) {
  types <- setNames(sub(".*: ", "", dimensions), sub(": [a-z]+$", "", dimensions))
  if ("value" %in% names(types)) types else c(types, value = "number")
}

# In a file, an apostrophe keeps a spreadsheet from running a key as a formula.
formula_start <- function() "'*([=@\t\r][\\s\\S]|[-+](?![0-9]*[.]?[0-9]*$))"

read_cube <- function(file, dimensions = character(), headings = names(column_types(dimensions))) {
  # fread would go on without the rows that it warns of.
  cells <- withCallingHandlers(
    fread(file = file, sep = ",", header = TRUE, colClasses = "character", na.strings = NULL, strip.white = FALSE,
          encoding = "UTF-8", blank.lines.skip = TRUE),
    warning = function(fault) stop(file, ": ", conditionMessage(fault), call. = FALSE)
  )
  # fread leaves quotes doubled.
  undoubled <- function(texts) gsub('""', '"', texts, fixed = TRUE)
  unguarded <- function(texts) sub(paste0("^'(?=", formula_start(), ")"), "", texts, perl = TRUE)
  column <- function(type, heading) {
    place <- match(heading, unguarded(undoubled(names(cells))))
    if (is.na(place)) stop(file, " has no column ", heading, call. = FALSE)
    texts <- undoubled(cells[[place]])
    if (type == "text") return(unguarded(texts))
    numbers <- if (type %in% c("number", "int")) suppressWarnings(as.numeric(texts)) else period(texts)
    is_valid <- if (type == "number") is.finite(numbers) | texts %in% c("", "NA") else spelled(numbers, type) == texts
    bad <- which(!is_valid | (type != "number" & is.na(numbers)))[1]
    if (!is.na(bad)) stop(file, ", row ", bad + 1, ": cannot read ", texts[bad], " as ", type, call. = FALSE)
    numbers
  }
  cube <- setDT(Map(column, column_types(dimensions), headings))
  cube <- keep(cube, !is.na(cube$value))
  if (anyDuplicated(group_numbers(keys_of(cube), nrow(cube)))) stop(file, " repeats a key", call. = FALSE)
  cube
}

write_cube <- function(cube, file, dimensions = character(), headings = names(column_types(dimensions))) {
  types <- column_types(dimensions)
  cube <- rows_of(cube, order(group_numbers(as.list(cube)[names(types)], nrow(cube))))
  guarded <- function(texts) sub(paste0("^(?=", formula_start(), ")"), "'", texts, perl = TRUE)
  column <- function(name, type) if (type == "text") guarded(cube[[name]]) else spelled(cube[[name]], type)
  dir.create(dirname(file), showWarnings = FALSE)
  quoted <- function(texts) sub('^([\\s\\S]*[",;\t\r\n][\\s\\S]*|)$', '"\\1"', gsub('"', '""', texts), perl = TRUE)
  fwrite(setNames(lapply(Map(column, names(types), types), quoted), quoted(guarded(headings))), file, quote = FALSE)
}
