package ask

import (
	"evaldb/db"
	"evaldb/queries"
)

// Find returns a built-in query, or one that is stored in the file.
func (a *Asker) Find(name string) (*queries.Query, error) { return queries.Find(a.db, name) }

// Saved lists the queries that an analyst can run. One that cannot be read says so in its description.
func (a *Asker) Saved() ([]*queries.Query, error) {
	names, err := queries.AllNames(a.db)
	var listed []*queries.Query
	for _, name := range names {
		query, err := a.Find(name)
		if err != nil {
			query = &queries.Query{Name: name, Description: "Cannot be read: " + err.Error()}
		}
		if !query.Internal {
			listed = append(listed, query)
		}
	}
	return listed, err
}

// Choices lists the values that a type of parameter can take.
func (a *Asker) Choices(typeName string) []string { return queries.Choices(a.db, typeName) }

// Link is a step, with one of its inputs if it has any.
type Link struct {
	Step  int64  `column:"step"`
	Made  string `column:"made"`
	Name  string `column:"name"`
	Input int64  `column:"input"`
	Role  string `column:"role"`
}

// Graph returns the steps around one, each after its inputs.
func (a *Asker) Graph(step string) ([]Link, error) {
	return rowsOf[Link](a, "step_graph", queries.Args{}.Set("step", step))
}

// DB is the file, for reading that is not a question.
func (a *Asker) DB() *db.DB { return a.db }

// StepOf returns the step of a run, or 0 if there is none.
func (a *Asker) StepOf(run string) int64 {
	version, _ := a.db.Resolve(db.RunName, run)
	return version.ID
}
