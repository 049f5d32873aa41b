// Package fittest supports the tests of the estimators. It has data, shared checks, and a
// second, naive version of the mathematics, written from the textbook on gonum alone, so
// that no expected value comes from the code under test.
package fittest
