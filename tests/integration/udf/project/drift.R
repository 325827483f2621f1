map <- function(value) c(1, value, value)
reduce <- function(a, b) a + b + c(0, 0, a[[1]] * b[[2]])
finish <- function(state) state[[3]]
