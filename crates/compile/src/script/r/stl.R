# One part of each series' seasonal decomposition: "trend", "seasonal", "remainder" or "adjusted".
stl_part <- function(cube, time, part, decompose, cycle, window, scale = "linear") {
  series <- as_series(cube, time)
  if (any(!series$starts & !series$follows)) stop("stl cannot decompose a series with a gap", call. = FALSE)
  if (scale == "log" && any(series$value <= 0)) stop("stl with log needs positive values", call. = FALSE)
  part_of <- function(x) {
    if (length(x) <= 2 * cycle) stop("stl needs more than two periods of ", cycle, call. = FALSE)
    fit <- decompose(x, cycle, window)
    switch(part, adjusted = x - fit$seasonal, remainder = x - fit$seasonal - fit$trend, fit[[part]])
  }
  values <- within_groups(if (scale == "log") log(series$value) else series$value, cumsum(series$starts), part_of)
  with_values(series$cube, if (scale == "log") exp(values) else values)
}

plain_stl <- function(x, cycle, window) {
  parts <- stl(ts(x, frequency = cycle), s.window = window)$time.series
  list(seasonal = as.numeric(parts[, "seasonal"]), trend = as.numeric(parts[, "trend"]))
}

# The same as stl(robust = TRUE), but with the true median of the remainders, which stl misses on even lengths.
robust_stl <- function(x, cycle, window) {
  n <- length(x)
  width <- if (window == "periodic") 10 * n + 1 else window
  trend_width <- ceiling(1.5 * cycle / (1 - 1.5 / width)) %/% 2 * 2 + 1
  average <- function(y, count) frollmean(y, count, algo = "exact")[-seq_len(count - 1)]
  trend <- numeric(n)
  weights <- rep(1, n)
  for (pass in 1:16) {
    cycles <- numeric(n + 2 * cycle)
    for (phase in seq_len(cycle)) {
      own <- seq(phase, n, cycle)
      cycles[seq(phase, n + 2 * cycle, cycle)] <- smoothed_beyond((x - trend)[own], weights[own], width)
    }
    drift <- smoothed(average(average(average(cycles, cycle), cycle), 3), rep(1, n), cycle %/% 2 * 2 + 1, TRUE)
    seasonal <- cycles[cycle + seq_len(n)] - drift
    trend <- smoothed(x - seasonal, weights, trend_width, TRUE)
    errors <- abs(x - (trend + seasonal))
    weights <- tapered(errors, 6 * median(errors), 2)
  }
  if (window == "periodic") seasonal <- ave(seasonal, seq_len(n) %% cycle)
  list(seasonal = seasonal, trend = trend)
}

# Bisquare or tricube weights.
tapered <- function(distances, reach, power) {
  fifelse(distances <= 0.001 * reach, 1, fifelse(distances <= 0.999 * reach, (1 - (distances / reach)^power)^power, 0))
}

# The loess estimate at one place, from the window that starts at another. It is NaN if no point has weight.
local_fit <- function(y, weights, width, is_linear, place, start) {
  near <- start - 1 + seq_len(min(width, length(y)))
  reach <- max(abs(near - place)) + max(0, (width - length(y)) %/% 2)
  shares <- proportions(tapered(abs(near - place), reach, 3) * weights[near])
  offsets <- near - sum(shares * near)
  variance <- sum(shares * offsets^2)
  if (is_linear && isTRUE(sqrt(variance) > 0.001 * (length(y) - 1))) {
    shares <- shares * ((place - sum(shares * near)) / variance * offsets + 1)
  }
  sum(shares * y[near])
}

# Loess at every tenth of the width, with straight lines in between.
smoothed <- function(y, weights, width, is_linear) {
  n <- length(y)
  stops <- seq(1, n, min(ceiling(width / 10), n - 1))
  width <- width %/% 2 * 2 + 1
  places <- union(stops, n)
  starts <- pmax(1, pmin(pmin(places, max(stops)) - (width - 1) / 2, n - width + 1))
  fits <- mapply(function(place, start) local_fit(y, weights, width, is_linear, place, start), places, starts)
  approx(places, fifelse(is.na(fits), y[places], fits), seq_len(n))$y
}

# The same, and one more place at each end.
smoothed_beyond <- function(y, weights, width) {
  n <- length(y)
  inner <- smoothed(y, weights, width, FALSE)
  width <- width %/% 2 * 2 + 1
  before <- local_fit(y, weights, width, FALSE, 0, 1)
  after <- local_fit(y, weights, width, FALSE, n + 1, max(1, n - width + 1))
  c(if (is.na(before)) inner[1] else before, inner, if (is.na(after)) inner[n] else after)
}
