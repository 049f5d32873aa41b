package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"codeberg.org/sbinet/npyio"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gmm/gmm/dataset"
)

// A block is a fenced block of a page.
type block struct{ language, text string }

// pages returns the README and the pages under docs, by absolute path.
func pages(t *testing.T) []string {
	t.Helper()
	root, err := filepath.Abs("../..")
	require.NoError(t, err)
	paths, err := filepath.Glob(filepath.Join(root, "docs", "*.md"))
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	return append(paths, filepath.Join(root, "README.md"))
}

func blocksOf(t *testing.T, page string) (blocks []block) {
	t.Helper()
	for _, match := range regexp.MustCompile("(?ms)^```(\\w*)\r?\n(.*?)^```").FindAllStringSubmatch(contentOf(t, page), -1) {
		blocks = append(blocks, block{match[1], match[2]})
	}
	return blocks
}

// readersFolder returns a folder with the bundled data, also under the names that the pages
// give to a reader's own files.
func readersFolder(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(filepath.Join(dir, "testdata"), os.DirFS("../../testdata")))
	for name, source := range map[string]string{"flowers": "iris", "monday": "faithful", "tuesday": "faithful", "part-1": "faithful", "part-2": "faithful"} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name+".csv"), []byte(contentOf(t, "../../testdata/"+source+".csv")), 0o600))
	}
	table, err := dataset.Read(t.Context(), "../../testdata/faithful.csv", nil)
	require.NoError(t, err)
	var npy strings.Builder
	require.NoError(t, npyio.Write(&npy, table.X))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "big.npy"), []byte(npy.String()), 0o600))
	return dir
}

// Each page's commands run in order. A TOML block that has a name is saved under it, and a text
// block is how the file that the last command wrote begins. Left out are the commands that need a
// cluster or a pipe, and the run of every study, which .ci/run makes.
func TestTheCommandsInTheDocsRun(t *testing.T) {
	command := regexp.MustCompile(`(?m)^(?:gmm|go run \./cmd/gmm) ([^<].*?)(?: > (\S+))?(?:  .*| #.*)?\r?$`)
	named := regexp.MustCompile(`^name = "(\w+)"`)
	included := regexp.MustCompile(`\{(report/.*)\}`)
	ran := 0
	for _, page := range pages(t) {
		t.Run(filepath.Base(page), func(t *testing.T) {
			blocks := blocksOf(t, page)
			t.Chdir(readersFolder(t))
			written := ""
			for _, b := range blocks {
				if b.language == "text" {
					assert.True(t, strings.HasPrefix(contentOf(t, written), b.text), "%s begins with %s", written, b.text)
				}
				if b.language == "latex" {
					for _, file := range included.FindAllStringSubmatch(b.text, -1) {
						assert.FileExists(t, file[1])
					}
				}
				if name := named.FindStringSubmatch(b.text); b.language == "toml" && name != nil {
					require.NoError(t, os.WriteFile(name[1]+".toml", []byte(b.text), 0o600))
				}
				for _, line := range command.FindAllStringSubmatch(b.text, -1) {
					if strings.HasPrefix(line[1], "experiment all") {
						continue
					}
					args := expand(t, line[1])
					if i := slices.Index(args, "-o"); i >= 0 {
						written = args[i+1]
					}
					got := invoke(t, "", args...)
					require.Equal(t, exitSuccess, got.status, "%s: %s", line[0], got.stderr)
					if ran++; line[2] != "" {
						require.NoError(t, os.WriteFile(line[2], []byte(got.stdout), 0o600))
					}
				}
			}
		})
	}
	assert.Greater(t, ran, 25)
}

// expand splits a command line, and expands its patterns as a shell would.
func expand(t *testing.T, line string) (args []string) {
	t.Helper()
	for _, word := range strings.Fields(line) {
		matches, err := filepath.Glob(word)
		require.NoError(t, err)
		if matches == nil {
			matches = []string{word}
		}
		args = append(args, matches...)
	}
	return args
}

// The pages' Go blocks become functions of one program, testdata/snippets.go.txt, which gives
// them the variables that they take for granted. A whole program must be one of the examples,
// which have their own test.
func TestTheGoInTheDocsRuns(t *testing.T) {
	program := contentOf(t, "testdata/snippets.go.txt")
	for _, page := range pages(t) {
		for _, b := range blocksOf(t, page) {
			switch {
			case b.language != "go":
			case strings.HasPrefix(b.text, "package main"):
				assert.Contains(t, contentOf(t, "../../examples/fitcsv/main.go"), b.text)
			case strings.HasPrefix(b.text, "type "):
				program += b.text
			default:
				program += fmt.Sprintf("\nvar _ = add(%q, func() (err error) {\n{\n%s\n%s\nreturn err\n}\n})\n", filepath.Base(page), b.text, usesOf(t, b.text))
			}
		}
	}
	require.Greater(t, strings.Count(program, "= add("), 8)

	// An overlay puts the program inside the module without writing there.
	dir := readersFolder(t)
	inside, err := filepath.Abs(filepath.Join("snippets", "main.go"))
	require.NoError(t, err)
	overlay, err := json.Marshal(map[string]any{"Replace": map[string]string{inside: tempFile(t, "main.go", program)}})
	require.NoError(t, err)
	out, err := exec.CommandContext(t.Context(), "go", "run", "-overlay", tempFile(t, "overlay.json", string(overlay)), inside, dir).CombinedOutput()
	require.NoError(t, err, "%s", out)
}

// usesOf returns statements that use each variable that the code declares.
func usesOf(t *testing.T, code string) (uses string) {
	t.Helper()
	function, err := parser.ParseExpr("func() {\n" + code + "\n}")
	require.NoError(t, err, code)
	for _, statement := range function.(*ast.FuncLit).Body.List {
		if assignment, ok := statement.(*ast.AssignStmt); ok && assignment.Tok == token.DEFINE {
			for _, left := range assignment.Lhs {
				if name := left.(*ast.Ident).Name; name != "_" {
					uses += "_ = " + name + "\n"
				}
			}
		}
	}
	return uses
}

func TestTheLinksInTheDocsLeadSomewhere(t *testing.T) {
	link := regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]+))?\)`)
	for _, page := range append(pages(t), "../../CHANGELOG.md") {
		for _, match := range link.FindAllStringSubmatch(contentOf(t, page), -1) {
			target := filepath.Join(filepath.Dir(page), cmp.Or(match[1], filepath.Base(page)))
			if _, err := os.Stat(target); assert.NoError(t, err, filepath.Base(page)) && match[2] != "" {
				assert.Contains(t, anchorsOf(t, target), match[2], filepath.Base(page))
			}
		}
	}
}

// anchorsOf returns the names by which a link can reach the headings of a page.
func anchorsOf(t *testing.T, page string) (anchors []string) {
	t.Helper()
	punctuation := regexp.MustCompile(`[^\pL\pN _-]`)
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)`).FindAllStringSubmatch(contentOf(t, page), -1) {
		anchors = append(anchors, strings.ReplaceAll(strings.ToLower(punctuation.ReplaceAllString(heading[1], "")), " ", "-"))
	}
	return anchors
}

func TestTheReadmeListsEveryPageOfTheDocs(t *testing.T) {
	readme := contentOf(t, "../../README.md")
	for _, page := range pages(t) {
		if name := filepath.Base(page); name != "README.md" {
			assert.True(t, strings.Contains(readme, "(docs/"+name+")"), name)
		}
	}
}

// A package that the table does not name stands where the nearest folder above it does.
func TestImportsRunDownTheTableInTheDocs(t *testing.T) {
	_, table, _ := strings.Cut(contentOf(t, "../../docs/architecture.md"), "| Packages |")
	table, _, _ = strings.Cut(table, "\n\n")
	var order []string
	for _, name := range regexp.MustCompile("`([a-z/]+)`").FindAllStringSubmatch(table, -1) {
		order = append(order, name[1])
		assert.DirExists(t, "../../"+name[1])
	}
	place := func(name string) int {
		for folder := name; folder != "."; folder = path.Dir(folder) {
			if i := slices.Index(order, folder); i >= 0 {
				return i
			}
		}
		assert.Fail(t, "a package is not in the table", name)
		return -1
	}

	const module = "github.com/gmm/gmm/"
	out, err := exec.CommandContext(t.Context(), "go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, module+"...").Output()
	require.NoError(t, err)
	require.Contains(t, string(out), module+"vb ")
	for line := range strings.Lines(string(out)) {
		names := strings.Fields(line)
		importer := strings.TrimPrefix(names[0], module)
		if importer == "internal/fittest" {
			continue
		}
		from := place(importer)
		for _, name := range names[1:] {
			if imported, ours := strings.CutPrefix(name, module); ours {
				assert.LessOrEqual(t, from, place(imported), "%s imports %s", importer, imported)
			}
		}
	}
}
