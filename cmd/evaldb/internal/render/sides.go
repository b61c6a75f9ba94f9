package render

// Row is what two sides say at one point. Where both say the same, Both is set and the others are not.
type Row struct{ Left, Right, Both *Fact }

func (o Output) fitsSides() bool { return o.Format == Table && o.Columns >= Width }

// drawSides prints pairs of texts in two columns.
func (o Output) drawSides(left, right string) error {
	half := (min(o.Columns, 2*Width) - len(" | ")) / 2
	return newGrid(o.To, " | ", column{width: half}, column{width: 1}).draw(wrap(Plain(left), half), wrap(Plain(right), half))
}

// AddSides adds two labelled texts: beside each other on a wide terminal, and otherwise one above the other.
func (p *Page) AddSides(left, right Fact) {
	p.parts = append(p.parts, func(o Output) error {
		if !o.fitsSides() {
			return o.Facts(left, right)
		}
		return o.drawSides(left.Label+":\n"+left.Text, right.Label+":\n"+right.Text)
	})
}

// AddRows adds two lists that are aligned. Rows that differ stand beside each other on a wide terminal.
// Otherwise each stretch of them is printed for one side, and then for the other.
func (p *Page) AddRows(rows []Row) {
	p.parts = append(p.parts, func(o Output) error {
		var facts, right []Fact
		for _, row := range rows {
			switch {
			case row.Both != nil:
				facts, right = append(append(facts, right...), *row.Both), nil
			case !o.fitsSides():
				facts, right = appendGiven(facts, row.Left), appendGiven(right, row.Right)
			default:
				if err := o.Facts(facts...); err != nil {
					return err
				}
				if err := o.drawSides(row.Left.headed(), row.Right.headed()); err != nil {
					return err
				}
				facts = nil
			}
		}
		return o.Facts(append(facts, right...)...)
	})
}

func appendGiven(facts []Fact, f *Fact) []Fact {
	if f == nil {
		return facts
	}
	return append(facts, *f)
}

func (f *Fact) headed() string {
	if f == nil {
		return ""
	}
	return "[" + f.Label + "] " + f.Text
}
