package document

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestMarkdownText(t *testing.T) {
	for text, want := range map[string]string{
		`<b>&_%$`:           `&lt;b&gt;&amp;\_%\$`,
		"![x](y) *a* `b`":   "!\\[x\\](y) \\*a\\* \\`b\\`",
		"a|b\n\n# c":        `a\|b \# c`,
		"__x__ held_out":    `\_\_x\_\_ held_out`,
		"- item":            `\- item`,
		"12. item, 0.5 - 1": `12\. item, 0.5 - 1`,
		"=1+1":              `\=1+1`,
	} {
		assert.Equal(t, want, markdownText(text))
	}
}

func TestLaTeX(t *testing.T) {
	table := Table{Caption: `\input{x} ~^#`, Header: []string{"a", "b"}, Labels: 1, Rows: [][]Cell{
		{{Text: "[1]"}, {Text: "−2", Remark: "[1, 3]", Best: true}},
	}}
	assert.Equal(t, `% Needs \usepackage{booktabs,graphicx}.
\begin{table}
\centering\footnotesize\setlength{\tabcolsep}{4pt}
\caption{\textbackslash{}input\{x\} \textasciitilde{}\textasciicircum{}\#}\smallskip
\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{\begin{tabular}{lr}
\toprule
a & b \\
\midrule
{[}1{]} & \textbf{$-$2} \\[-3pt]
 & {\tiny {[}1, 3{]}} \\
\bottomrule
\end{tabular}}
\end{table}
`, string(table.LaTeX()))
}

func TestLaTeXSpellsOutGreek(t *testing.T) {
	assert.Equal(t, `$\beta$ $\geq$ 2$\sigma$`, latexText("β ≥ 2σ"))
}

func TestALongTableIsSplitIntoPages(t *testing.T) {
	table := Table{Caption: "Long", Header: []string{"x"}, Rows: slices.Repeat([][]Cell{{{Text: "value"}}}, 2*pageRows+1)}
	text := string(table.LaTeX())
	assert.Equal(t, 3, strings.Count(text, `\begin{table}`))
	assert.Equal(t, 2*pageRows+1, strings.Count(text, "value"))
}
