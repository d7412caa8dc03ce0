package cl

import (
	"fmt"

	"clinic/internal/compiler/engine"
	"clinic/internal/core/finding"
	"clinic/internal/exec/limit"
)

var limitCodes = map[limit.Kind]Code{
	limit.Resources:    OutOfResources,
	limit.LocalMemory:  OutOfResources,
	limit.GlobalMemory: MemObjectAllocationFailure,
	limit.GroupSize:    InvalidWorkGroupSize,
	limit.GroupShape:   InvalidWorkItemSize,
	limit.GlobalOffset: InvalidGlobalOffset,
	limit.Allocation:   InvalidBufferSize,
}

// forBreach returns the refusal, with this code, of something that breaks a limit.
func (c Code) forBreach(b *limit.Breach) *Error {
	return &Error{Code: c, Rule: b.Message, finding: b.Finding}
}

// refusalFor is forBreach with the code that the specification gives for the kind of limit.
func refusalFor(b *limit.Breach) *Error { return limitCodes[b.Kind].forBreach(b) }

// overLimit returns the refusal of something that exceeds a limit of the device. The message is the formatted text,
// followed by the limit's value.
func (p *Platform) overLimit(code Code, value any, format string, args ...any) *Error {
	return code.Because("%s %s", fmt.Sprintf(format, args...), limit.Of(&p.Device, value)).
		withKind(limit.FindingKind(&p.Device))
}

// Lacks returns the refusal of a feature that clinic has, but not the device which the user chose.
func (p *Platform) Lacks(code Code, feature string) *Error {
	return code.Because("%s", p.absence(feature)).withKind(finding.DeviceLimit)
}

// Tolerate warns of a call that needs a feature which the device lacks, where real drivers often go on.
func (p *Platform) Tolerate(at finding.HostCall, feature string) {
	p.warn(finding.Finding{Kind: finding.DeviceLimit, Severity: finding.Warning, Message: p.absence(feature)}, at)
}

// expectVersion warns of a flag that came with a later version of OpenCL than the device's.
func (p *Platform) expectVersion(at finding.HostCall, version, flag string) {
	if p.Device.OpenCL < version {
		p.Tolerate(at, fmt.Sprintf("%s of OpenCL %s", flag, version))
	}
}

// needsVersion returns the refusal of an argument that only a later version of OpenCL than the device's allows.
func (p *Platform) needsVersion(code Code, version, argument string) *Error {
	return p.overLimit(code, p.Device.OpenCL, "%s needs OpenCL %s, but the version is", argument, version)
}

func (p *Platform) absence(feature string) string {
	return fmt.Sprintf("this needs %s, which the %s lacks", feature, p.Device.Name)
}

// require refuses a call unless the device has an extension, a feature or a level of shared virtual memory.
func (p *Platform) require(name string, code Code, feature string) error {
	if p.Device.Has(name) {
		return nil
	}
	return p.Lacks(code, feature)
}

// warn reports on a call that is not refused.
func (p *Platform) warn(f finding.Finding, at finding.HostCall) {
	f.Message = functionOf(at) + ": " + f.Message
	p.report(f, at)
}

// checkLimits refuses a launch whose kernel or arguments are too much for the device.
func (k *Kernel) checkLimits(at finding.HostCall, g *engine.Grid) *Error {
	breach := limit.Arguments(&k.platform.Device, k.Code, g, func(i int) limit.Arg {
		if b := k.args[i].buffer; b != nil && !b.isBlock && !b.retired() {
			return limit.Arg{Size: b.Size, Allocation: b.storage.Allocation}
		}
		return limit.Arg{Size: k.args[i].localSize}
	})
	if breach == nil {
		return nil
	}
	breach.Kernel = k.Code.Name
	for i, arg := range k.args {
		if arg.localSize > 0 && breach.Kind == limit.LocalMemory {
			given := fmt.Sprintf("'%s' was given %s", k.Code.Params[i].Name, finding.Plural(arg.localSize, "byte"))
			breach.Related = append(breach.Related, related("sized", given, arg.at))
		}
	}
	if !breach.Refuses() {
		k.platform.warn(breach.Finding, at)
		return nil
	}
	refusal := refusalFor(breach)
	refusal.source = k.executable.from.Source
	return refusal
}
