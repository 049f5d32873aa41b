# Writes reference.json: chains, with what the R package posterior says of them. Run: Rscript reference.R
library(posterior)
set.seed(1)
walk <- function(rho) replicate(4, round(as.numeric(arima.sim(list(ar = rho), 200)), 3))
cases <- list(
  slow = walk(0.8),
  counts = round(walk(0.6)),
  shifted = round(sweep(walk(0.5), 2, c(0, 0, 0, 1), "+"), 3),
  wider = round(sweep(walk(0.5), 2, c(1, 1, 1, 3), "*"), 3)
)
numbers <- function(x) paste0("[", paste(x, collapse = ","), "]")
entries <- sapply(names(cases), function(name) {
  x <- cases[[name]]
  sprintf('"%s": {"rhat": %.12g, "effective": %.12g, "stderr": %.12g, "chains": %s}',
          name, rhat(x), ess_bulk(x), mcse_mean(x), numbers(apply(x, 2, numbers)))
})
writeLines(paste0("{\n", paste(entries, collapse = ",\n"), "\n}"), "reference.json")
