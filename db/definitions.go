package db

import (
	"database/sql"
	"fmt"
	"maps"
	"slices"
	"strings"

	"evaldb/db/migrations"
	"evaldb/internal/fault"
)

// A file may come from anyone. Its own further tables and views are left alone,
// its triggers never run, and it is refused if it redefines what queries rely on.

// PublicViews lists the views that every file has for its users, as against those that only other views build on.
func PublicViews() (names []string) {
	for _, o := range objectsOf(FormatVersion()) {
		if o.Kind == migrations.View && !slices.Contains([]string{"versions", "measurements", "label_history"}, o.Name) && !strings.HasPrefix(o.Name, "current_") && o.Name[0] != '_' {
			names = append(names, o.Name)
		}
	}
	slices.Sort(names)
	return names
}

// IsPrivate reports one of evaldb's own tables or views that is not a public view.
func IsPrivate(name string) bool {
	isOurs := slices.ContainsFunc(objectsOf(FormatVersion()), func(o migrations.Object) bool { return o.Name == name })
	return isOurs && !slices.Contains(PublicViews(), name) || strings.HasPrefix(name, "sqlite_")
}

func objectsOf(version int) []migrations.Object { return migrations.Objects(formats[version-1].Schema) }

// viewChecksums maps the names of views to checksums of their definitions.
type viewChecksums map[string]int64

func checksumsOfViews(objects []migrations.Object) viewChecksums {
	views := viewChecksums{}
	for _, o := range objects {
		if o.Kind == migrations.View {
			views[o.Name] = checksum(o.Structure())
		}
	}
	return views
}

// alteration is a table, view or index that is not as evaldb left it.
type alteration struct{ kind, name, how string }

func (a alteration) String() string { return fmt.Sprintf("%s %s %s", a.kind, a.name, a.how) }

// storedSchema is what a file defines.
type storedSchema struct {
	objects map[string]migrations.Object // by name, the analyst's own among them
	views   viewChecksums                // as evaldb wrote them
	altered []alteration
	// outdated says that the file is of an older format, or has the views of another release.
	outdated bool
}

// readSchema compares a file's definitions with those of its format version.
func (d *DB) readSchema(version int) (s storedSchema, err error) {
	s.objects = map[string]migrations.Object{}
	err = d.EachRow("SELECT type, lower(name), sql FROM sqlite_schema WHERE sql IS NOT NULL AND type != 'trigger' ORDER BY name", nil, func(rows *sql.Rows) error {
		var o migrations.Object
		err := rows.Scan(&o.Kind, &o.Name, &o.SQL)
		if s.objects[o.Name] = o; IsBuiltIntoSQLite(o.Name) {
			s.altered = append(s.altered, alteration{string(migrations.Table), o.Name, "hides the one built into SQLite"})
		}
		return err
	})
	if err != nil {
		return s, err
	}
	expected := objectsOf(version)
	for _, want := range expected {
		if want.Kind != migrations.View {
			s.expect(want.Kind, want.Name, func(o migrations.Object) bool { return o.SQL == want.SQL || o.Structure() == want.Structure() })
		}
	}
	if slices.ContainsFunc(s.altered, alteration.isTable) {
		return s, nil
	}
	ours := checksumsOfViews(expected)
	// Format 1 had one set of views, and no list of them.
	if s.views = ours; version > 1 {
		s.views, err = d.storedViews()
	}
	for _, name := range slices.Sorted(maps.Keys(s.views)) {
		s.expect(migrations.View, name, func(o migrations.Object) bool { return checksum(o.Structure()) == s.views[name] })
	}
	s.outdated = version < FormatVersion() || !maps.Equal(s.views, ours)
	return s, err
}

func (s *storedSchema) expect(kind migrations.Kind, name string, fits func(migrations.Object) bool) {
	if o, found := s.objects[name]; !found {
		s.altered = append(s.altered, alteration{string(kind), name, "is missing"})
	} else if o.Kind != kind || !fits(o) {
		s.altered = append(s.altered, alteration{string(kind), name, "was redefined"})
	}
}

func (d *DB) storedViews() (viewChecksums, error) {
	views := viewChecksums{}
	return views, d.EachRow("SELECT name, checksum FROM stored_views", nil, func(rows *sql.Rows) error {
		var name string
		var sum int64
		err := rows.Scan(&name, &sum)
		views[name] = sum
		return err
	})
}

func (a alteration) isTable() bool { return a.kind == string(migrations.Table) }

// IsBuiltIntoSQLite reports the name, in lower case, of one of SQLite's own table functions.
func IsBuiltIntoSQLite(name string) bool {
	return strings.HasPrefix(name, "pragma_") || slices.Contains([]string{"json_each", "json_tree", "jsonb_each", "jsonb_tree", "dbstat"}, name)
}

// refuseAltered accepts altered views and indexes only for TablesOnly.
func (d *DB) refuseAltered(altered []alteration) error {
	if at := slices.IndexFunc(altered, alteration.isTable); at >= 0 {
		return fault.At(d.Path, "its %s, so its answers cannot be trusted", altered[at]).
			WithHint("Copy it again from its source, or restore a backup")
	}
	if len(altered) > 0 && d.access != TablesOnly {
		return fault.At(d.Path, "its %s, so its answers cannot be trusted", altered[0]).
			WithHint("Rebuild it with: evaldb --db NEW.db merge %s", d.Path)
	}
	return nil
}
