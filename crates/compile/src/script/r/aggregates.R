# An aggregate of whole columns, which is absent if they are empty.
overall <- function(aggregate, ...) constant(if (length(..1)) aggregate(...) else NA_real_)

# The keys of a cube at which both columns have a number. The second is called value2.
paired <- function(cube, values, values2) {
  pairs <- with_column(with_column(cube, "value", values), "value2", values2)
  keep(pairs, is.finite(values) & is.finite(values2))
}

quantile_at <- function(x, probability) quantile(x, probability, names = FALSE)

earliest <- function(x, time) x[which.min(time)]

latest <- function(x, time) x[which.max(time)]

weighted_mean <- function(x, weights) sum(x * weights) / sum(weights)

# Measured from the first value, so that equal values have no spread at all.
deviations <- function(x) (x - x[1]) - mean(x - x[1])

slope <- function(y, x) sum(deviations(y) * deviations(x)) / sum(deviations(x)^2)

intercept <- function(y, x) mean(y) - slope(y, x) * mean(x)

correlation <- function(y, x) {
  sum(deviations(y) * deviations(x)) / (sqrt(sum(deviations(x)^2)) * sqrt(sum(deviations(y)^2)))
}

# The largest value of each group is 1, and ties share a place.
ranked <- function(cube, ...) {
  group <- group_numbers(list(...), nrow(cube))
  if (!nrow(cube)) return(cube)
  with_values(cube, frankv(list(group, -cube$value), ties.method = "min") - frankv(group, ties.method = "min") + 1)
}

# Leaves out each group in which a series has fewer periods than needed, which is a number or "all". The last arguments
# are the groups besides time.
complete_groups <- function(cube, time, frequency, coarser, needed, ...) {
  whole <- roll_up(cube[[time]], frequency, coarser)
  if (needed == "all") needed <- first_part(whole + 1, coarser, frequency) - first_part(whole, coarser, frequency)
  stretch <- group_numbers(keys_of(with_column(cube, time, whole)), nrow(cube))
  group <- group_numbers(list(whole, ...), nrow(cube))
  keep(cube, !group %in% group[tabulate(stretch)[stretch] < needed])
}
