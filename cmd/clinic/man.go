package main

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"
	"github.com/spf13/cobra/doc"
	"github.com/spf13/pflag"
)

// The end of clinic(1), in Markdown.
const manSections = `
# EXIT STATUS
The program's own if that is not 0. ` +
	`Otherwise 125 if clinic could not do its job, 66 if it found an error, and 0 if it found none.

# ENVIRONMENT
**CLINIC_OPTIONS**
: Flags, quoted as in a shell. The command line overrides them.

# FILES
**~/.cache/clinic**
: Compiled kernels. It may be removed at any time.

**share/doc/clinic/README.md**
: The first page of the manual, under the installation's prefix, such as /usr.
`

// manCommand writes the manual pages, for "make install".
func manCommand() *cobra.Command {
	return &cobra.Command{
		Use:    "man DIRECTORY",
		Hidden: true,
		Args:   cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			root := cmd.Root()
			root.DisableAutoGenTag = true
			root.Long += "\n\n# COMMANDS\n"
			for _, sub := range root.Commands() {
				if sub.IsAvailableCommand() {
					root.Long += definition("**"+sub.Name()+"**", sub.Short)
					describeFlags(sub)
				}
			}
			describeFlags(root)
			root.Long += manSections
			return doc.GenManTree(root, &doc.GenManHeader{Source: "clinic " + version, Manual: "clinic"}, args[0])
		},
	}
}

// describeFlags adds a command's flags to its description, and hides them from cobra.
// Cobra's own list would give each flag's default value, and not the name of its argument.
func describeFlags(cmd *cobra.Command) {
	cmd.InitDefaultHelpFlag()
	cmd.InitDefaultVersionFlag()
	cmd.Long = cmp.Or(cmd.Long, cmd.Short) + "\n\n# OPTIONS\n"
	cmd.Flags().VisitAll(func(f *pflag.Flag) {
		if f.Hidden {
			return
		}
		argument, usage := pflag.UnquoteUsage(f)
		term := "**--" + f.Name + "** " + argument
		if f.Shorthand != "" {
			term = "**-" + f.Shorthand + "**, " + term
		}
		cmd.Long += definition(term, usage)
		f.Hidden = true
	})
}

func definition(term, meaning string) string { return fmt.Sprintf("%s\n: %s\n\n", term, meaning) }
