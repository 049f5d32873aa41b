# Writes mclust_bic_*.csv: mclust's default BIC for K = 1 to 5, with the sign that makes lower
# better. Run it in this folder. The values are from mclust 6.1.3.
library(mclust)
for (name in c("faithful", "iris", "wine")) {
  x <- Filter(is.numeric, read.csv(paste0("../../testdata/", name, ".csv")))
  bic <- mclustBIC(x, G = 1:5, verbose = FALSE)
  write.csv(round(-bic[, ], 4), paste0("mclust_bic_", name, ".csv"), row.names = FALSE, quote = FALSE)
}
