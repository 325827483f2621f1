# Periods are numbers that grow by 1 from each to the next. Days and ISO weeks count from the start of 1970, and the
# others from the year 0.
months_in <- function(frequency) c(month = 1, quarter = 3, semester = 6, year = 12)[[frequency]]

# The day that says where a period belongs: a week's Thursday, or any other period's first day.
anchor_day <- function(periods, frequency) {
  if (frequency == "day") return(periods)
  if (frequency == "week") return(periods * 7)
  # Years that start in March have their leap day last.
  since_march <- periods * months_in(frequency) - 2
  years <- since_march %/% 12
  years * 365 + years %/% 4 - years %/% 100 + years %/% 400 + (153 * (since_march %% 12) + 2) %/% 5 - 719468
}

roll_up <- function(periods, from, to) {
  if (from == to) return(periods)
  if (to == "week") return((periods + 3) %/% 7)
  if (!from %in% c("day", "week")) return((periods * months_in(from)) %/% months_in(to))
  distinct <- unique(periods)
  date <- as.POSIXlt(.Date(anchor_day(distinct, from)))
  (((date$year + 1900) * 12 + date$mon) %/% months_in(to))[match(periods, distinct)]
}

# The first period of a finer frequency within each of these.
first_part <- function(periods, from, to) {
  if (from == to) return(periods)
  if (from == "week") return(periods * 7 - 3)
  if (to == "day") return(anchor_day(periods, from))
  if (to == "week") return((anchor_day(periods, from) + 6) %/% 7)
  periods * months_in(from) / months_in(to)
}

# A period's place in its year, from 1.
period_number <- function(periods, frequency) {
  periods - first_part(roll_up(periods, frequency, "year"), "year", frequency) + 1
}

# Reads periods of one frequency, spelt like 2015-01-31, 2020-W53, 2015-01, 2015-Q1, 2015-S1 or 2015.
period <- function(texts) {
  number_at <- function(first, last) suppressWarnings(as.numeric(substr(texts, first, last)))
  years <- number_at(1, 4)
  switch(gsub("[0-9]", "", texts[1]),
    "--" = anchor_day(years * 12 + number_at(6, 7) - 1, "month") + number_at(9, 10) - 1,
    "-W" = first_part(years, "year", "week") + number_at(7, 8) - 1,
    "-" = years * 12 + number_at(6, 7) - 1,
    "-Q" = years * 4 + number_at(7, 7) - 1,
    "-S" = years * 2 + number_at(7, 7) - 1,
    years
  )
}

# Members or numbers as text.
spelled <- function(x, type) {
  if (type == "text") return(x)
  if (type %in% c("int", "year")) return(sprintf(if (type == "int") "%.0f" else "%04.0f", x))
  if (type == "number") return(fifelse(as.numeric(sprintf("%.15g", x)) == x, sprintf("%.15g", x), sprintf("%.17g", x)))
  if (type == "day") {
    month <- roll_up(x, "day", "month")
    return(sprintf("%s-%02.0f", spelled(month, "month"), x - anchor_day(month, "month") + 1))
  }
  pattern <- c(week = "-W%02.0f", month = "-%02.0f", quarter = "-Q%.0f", semester = "-S%.0f")[[type]]
  sprintf(paste0("%04.0f", pattern), roll_up(x, type, "year"), period_number(x, type))
}
