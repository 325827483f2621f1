# For each row, the number of its series.
series_numbers <- function(cube, time) {
  keys <- keys_of(cube)
  group_numbers(keys[names(keys) != time], nrow(cube))
}

# A cube sorted by series and time, and for each row: whether it starts a series, and whether it follows the row before.
as_series <- function(cube, time) {
  number <- series_numbers(cube, time)
  rows <- order(number, cube[[time]])
  times <- cube[[time]][rows]
  starts <- !duplicated(number[rows])
  follows <- !starts & times == shift(times) + 1
  list(cube = rows_of(cube, rows), value = cube$value[rows], time = times, starts = starts, follows = follows)
}

# Applies a function to the values of each group, and puts its results in their places.
within_groups <- function(values, group, transform) {
  if (length(values)) ave(values, group, FUN = transform) else values
}

opens_period <- function(periods, frequency, coarser) {
  periods == first_part(roll_up(periods, frequency, coarser), coarser, frequency)
}

# Accumulates from the start of each series, or of each coarser period, up to the first gap.
running <- function(accumulate, cube, time, frequency, coarser) {
  series <- as_series(cube, time)
  opens <- if (missing(coarser)) series$starts else opens_period(series$time, frequency, coarser)
  run <- cumsum(opens | !series$follows)
  keep_finite <- function(x) replace(x, cumsum(!is.finite(x)) > 0, NA_real_)
  totals <- within_groups(series$value, run, function(x) keep_finite(accumulate(x)))
  with_values(series$cube, fifelse(opens[match(run, run)], totals, NA_real_))
}

difference <- function(cube, time, frequency, coarser) {
  series <- as_series(cube, time)
  change <- fifelse(series$follows, series$value - shift(series$value), NA_real_)
  if (!missing(coarser)) change <- fifelse(opens_period(series$time, frequency, coarser), series$value, change)
  with_values(series$cube, change)
}

moving_sum <- function(cube, time, count) {
  if (count > nrow(cube)) return(keep(cube, FALSE))
  series <- as_series(cube, time)
  is_whole <- rowid(cumsum(!series$follows)) >= count
  with_values(series$cube, fifelse(is_whole, frollsum(series$value, count, algo = "exact"), NA_real_))
}

moving_avg <- function(cube, time, count) {
  totals <- moving_sum(cube, time, count)
  with_values(totals, totals$value / count)
}

# Repeats each row at as many periods as its span says, from its own on.
stretched <- function(cube, time, spans, original_rows) {
  if (sum(spans) - original_rows > 1e8) stop("a series operator would add over 100,000,000 keys", call. = FALSE)
  cube <- rows_of(cube, rep(seq_along(spans), spans))
  shifted(cube, time, sequence(spans) - 1)
}

# The periods that each row stands for: its own, and the gap after it if that is to be closed.
gap_spans <- function(series, max_gap) {
  distance <- shift(series$time, -1) - series$time
  fifelse(!shift(series$starts, -1, fill = TRUE) & distance <= max_gap + 1, distance, 1)
}

fill_gaps <- function(cube, time, max_gap = Inf) {
  series <- as_series(cube, time)
  stretched(series$cube, time, gap_spans(series, max_gap), nrow(cube))
}

interpolate_gaps <- function(cube, time, max_gap = Inf) {
  series <- as_series(cube, time)
  spans <- gap_spans(series, max_gap)
  filled <- stretched(series$cube, time, spans, nrow(cube))
  share <- (sequence(spans) - 1) / rep(spans, spans)
  rise <- rep(shift(series$value, -1) - series$value, spans)
  with_values(filled, filled$value + fifelse(share > 0, rise * share, 0))
}

densify <- function(cube, time, default) {
  if (!nrow(cube)) return(cube)
  extent <- range(cube[[time]])
  firsts <- with_column(keep(cube, !duplicated(series_numbers(cube, time))), time, extent[1])
  dense <- stretched(firsts, time, rep(diff(extent) + 1, nrow(firsts)), nrow(cube))
  with_values(dense, at(cube, dense, default))
}

latest_run <- function(cube, time) {
  series <- as_series(cube, time)
  run <- cumsum(!series$follows)
  keep(series$cube, run %in% run[shift(series$starts, -1, fill = TRUE)])
}

rebase <- function(cube, time, is_base) {
  in_base <- replace(cube$value, !is_base, NA_real_)
  base <- within_groups(in_base, series_numbers(cube, time), function(x) mean(x, na.rm = TRUE))
  with_values(cube, cube$value * 100 / base)
}

linear_trend <- function(cube, time) {
  fit <- function(y, x) mean(y) + slope(y, x) * deviations(x)
  rows <- as.numeric(seq_len(nrow(cube)))
  fitted <- within_groups(rows, series_numbers(cube, time), function(own) fit(cube$value[own], cube[[time]][own]))
  with_values(cube, fitted)
}
