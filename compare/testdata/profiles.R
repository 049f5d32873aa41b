# Writes profiles.csv: the figures of a latent profile analysis for mclust's fits to iris, by the
# definitions that tidyLPA uses. Run it in this folder. The values are from mclust 6.1.3.
library(mclust)
x <- read.csv("../../testdata/iris.csv")[, 1:4]
figures <- function(k) {
  fit <- Mclust(x, k, "VEV", control = emControl(tol = c(1e-12, 1e-12)), verbose = FALSE)
  best <- apply(fit$z, 1, max)
  data.frame(
    k = k,
    sabic = -2 * fit$loglik + fit$df * log((fit$n + 2) / 24),
    entropy = 1 + sum(ifelse(fit$z > 0, fit$z * log(fit$z), 0)) / (fit$n * log(k)),
    smallest = min(table(fit$classification)) / fit$n,
    least_average = min(tapply(best, fit$classification, mean))
  )
}
write.csv(round(rbind(figures(2), figures(3)), 6), "profiles.csv", row.names = FALSE, quote = FALSE)
