// Answer the benchmark's requests with Armadillo, in the manner of worker.py.
#include <armadillo>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <fstream>
#include <iostream>
#include <string>

// Each row of the file becomes a column. The benchmark's .npy files have a header of 128 bytes.
arma::mat read_npy(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  file.exceptions(std::ios::failbit);
  std::string header(128, ' ');
  file.read(header.data(), header.size());
  arma::mat x(std::stoul(header.substr(header.find(',', header.find('(')) + 1)),
              std::stoul(header.substr(header.find('(') + 1)));
  file.read(reinterpret_cast<char*>(x.memptr()), x.n_elem * sizeof(double));
  return x;
}

template <class Model>
double learn(Model& model, const arma::mat& x, int iterations) {
  const auto start = std::chrono::steady_clock::now();
  if (!model.learn(x, model.n_gaus(), arma::eucl_dist, arma::keep_existing, 0, iterations, 0.0, false))
    throw std::runtime_error("EM failed");
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

// A call with no iterations gives the cost of checking the data, which is taken off. Short calls
// are repeated and each kind keeps its best, or one slow check would pass for a fast iteration.
template <class Model, class Covariances>
void em(const arma::mat& x, const arma::mat& means, const Covariances& covariances, int iterations) {
  Model model;
  double setup = INFINITY, whole = INFINITY;
  for (double spent = 0; spent < 0.02; spent += whole) {
    model.set_params(means, covariances, arma::rowvec(means.n_cols, arma::fill::value(1.0 / means.n_cols)));
    setup = std::min(setup, learn(model, x, 0));
    whole = std::min(whole, learn(model, x, iterations));
  }
  std::printf("%.17g %.17g\n", (whole - setup) / iterations, model.sum_log_p(x));
  std::fflush(stdout);
}

int main() {
  std::cout << "Armadillo " << arma::arma_version::as_string() << ", GCC " << __VERSION__ << std::endl;
  std::string task, data, structure, means_file, covariances_file;
  int iterations;
  while (std::cin >> task >> data >> structure >> means_file >> covariances_file >> iterations) {
    const arma::mat x = read_npy(data), means = read_npy(means_file), covariances = read_npy(covariances_file);
    if (structure == "full")
      em<arma::gmm_full>(x, means, arma::cube(covariances.memptr(), x.n_rows, x.n_rows, means.n_cols), iterations);
    else
      em<arma::gmm_diag>(x, means, covariances, iterations);
  }
}
