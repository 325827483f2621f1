change_r <- function(values, start, frequency) c(NA, diff(values) * frequency + start[[2]])
