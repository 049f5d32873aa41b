# Writes mclust.json: mclust's M-step and parameter count for each structure.
# Run in this folder: Rscript mclust.R
library(mclust)

numbers <- function(v) paste0("[", paste(sprintf("%.13g", v), collapse = ","), "]")
control <- emControl(tol = c(1e-14, 1e-14), itmax = c(1e5, 1e5))

# mclust's VVE step ends short of the maximum, so it is polished here by a general optimiser,
# over rotations of its axes.
polishVVE <- function(sigma, counts, fits) {
  d <- nrow(sigma)
  covariances <- function(angles) {
    skew <- matrix(0, d, d)
    skew[lower.tri(skew)] <- angles
    skew <- skew - t(skew)
    axes <- eigen(sigma[, , 1])$vectors %*% solve(diag(d) - skew, diag(d) + skew)
    lapply(fits, function(fit) axes %*% (diag(t(axes) %*% fit$cov %*% axes) * t(axes)))
  }
  cost <- function(angles) sum(counts * log(sapply(covariances(angles), det)))
  angles <- rep(0, d * (d - 1) / 2)
  control <- list(reltol = 1e-16, maxit = 1e4, ndeps = angles + 1e-6)
  unlist(covariances(optim(angles, cost, method = "BFGS", control = control)$par))
}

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
    if (model == "VVE") sigma <- polishVVE(sigma, colSums(z), fits)
    sprintf('"%s":{"Parameters":%d,"Covariances":%s}', model, nMclustParams(model, ncol(x), 3), numbers(sigma))
  })
  cases <- c(cases, sprintf('{"Name":"%s","Moments":[\n%s],"Steps":{\n%s}}',
    name, paste(moments, collapse = ",\n"), paste(steps, collapse = ",\n")))
}
writeLines(paste0("[", paste(cases, collapse = ",\n"), "]"), "mclust.json")
