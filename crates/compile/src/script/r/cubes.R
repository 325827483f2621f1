# A table of the given columns.
table_of <- function(...) setDT(list(...))

# A cube without dimensions.
constant <- function(number) present(table_of(value = number))

# The columns of a cube that hold its keys.
keys_of <- function(cube) as.list(cube)[setdiff(names(cube), c("value", "value2"))]

rows_of <- function(cube, rows) setDT(lapply(cube, function(column) column[rows]))

# The tuples at which the condition is true.
keep <- function(cube, condition) rows_of(cube, which(rep_len(condition, nrow(cube))))

with_column <- function(cube, name, column) {
  columns <- as.list(cube)
  columns[[name]] <- rep_len(column, nrow(cube))
  setDT(columns)
}

# A value that is not finite is absent, and has no row.
present <- function(cube) {
  cube <- with_column(cube, "value", as.numeric(cube$value))
  if (all(is.finite(cube$value))) cube else keep(cube, is.finite(cube$value))
}

# The keys of a cube, with other values.
with_values <- function(cube, values) present(with_column(cube, "value", values))

# For each row of the wanted columns, the equal row of the known ones, or NA.
matching_rows <- function(known, wanted) {
  names(known) <- names(wanted) <- paste0("key", seq_along(known))
  if (identical(known, wanted)) return(seq_along(known$key1))
  known <- as.data.table(known)
  wanted <- as.data.table(wanted)
  known[wanted, on = names(known), which = TRUE]
}

# The values of a cube at the keys of another table.
at <- function(cube, table, default = NA_real_) {
  keys <- keys_of(cube)
  rows <- if (length(keys)) matching_rows(keys, as.list(table)[names(keys)]) else rep(1L, nrow(table))
  values <- cube$value[rows]
  replace(values, is.na(values), default)
}

# Numbers the distinct rows of some columns from 1, in their order.
group_numbers <- function(columns, count) {
  if (!length(columns) || !count) return(rep(1L, count))
  frankv(unname(columns), ties.method = "dense")
}

# Every key of any cube, with the value of the first that has it.
coalesce <- function(...) {
  stacked <- rbindlist(list(...), use.names = TRUE)
  keep(stacked, !duplicated(group_numbers(keys_of(stacked), nrow(stacked))))
}

slice_at <- function(cube, dimension, member) {
  cube <- keep(cube, cube[[dimension]] == member)
  setDT(as.list(cube)[names(cube) != dimension])
}

extended <- function(cube, dimension, member) with_column(cube, dimension, member)

renamed <- function(cube, old, new) {
  columns <- as.list(cube)
  names(columns)[match(old, names(columns))] <- new
  setDT(columns)
}

shifted <- function(cube, dimension, steps) with_column(cube, dimension, cube[[dimension]] + steps)

# The result, provided that it has every key of the leftmost cube.
strict <- function(result, leftmost, statement, dimensions = character()) {
  keys <- keys_of(leftmost)
  kept <- if (length(keys)) unique(setDT(as.list(result)[names(keys)])) else result
  is_lost <- if (length(keys)) is.na(matching_rows(keys_of(kept), keys)) else !nrow(result)
  lost <- keep(leftmost, is_lost)
  if (nrow(lost)) stop("strict in ", statement, " loses a key", first_key(lost, dimensions), call. = FALSE)
  result
}

# Why an assertion fails at the keys of a cube, or NULL if it holds.
breach <- function(name, cube, holds, dimensions) {
  offenders <- keep(cube, is.na(holds) | !holds)
  if (!nrow(cube)) return(paste("the assertion", name, "has no key to check"))
  if (nrow(offenders)) paste0("the assertion ", name, " fails", first_key(offenders, dimensions))
}

assert_that <- function(name, cube, holds, dimensions = character()) {
  reason <- breach(name, cube, holds, dimensions)
  if (!is.null(reason)) stop(reason, call. = FALSE)
}

warn_unless <- function(name, cube, holds, dimensions = character()) {
  reason <- breach(name, cube, holds, dimensions)
  if (!is.null(reason)) warning(reason, call. = FALSE, immediate. = TRUE)
}

first_key <- function(cube, dimensions) {
  types <- column_types(dimensions)
  types <- types[names(types) != "value"]
  if (!length(types)) return("")
  members <- vapply(names(types), function(name) spelled(cube[[name]][1], types[[name]]), "")
  paste0(" at ", paste(names(types), "=", members, collapse = ", "))
}
