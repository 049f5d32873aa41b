# Answer the benchmark's requests with mclust, in the manner of worker.py.
suppressPackageStartupMessages(library(mclust))

# The benchmark's .npy files have a header of 128 bytes.
read_npy <- function(path) {
  con <- file(path, "rb")
  on.exit(close(con))
  header <- rawToChar(readBin(con, "raw", 128)[-(1:10)])
  shape <- as.integer(regmatches(header, regexec("\\((\\d+), (\\d+)\\)", header))[[1]][2:3])
  matrix(readBin(con, "double", prod(shape), endian = "little"), shape[1], byrow = TRUE)
}

timed <- function(work) {
  start <- Sys.time()
  value <- work
  list(seconds = as.numeric(Sys.time() - start, units = "secs"), value = value)
}

# The least variance in any direction, as a multiple of the floor.
headroom <- function(variance, floor) {
  if (length(floor) == 1) return(min(variance$sigmasq) / floor)
  min(apply(variance$sigma, 3, function(s) eigen(s / sqrt(outer(floor, floor)), TRUE, TRUE)$values))
}

# BIC has its sign turned throughout, so that lower is better.
tasks <- list(
  select = function(data) {
    x <- read_npy(data)
    run <- timed(mclustBIC(x, verbose = FALSE))
    c(run$seconds, -max(run$value, na.rm = TRUE))
  },
  bootstrap = function(data, model, replicates, most) {
    x <- read_npy(data)
    # mclust draws again for as long as its fits fail, which on some data is for ever.
    setTimeLimit(elapsed = 40, transient = TRUE)
    on.exit(setTimeLimit())
    run <- tryCatch(timed(mclustBootstrapLRT(x, model, as.integer(replicates), maxG = as.integer(most), verbose = FALSE)),
                    error = function(e) NULL)
    if (is.null(run)) stop("mclustBootstrapLRT failed, or had not ended after 40 s")
    c(run$seconds, length(run$value$obs), run$value$obs[1])
  },
  labels = function(data) {
    x <- read_npy(data)
    run <- timed(Mclust(x, verbose = FALSE))
    c(run$seconds, run$value$G, run$value$classification)
  },
  # For each model and then each K: the log-likelihood, the BIC and the headroom.
  cells = function(data, floor, most, ...) {
    x <- read_npy(data)
    floor <- read_npy(floor)[1, ]
    models <- if (ncol(x) == 1) substr(c(...), 1, 1) else c(...)
    run <- timed(mclustBIC(x, 1:most, unique(models), verbose = FALSE))
    cell <- function(k, model) {
      if (is.na(run$value[k, model])) return(rep(NaN, 3))
      fit <- summary(run$value, x, G = k, modelNames = model)
      c(fit$loglik, -run$value[k, model], headroom(fit$parameters$variance, floor))
    }
    c(run$seconds, unlist(lapply(models, function(model) lapply(1:most, cell, model))))
  }
)

cat(sprintf("mclust %s, R %s\n", packageVersion("mclust"), getRversion()))
input <- file("stdin", "r")
while (length(line <- readLines(input, 1))) {
  words <- strsplit(line, " ")[[1]]
  set.seed(1)
  answer <- suppressWarnings(do.call(tasks[[words[1]]], as.list(words[-1])))
  cat(sprintf("%.17g", replace(answer, is.na(answer), NaN)), "\n")
}
