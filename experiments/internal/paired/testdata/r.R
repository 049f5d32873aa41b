# Writes r.json, the values that R gives: Rscript r.R > r.json
set.seed(1)
numbers <- function(x) paste0("[", paste(sprintf("%.17g", x), collapse = ", "), "]")
objects <- function(x) paste0("[\n", paste(x, collapse = ",\n"), "]")

tests <- mapply(function(n, shift) {
  d <- round(rnorm(n, shift), 1)
  t <- t.test(d)
  sprintf('{"Differences": %s, "T": %s, "Sign": %.17g}', numbers(d),
          numbers(c(t$estimate, t$conf.int, t$p.value)), binom.test(sum(d > 0), sum(d != 0))$p.value)
}, c(2, 3, 6, 10, 10, 25, 60, 60), c(1, 0, 2, 0.5, -3, -0.4, 0.1, 2))

p <- sample(c(runif(12)^4, 0.01, 0.01, 1))

ranks <- mapply(function(n, k) {
  scores <- round(matrix(rnorm(n * k, rep(1:k, each = n) / 3), n))
  sprintf('{"Scores": [%s], "Mean": %s, "P": %.17g, "Critical": %.17g}', paste(apply(scores, 1, numbers), collapse = ", "),
          numbers(rowMeans(apply(-scores, 1, rank))), friedman.test(scores)$p.value,
          uniroot(function(q) ptukey(q, k, Inf) - 0.95, c(1, 9), tol = 1e-13)$root * sqrt(k * (k + 1) / (12 * n)))
}, c(5, 14, 8), c(2, 4, 10))

cat(sprintf('{"Tests": %s,\n"P": %s,\n"Holm": %s,\n"Ranks": %s}\n', objects(tests), numbers(p), numbers(p.adjust(p, "holm")), objects(ranks)))
