# The mean of a group. Replace its three steps with your own.

# Turns one value into a state.
map <- function(value) c(value, 1)

# Joins the states of two neighbouring runs of values. It must be associative.
reduce <- function(a, b) a + b

# Turns the state of the whole group into its result.
finish <- function(state) state[[1]] / state[[2]]
