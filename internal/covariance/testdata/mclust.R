# Writes mclust.json: mclust's M-step and parameter count for each structure.
# Run in this folder: Rscript mclust.R
library(mclust)

numbers <- function(v) paste0("[", paste(sprintf("%.13g", v), collapse = ","), "]")
control <- emControl(tol = c(1e-14, 1e-14), itmax = c(1e5, 1e5))
cases <- c()
for (name in c("faithful", "iris", "wine")) {
  x <- read.csv(paste0("../../../testdata/", name, ".csv"))
  x <- as.matrix(x[, seq_len(min(5, sum(sapply(x, is.numeric))))])
  # Soft responsibilities: the first column's rank, cut into thirds, counts eight times.
  third <- ceiling(3 * rank(x[, 1], ties.method = "first") / nrow(x))
  z <- (1 + 7 * unmap(third)) / 10
  fits <- lapply(1:3, function(k) cov.wt(x, z[, k], method = "ML"))
  moments <- sapply(1:3, function(k) sprintf('{"Count":%.13g,"Mean":%s,"Scatter":%s}',
    sum(z[, k]), numbers(fits[[k]]$center), numbers(sum(z[, k]) * fits[[k]]$cov)))
  steps <- sapply(mclust.options("emModelNames"), function(model) {
    sigma <- mstep(x, model, z, control = control)$parameters$variance$sigma
    sprintf('"%s":{"Parameters":%d,"Covariances":%s}', model, nMclustParams(model, ncol(x), 3), numbers(sigma))
  })
  cases <- c(cases, sprintf('{"Name":"%s","Moments":[\n%s],"Steps":{\n%s}}',
    name, paste(moments, collapse = ",\n"), paste(steps, collapse = ",\n")))
}
writeLines(paste0("[", paste(cases, collapse = ",\n"), "]"), "mclust.json")
