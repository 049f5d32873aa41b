// Package dataset reads and writes tables of numbers, and rescales or projects them.
//
// A file may be delimited text, a NumPy .npy array or Parquet, each also under gzip. Its
// content tells which, not its name. There are three ways to read one:
//
//   - [Read] holds it in memory, as a [Table].
//   - [Open] gives a [Source] for fitting data that is larger than memory, or that is shared
//     between processes.
//   - [OpenReader] goes through it once, a batch at a time.
//
// All three detect the layout of text, leave out columns of text and of row numbers with a
// note, and read missing values as NaN. A fault in a file is an [Error]. Where a file is
// ambiguous, it names the field of [Options] that settles it.
package dataset
