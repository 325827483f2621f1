# A locally weighted regression over time.
smooth <- function(values) lowess(values, f = 0.5)$y
