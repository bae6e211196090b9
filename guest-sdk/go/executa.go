// Package executa turns Go functions into Anna Executa tools. The same source
// runs natively and in executa-wasm.
//
// Wrap each function with [NewTool] and pass them to [Serve]. Every call runs in
// a goroutine of its own, so tools that share state need a lock.
package executa

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
)

// Executa is a set of tools and what they need from Anna.
type Executa struct {
	Name        string
	DisplayName string // The name that users see, if it differs.
	Version     string // A SemVer version.
	Description string
	// Capabilities lists what the tools ask of Anna.
	Capabilities []Capability
	Credentials  []Credential
	Tools        []Tool
}

// Credential is a secret or setting that the user gives Anna, and that tools
// read with [Context.Credential].
type Credential struct {
	Name        string
	DisplayName string
	Description string
	Optional    bool // The tools work without it.
	Visible     bool // It is a setting, which Anna need not hide.
}

type manifest struct {
	Name         string            `json:"name"`
	DisplayName  string            `json:"display_name"`
	Version      string            `json:"version"`
	Description  string            `json:"description"`
	Capabilities []Capability      `json:"host_capabilities"`
	Credentials  []credentialEntry `json:"credentials,omitempty"`
	Storage      object            `json:"storage,omitempty"`
	Tools        []toolEntry       `json:"tools"`
}

type credentialEntry struct {
	Name        string `json:"name"`
	DisplayName string `json:"display_name,omitempty"`
	Description string `json:"description"`
	Required    bool   `json:"required"`
	Sensitive   bool   `json:"sensitive"`
}

type object = map[string]any

// manifest returns the result of describe, or all that Anna would refuse in it.
func (e Executa) manifest() (manifest, error) {
	m := manifest{
		Name:         e.Name,
		DisplayName:  cmp.Or(e.DisplayName, e.Name),
		Version:      e.Version,
		Description:  e.Description,
		Capabilities: append([]Capability{}, e.Capabilities...),
	}
	var problems []error
	if e.Name == "" || e.Version == "" || e.Description == "" || len(e.Tools) == 0 {
		problems = append(problems, errors.New("an Executa needs a Name, a Version, a Description and Tools"))
	}
	for _, capability := range e.Capabilities {
		if capability.family() == "" {
			problems = append(problems, fmt.Errorf("%q is not one of Anna's capabilities", capability))
		}
	}
	// Newer Agents open the user's scope by this key rather than by the capability.
	if slices.Contains(e.Capabilities, APSScopeUserWrite) {
		m.Storage = object{"scopes": object{"user": "rw"}}
	}
	for _, c := range e.Credentials {
		if c.Name == "" || slices.ContainsFunc(m.Credentials, func(other credentialEntry) bool { return other.Name == c.Name }) {
			problems = append(problems, fmt.Errorf("credential %q needs a name of its own", c.Name))
		}
		m.Credentials = append(m.Credentials, credentialEntry{c.Name, c.DisplayName, c.Description, !c.Optional, !c.Visible})
	}
	for _, tool := range e.Tools {
		name := tool.entry.Name
		if name == "" || slices.ContainsFunc(m.Tools, func(other toolEntry) bool { return other.Name == name }) {
			problems = append(problems, fmt.Errorf("tool %q needs a name of its own", name))
		}
		if tool.problem != nil {
			problems = append(problems, fmt.Errorf("tool %q: %w", name, tool.problem))
		}
		m.Tools = append(m.Tools, tool.entry)
	}
	return m, errors.Join(problems...)
}
