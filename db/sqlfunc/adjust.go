package sqlfunc

import (
	"database/sql/driver"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"evaldb/internal/stats"
)

// A window function is not told which row it answers for. So package queries turns p_adjust(p, method) OVER w
// into p_adjust(p, method, _family(p) OVER w): the window gathers the family, and a scalar looks each row up in it.

// family is the p-values of one window.
type family struct {
	connection *Connection
	p          []float64
	handle     []byte // set once the family is complete
	adjusted   map[string][]float64
}

var errPartialFamily = errors.New("p_adjust needs a whole family at once: give its window at most a PARTITION BY")

func (f *family) add(a arguments) error {
	var p [1]float64
	if f.handle != nil {
		return errPartialFamily
	} else if err := a.numbers(p[:]); err != nil {
		return err
	} else if p[0] < 0 || p[0] > 1 {
		return fmt.Errorf("p_adjust got %g, which is no p-value", p[0])
	}
	f.p = append(f.p, p[0])
	return nil
}

func (f *family) dropOldest() { f.adjusted = nil }

func (f *family) result() (driver.Value, error) {
	if f.handle == nil {
		slices.Sort(f.p)
		f.handle, f.adjusted = binary.AppendUvarint(nil, uint64(len(f.connection.families))), map[string][]float64{}
		f.connection.families = append(f.connection.families, f)
	} else if f.adjusted == nil {
		return nil, errPartialFamily
	}
	return f.handle, nil
}

var adjustments = map[string]func([]float64) []float64{"holm": stats.Holm, "bh": stats.BenjaminiHochberg}

func (s *Connection) adjust(a arguments) (driver.Value, error) {
	var index uint64
	if len(a) == 3 {
		handle, _ := a[2].([]byte)
		index, _ = binary.Uvarint(handle)
	}
	if len(a) != 3 || adjustments[a.text(1)] == nil || index >= uint64(len(s.families)) || s.families[index].adjusted == nil {
		return nil, errors.New("write it as p_adjust(p, 'holm') OVER (), or with 'bh', and with any PARTITION BY in the brackets")
	}
	f, method := s.families[index], a.text(1)
	p, notNumber := a.number(0)
	if f.adjusted[method] == nil {
		f.adjusted[method] = adjustments[method](f.p)
	}
	if at, found := slices.BinarySearch(f.p, p); found && notNumber == nil {
		return f.adjusted[method][at], nil
	}
	return nil, nil
}
