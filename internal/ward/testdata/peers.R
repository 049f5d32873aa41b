# Writes peers.json: cuts of R's Ward tree and of mclust's model-based one.
# Run in this folder: Rscript peers.R
library(mclust)

set.seed(1)
numbers <- function(v) paste0("[", paste(v, collapse = ","), "]")
cuts <- function(table) numbers(apply(table, 2, function(labels) numbers(match(labels, unique(labels)) - 1)))
cases <- sapply(c(2, 3, 6), function(d) {
  n <- 80
  x <- round(matrix(rnorm(n * d), n) %*% matrix(rnorm(d * d), d) + 3 * sample(0:2, n, TRUE), 4)
  sprintf('{"D":%d,"X":%s,\n"Ward":%s,\n"Gaussian":%s}', d, numbers(t(x)),
    cuts(cutree(hclust(dist(x), "ward.D2"), 2:9)), cuts(hclass(hc(x, "VVV", use = "SVD"), 2:9)))
})
writeLines(paste0("[", paste(cases, collapse = ",\n"), "]"), "peers.json")
