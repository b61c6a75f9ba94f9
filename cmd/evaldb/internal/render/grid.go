package render

import (
	"bytes"
	"io"
	"slices"

	"github.com/olekukonko/ll"
	"github.com/olekukonko/tablewriter/pkg/twwidth"
	"github.com/olekukonko/tablewriter/renderer"
	"github.com/olekukonko/tablewriter/tw"
)

// grid draws the columns of tables, facts and texts side by side. It drives tablewriter's renderer
// itself, since tablewriter.Table has one width for all of a column, and cuts what is wider.
type grid struct {
	to       io.Writer
	columns  []column
	renderer *renderer.Blueprint
	drawn    bytes.Buffer
	line     tw.RowContext
}

// silent replaces the renderer's own logger, which formats every message before it drops it.
var silent = ll.New("").Suspend()

// tablewriter's cache of widths costs more than measuring again.
func init() { twwidth.SetCacheCapacity(0) }

func newGrid(to io.Writer, separator string, columns ...column) *grid {
	g := &grid{to: to, columns: columns, line: tw.RowContext{Widths: tw.Mapper[int, int]{}, Current: map[int]tw.CellContext{}}}
	g.renderer = renderer.NewBlueprint(tw.Rendition{Borders: tw.BorderNone, Symbols: tw.NewSymbolCustom("evaldb").WithColumn(separator)})
	g.renderer.Logger(silent)
	g.renderer.Start(&g.drawn)
	return g
}

// draw prints a row, given the lines of each cell. A line that is wider than its column stays whole.
func (g *grid) draw(cells ...[]string) error {
	for n := 0; slices.ContainsFunc(cells, func(lines []string) bool { return n < len(lines) }); n++ {
		for i, lines := range cells {
			cell := tw.CellContext{Align: tw.AlignLeft}
			if n < len(lines) {
				cell.Data = lines[n]
			}
			if g.columns[i].numeric {
				cell.Align = tw.AlignRight
			}
			g.line.Current[i], g.line.Widths[i] = cell, max(g.columns[i].width, width(cell.Data))
		}
		g.drawn.Reset()
		g.renderer.Row(nil, tw.Formatting{Row: g.line})
		if _, err := g.to.Write(append(bytes.TrimRight(g.drawn.Bytes(), " \n"), '\n')); err != nil {
			return err
		}
	}
	return nil
}
