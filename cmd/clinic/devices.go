package main

import (
	"fmt"
	"io"
	"text/tabwriter"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"clinic/internal/core/device"
)

func (in *invocation) devicesCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "devices [NAME]",
		Short: "List the presets for --device, or print one to copy and edit",
		Example: `  clinic devices
  clinic devices hd7770 > mine.toml
  clinic run --device mine.toml -- ./my_program`,
		Args:      cobra.MaximumNArgs(1),
		ValidArgs: device.Presets(),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return listDevices(cmd.OutOrStdout())
			}
			return in.printDevice(cmd.OutOrStdout(), args[0])
		},
	}
}

// printDevice takes a name as --device does, so that it also serves to check a user's file.
func (in *invocation) printDevice(out io.Writer, name string) error {
	if err := in.options.Flags().Lookup("device").Value.Set(name); err != nil {
		return err
	}
	if _, err := device.Load(in.options.Device); err != nil {
		return err
	}
	text, err := device.Text(in.options.Device)
	if err == nil {
		_, err = out.Write(text)
	}
	return err
}

func listDevices(out io.Writer) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "NAME\tDEVICE\tOPENCL\tGROUP\tWAVEFRONT\tLOCAL\tBUFFER\tFP64\tANALYZE\tTIMES")
	for _, name := range device.Presets() {
		d, err := device.Load(name)
		if err != nil {
			return err
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%d\t%d\t%s\t%s\t%s\t%s\t%s\n",
			name, d.Name, d.OpenCL, d.MaxGroupSize, d.WavefrontSize,
			humanize.IBytes(d.LocalMemory), humanize.IBytes(d.MaxAllocation),
			choose(d.Has(device.Doubles), "yes", "no"),
			choose(d.Compiler.Target != "", d.Compiler.Processor, "-"),
			choose(d.Hardware.Validated, "validated", "not validated"))
	}
	return table.Flush()
}

func choose(condition bool, yes, no string) string {
	if condition {
		return yes
	}
	return no
}
