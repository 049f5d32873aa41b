package document

import (
	"bytes"
	_ "embed"
	"encoding/base64"
	"html/template"
)

//go:embed page.html
var pageSource string

// HTML returns the document as one page that needs no other file and runs no script.
func (d Document) HTML() ([]byte, error) {
	page, err := template.New("page").Funcs(template.FuncMap{"image": image}).Parse(pageSource)
	if err != nil {
		return nil, err
	}
	var w bytes.Buffer
	err = page.Execute(&w, d)
	return w.Bytes(), err
}

// image returns an address that holds the picture itself.
func image(svg []byte) template.URL {
	return template.URL("data:image/svg+xml;base64," + base64.StdEncoding.EncodeToString(svg))
}
