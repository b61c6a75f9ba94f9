// Package web lays out what package ask answers as HTML: a report, which is one
// file that needs no network, and a viewer, which serves a database to a browser.
//
// Every figure is a cell from a saved query. This package only chooses, orders, rounds and draws them.
package web

import (
	"embed"
	"html/template"
	"io"
	"io/fs"
	"net/http"
	"strings"
	"sync"

	"evaldb/cmd/evaldb/internal/render"
	"evaldb/internal/tabular"
	"evaldb/queries"
)

//go:embed *.html *.css *.js
var assets embed.FS

var templates = sync.OnceValues(func() (*template.Template, error) {
	return template.New("").Funcs(template.FuncMap{
		"list": list, "name": breakable, "tone": toneOf, "count": render.Count,
		"figure": func(c tabular.Cell) string { return render.Figure(c, 4) },
		"link":   link, "verbatim": verbatim, "identifier": queries.Identifier, "commas": commas,
	}).ParseFS(assets, "*.html")
})

// joined returns the assets that some patterns match, one after another.
func joined(patterns ...string) string {
	var all strings.Builder
	for _, pattern := range patterns {
		names, _ := fs.Glob(assets, pattern) // the patterns are this package's own
		for _, name := range names {
			text, _ := assets.ReadFile(name)
			all.Write(text)
		}
	}
	return all.String()
}

func serveAssets(w http.ResponseWriter, kind, pattern string) {
	w.Header().Set("Content-Type", kind+"; charset=utf-8")
	io.WriteString(w, joined(pattern))
}

// execute fills in a template.
func execute[T any](name string, data T) ([]byte, error) {
	parsed, err := templates()
	if err != nil {
		return nil, err
	}
	var html strings.Builder
	err = parsed.ExecuteTemplate(&html, name, data)
	// Escaping leaves in the characters that reorder the text around them.
	return []byte(render.Plain(html.String())), err
}
