package document

import (
	"bytes"
	"fmt"
	"strings"
	"unicode/utf8"
)

// latexText escapes TeX's special characters, and spells out the Greek letters and signs that
// pdfLaTeX does not know. A bracket or a star is braced, lest a line break take it as an option.
var latexText = strings.NewReplacer(append(mathSymbols(),
	`\`, `\textbackslash{}`, `{`, `\{`, `}`, `\}`, `$`, `\$`, `&`, `\&`, `#`, `\#`, `%`, `\%`, `_`, `\_`,
	`^`, `\textasciicircum{}`, `~`, `\textasciitilde{}`, `<`, `\textless{}`, `>`, `\textgreater{}`, `|`, `\textbar{}`,
	`[`, `{[}`, `]`, `{]}`, `*`, `{*}`, "\n", " ", "\r", " ",
	"−", `$-$`, "–", `--`,
)...).Replace

// mathSymbols returns characters, each followed by its command.
func mathSymbols() (pairs []string) {
	const names = `αalpha βbeta γgamma δdelta εvarepsilon ζzeta ηeta θtheta ιiota κkappa λlambda μmu νnu ξxi πpi ρrho
		σsigma τtau υupsilon φphi χchi ψpsi ωomega ΓGamma ΔDelta ΘTheta ΛLambda ΞXi ΠPi ΣSigma ΦPhi ΨPsi ΩOmega
		×times ∞infty ≤leq ≥geq ≠neq ≈approx`
	for name := range strings.FieldsSeq(names) {
		_, n := utf8.DecodeRuneInString(name)
		pairs = append(pairs, name[:n], `$\`+name[n:]+`$`)
	}
	return pairs
}

// latexOpening takes the caption and the columns. A table wider than the line is shrunk to fit.
const latexOpening = `%% Needs \usepackage{booktabs,graphicx}.
\begin{table}
\centering\footnotesize\setlength{\tabcolsep}{4pt}
\caption{%s}\smallskip
\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{\begin{tabular}{%s}
\toprule
`

// pageRows is the most rows, each with its small print, that fit on a page.
const pageRows = 30

// LaTeX returns the table as a float to \input, or as a float for each page if it is long.
func (t Table) LaTeX() []byte {
	var w bytes.Buffer
	rows := t.Rows
	for first := 0; first == 0 || first < len(rows); first += pageRows {
		if first > 0 { // TeX can hold back only so many floats
			w.WriteString("\\clearpage\\addtocounter{table}{-1}\n")
			t.Caption = "Continued."
		}
		t.Rows = rows[first:min(first+pageRows, len(rows))]
		t.writeFloat(&w)
	}
	return w.Bytes()
}

func (t Table) writeFloat(w *bytes.Buffer) {
	fmt.Fprintf(w, latexOpening, latexText(t.Caption), strings.Repeat("l", t.Labels)+strings.Repeat("r", len(t.Header)-t.Labels))
	var header []Cell
	for _, name := range t.Header {
		header = append(header, Cell{Text: name})
	}
	w.WriteString(latexRow(header) + "\\midrule\n")
	for _, row := range t.Rows {
		w.WriteString(latexRow(row))
	}
	w.WriteString("\\bottomrule\n\\end{tabular}}\n\\end{table}\n")
}

// latexRow returns a line of values and, if there are any, one of their remarks.
func latexRow(row []Cell) string {
	values, remarks := make([]string, len(row)), make([]string, len(row))
	for i, cell := range row {
		if values[i] = latexText(cell.Text); cell.Best {
			values[i] = `\textbf{` + values[i] + `}`
		}
		if cell.SmallPrint() != "" {
			remarks[i] = `{\tiny ` + latexText(cell.SmallPrint()) + `}`
		}
	}
	line := strings.Join(values, " & ") + ` \\`
	if strings.Join(remarks, "") != "" {
		line += "[-3pt]\n" + strings.Join(remarks, " & ") + ` \\`
	}
	return line + "\n"
}
