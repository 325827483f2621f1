# Gets one series in time order, and gives as many results.
NAME <- function(values, start, frequency) {
  series <- ts(values, start = start, frequency = frequency)
  as.numeric(series - series[[1]])
}
