# An infinity is absent, and must not come back as a number.
finite <- function(x) replace(x, !is.finite(x), NA_real_)

ln <- function(x) log(replace(x, which(x <= 0), NA_real_))

square_root <- function(x) sqrt(replace(x, which(x < 0), NA_real_))

log_to_base <- function(base, x) ln(x) / finite(ln(base))

# R would make 1 of NA^0 and of 1^NA.
power_of <- function(x, exponent) replace(x^exponent, !is.finite(x) | !is.finite(exponent), NA_real_)

least <- function(x, y) pmin(finite(x), finite(y))

greatest <- function(x, y) pmax(finite(x), finite(y))

# Halves go away from zero.
rounded <- function(x, digits) sign(x) * floor(abs(x) * 10^digits + 0.5) / 10^digits

defined <- function(x) is.finite(x)

# One of two values, or NA where the condition is unknown.
pick <- function(condition, yes, no) {
  if (length(condition) != 1) return(fifelse(condition, yes, no))
  if (is.na(condition)) NA_real_ else if (condition) yes else no
}

# A member once for each item of a column.
repeated <- function(member, column) rep(member, length(column))

text_start <- function(text, count) substr(text, 1, count)

text_length <- function(text) as.numeric(nchar(text))

# Negative, zero or positive, by code point and whatever the locale.
text_order <- function(left, right) {
  places <- group_numbers(list(c(left, right)), length(left) + length(right))
  places[seq_along(left)] - places[length(left) + seq_along(right)]
}

covers <- function(mapping, ...) !is.na(matching_rows(keys_of(mapping), list(...)))

# What a mapping makes of some members, all of which it must cover.
mapped <- function(mapping, ...) {
  rows <- matching_rows(keys_of(mapping), list(...))
  if (anyNA(rows)) {
    members <- vapply(list(...), function(column) as.character(column[is.na(rows)][1]), "")
    key <- paste(names(keys_of(mapping)), "=", members, collapse = ", ")
    stop("the mapping ", deparse(substitute(mapping)), " has no value at ", key, call. = FALSE)
  }
  mapping$value[rows]
}

# It gives an arbitrary member where the mapping has none.
mapped_if_covered <- function(mapping, ...) mapping$value[fcoalesce(matching_rows(keys_of(mapping), list(...)), 1L)]

ceil <- function(x) ceiling(x)
