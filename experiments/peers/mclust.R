# mclust as a method of an experiment: the best of its structures and of 1 to K components, by BIC.
# usage: Rscript mclust.R DATA OUT K SEED
arguments <- commandArgs(trailingOnly = TRUE)
suppressPackageStartupMessages(library(mclust))
cat(sprintf("version: mclust %s\nversion: R %s\n", packageVersion("mclust"), getRversion()))

x <- as.matrix(read.csv(arguments[1]))
set.seed(as.integer(arguments[4]))
seconds <- system.time(fit <- Mclust(x, G = seq_len(as.integer(arguments[3])), verbose = FALSE))
if (is.null(fit)) stop("mclust could fit no model")
cat(sprintf("seconds: %.3f\n", seconds[["elapsed"]]))

brackets <- function(items) paste0("[", paste(items, collapse = ", "), "]")
numbers <- function(values) brackets(sprintf("%.17g", values))
rows <- function(values) brackets(apply(values, 1, numbers))
p <- fit$parameters
sigma <- array(if (fit$d == 1) p$variance$sigmasq else p$variance$sigma, c(fit$d, fit$d, fit$G))
writeLines(sprintf('{"covariance": "full", "weights": %s, "means": %s, "covariances": %s}',
                   numbers(p$pro), rows(t(matrix(p$mean, fit$d))), brackets(apply(sigma, 3, rows))), arguments[2])
