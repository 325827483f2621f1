# Loads one function and runs it on batches. `job.rs` describes the exchange. It needs no package.
# The script gets the global environment, which this code does not see.
local(envir = new.env(parent = baseenv()), {
  given <- commandArgs(trailingOnly = TRUE)
  folder <- given[[1]]
  name <- given[[2]]
  skeleton <- given[[3]]
  returns <- given[[4]]
  path <- given[[5]]

  options(warn = 1)
  if (!l10n_info()[["UTF-8"]]) suppressWarnings(Sys.setlocale("LC_CTYPE", "C.UTF-8"))
  orders <- file("stdin", "r")
  progress <- file(file.path(folder, "progress"), "r+b")
  argument <- 0L

  # Positions count from 1 here, with 0 for none. Seeking also flushes.
  report <- function(element = 0L) {
    writeBin(c(argument, element) - 1L, progress)
    seek(progress, 0, rw = "write")
  }

  defined <- function(name) get0(name, globalenv(), mode = "function", inherits = FALSE)

  required <- function(name) {
    if (is.null(defined(name))) stop(sprintf("the file defines no function `%s`", name), call. = FALSE)
    defined(name)
  }

  load <- function() {
    lines <- sub("^\ufeff", "", readLines(path, warn = FALSE, encoding = "UTF-8"))
    eval(parse(text = lines, srcfile = srcfilecopy(path, lines), keep.source = TRUE), globalenv())
    for (needed in if (skeleton == "reduce") c("map", "reduce") else name) required(needed)
    if (name != "setup" && !is.null(defined("setup"))) by_name("setup")()
    raw()
  }

  # Calls a function of the script by its name, which a traceback then shows.
  by_name <- function(name) eval(call("function", as.pairlist(alist(... = )), call(name, quote(...))), globalenv())

  fold <- function(first, values) {
    combine <- by_name("reduce")
    for (element in seq_along(values)) {
      report(element)
      mapped <- first(values[[element]])
      state <- if (element == 1L) mapped else combine(state, mapped)
    }
    report()
    state
  }

  finish <- function(state) if (is.null(defined("finish"))) state else by_name("finish")(state)

  series <- function(series) {
    parameters <- formals(args(defined(name)))[-1]
    has_no_default <- vapply(parameters, function(default) identical(default, quote(expr = )), NA)
    facts <- intersect(names(parameters)[has_no_default], c("periods", "start", "frequency"))
    do.call(by_name(name), c(list(series$values), series[facts]))
  }

  operation <- function(wanted) {
    switch(wanted,
      map = by_name(name),
      series = series,
      reduce = function(values) finish(fold(by_name("map"), values)),
      part = function(values) rawToChar(serialize(fold(by_name("map"), values), NULL, ascii = NA)),
      merge = function(states) finish(fold(function(state) unserialize(charToRaw(state)), states))
    )
  }

  quoted <- function(texts) {
    texts <- gsub("([\"\\\\])", "\\\\\\1", enc2utf8(texts))
    if (any(grepl("[\001-\037]", texts))) {
      for (code in 1:31) texts <- gsub(intToUtf8(code), sprintf("\\u%04x", code), texts, fixed = TRUE)
    }
    sprintf("\"%s\"", texts)
  }

  # The JSON of each element of a plain vector.
  cells <- function(values) {
    texts <- if (inherits(values, "POSIXt")) {
      micros <- round(as.numeric(as.POSIXct(values)) * 1e6)
      seconds <- format(.POSIXct(micros %/% 1e6, "UTC"), "%Y-%m-%dT%H:%M:%S")
      sprintf("\"%s.%06.0f\"", seconds, micros %% 1e6)
    } else if (is.logical(values)) {
      tolower(values)
    } else if (is.numeric(values)) {
      ifelse(is.finite(values), sprintf("%.17g", as.double(values)), "null")
    } else if (is.character(values) || is.factor(values) || inherits(values, "Date")) {
      quoted(as.character(values))
    } else {
      stop(sprintf("it returned a `%s`, which a record or a cube cannot hold", class(values)[[1]]), call. = FALSE)
    }
    replace(texts, is.na(values), "null")
  }

  bracketed <- function(open, parts, close) paste0(open, paste(parts, collapse = ","), close)

  # R has no single values, so `shape` says when a vector of one is an array, and when one with names is a struct.
  json <- function(value, shape = "any") {
    if (is.null(value)) return("null")
    is_list <- is.list(value) && !inherits(value, "POSIXt")
    parts <- if (is_list) vapply(value, json, "") else cells(value)
    if (shape != "array" && !is.null(names(value)) && (is_list || shape == "struct")) {
      bracketed("{", paste0(quoted(names(value)), ":", parts, recycle0 = TRUE), "}")
    } else if (is_list || shape == "array" || length(parts) > 1) {
      bracketed("[", parts, "]")
    } else {
      c(parts, "null")[[1]]
    }
  }

  written <- function(results, shape) {
    are_all <- function(test) !shape %in% c("array", "struct") && all(lengths(results) == 1L, vapply(results, test, NA))
    if (are_all(is.numeric)) return(c(charToRaw("d"), writeBin(as.double(unlist(results)), raw())))
    parts <- if (are_all(is.character) || are_all(is.logical)) {
      cells(unlist(results))
    } else {
      vapply(seq_along(results), function(position) {
        argument <<- position
        report()
        json(results[[position]], shape)
      }, "")
    }
    charToRaw(paste0("j", bracketed("[", parts, "]")))
  }

  run <- function(wanted, mode) {
    request <- file.path(folder, "request")
    arguments <- unserialize(readBin(request, "raw", file.size(request)))
    strict <- operation(wanted)
    call <- if (mode == "lenient") function(value) tryCatch(strict(value), error = function(error) NULL) else strict
    results <- vector("list", length(arguments))
    for (position in seq_along(arguments)) {
      argument <<- position
      report()
      results[position] <- list(call(arguments[[position]]))
    }
    reply <- written(results, switch(wanted, series = "array", part = "string", returns))
    argument <<- 0L
    report()
    reply
  }

  # The calls from the script's first one on, each with the line that made it.
  explained <- function(error, calls) {
    calls <- calls[seq_len(max(0, match(".handleSimpleError", heads(calls), length(calls)) - 1))]
    places <- vapply(calls, function(call) {
      reference <- attr(call, "srcref")
      if (is.null(reference)) "" else sprintf(" at %s:%d", attr(reference, "srcfile")$filename, reference[[1]])
    }, "")
    is_entry <- vapply(calls, function(call) identical(as.list(call)[-1], list(quote(...))), NA)
    is_shown <- cumsum(is_entry | nzchar(places)) > 0
    lines <- sprintf("  %s()%s", heads(calls), places)[is_shown]
    c(if (any(is_shown)) "Traceback (most recent call last):", utils::tail(lines, 20), paste("Error:", conditionMessage(error)))
  }

  heads <- function(calls) vapply(calls, function(call) deparse(call[[1]], nlines = 1L), "")

  answer <- function(work) {
    calls <- list()
    reply <- tryCatch(withCallingHandlers(work, error = function(error) calls <<- sys.calls()), error = function(error) {
      charToRaw(enc2utf8(paste0("e", paste(explained(error, calls), collapse = "\n"))))
    })
    writeBin(reply, file.path(folder, "reply"))
    # An output that the script has diverted stays so, but for this line.
    is_diverted <- sink.number() > 0
    if (is_diverted) sink(getConnection(1))
    cat("\001exl: done\001\n")
    if (is_diverted) sink()
    flush(getConnection(1))
    reply
  }

  is_loaded <- length(answer(load())) == 0
  while (length(order <- readLines(orders, n = 1L)) > 0) {
    words <- strsplit(order, " ", fixed = TRUE)[[1]]
    if (is_loaded) answer(run(words[[1]], words[[2]]))
  }
})
