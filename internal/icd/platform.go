package icd

// #include "icd.h"
import "C"

import (
	"slices"
	"strings"
	"unsafe"

	"clinic/internal/core/device"
	"clinic/internal/opencl/cl"
)

const (
	platformName = "clinic"
	profile      = "FULL_PROFILE"
)

// version is CL_MAKE_VERSION without a patch number.
func version(major, minor uint32) uint32 {
	return major<<(C.CL_VERSION_MINOR_BITS+C.CL_VERSION_PATCH_BITS) | minor<<C.CL_VERSION_PATCH_BITS
}

// numeric returns the cl_version for a text such as "1.2".
func numeric(text string) uint32 {
	major, minor := device.Version(text)
	return version(uint32(major), uint32(minor))
}

func versionText(number string) string { return "OpenCL " + number + " clinic" }

// platformVersion is the device's version, as bindings choose their calls by it. But it is at least 1.2, as the last
// drivers for older devices were.
func (d *driver) platformVersion() string { return max(d.Device.OpenCL, "1.2") }

// A nameVersion is a cl_name_version.
type nameVersion struct {
	Version uint32
	Name    [C.CL_NAME_VERSION_MAX_NAME_SIZE]byte
}

func versioned(version uint32, names ...string) []nameVersion {
	list := make([]nameVersion, len(names))
	for i, name := range names {
		list[i].Version = version
		copy(list[i].Name[:], name)
	}
	return list
}

// extensions lists those of the platform, which include those that all its devices have.
func (d *driver) extensions() []string {
	return slices.Concat([]string{"cl_khr_icd"}, d.Device.Extensions)
}

// checkPlatform accepts NULL, which the specification leaves to the implementation.
func checkPlatform(c *call, platform *handle) error {
	if *platform != 0 && *platform != c.handles.platform() {
		return cl.InvalidPlatform.Because("platform is not one that clGetPlatformIDs returned")
	}
	return nil
}

func checkDevice(c *call, device *handle) error {
	if *device != c.handles.device() {
		return cl.InvalidDevice.Because("device is not one that clGetDeviceIDs returned")
	}
	return nil
}

// A deviceList is the two adjacent arguments that give a list of devices.
type deviceList struct {
	deviceCount uint64
	devices     cl.Address
}

func (l deviceList) check(c *call, required bool) error {
	devices, err := list[handle](c, cl.InvalidValue, "the list of devices", l.deviceCount, l.devices)
	if err != nil {
		return err
	}
	if required && len(devices) == 0 {
		return cl.InvalidValue.Because("the list of devices is empty")
	}
	for _, device := range devices {
		if err := checkDevice(c, &device); err != nil {
			return err
		}
	}
	return nil
}

// A search is the three arguments through which a call returns a list: the length of the host's array, that array,
// and where to store the length of the whole list.
type search struct {
	room         uint64
	found, count cl.Address
}

var errNoRoom = cl.InvalidValue.Because("num_entries is 0, but there is an array to fill")

func (s search) validate() error {
	switch {
	case s.found != 0 && s.room == 0:
		return errNoRoom
	case s.found == 0 && s.count == 0:
		return cl.InvalidValue.Because("both the array and the count to fill are NULL")
	}
	return nil
}

// returnOne returns a list of one handle.
func (s search) returnOne(c *call, h handle) {
	store(c, "the array to fill", s.found, h)
	store(c, "the count to fill", s.count, uint32(1))
}

func getPlatformIDs(c *call, a *search) error {
	if err := a.validate(); err != nil {
		return err
	}
	a.returnOne(c, c.handles.platform())
	return nil
}

func getDeviceIDs(c *call, a *struct {
	platform   handle
	deviceType uint64
	search
}) error {
	if err := checkPlatform(c, &a.platform); err != nil {
		return err
	}
	if err := a.validate(); err != nil {
		return err
	}
	if err := matchDevice(a.deviceType); err != nil {
		store(c, "num_devices", a.count, uint32(0))
		return err
	}
	a.returnOne(c, c.handles.device())
	return nil
}

// matchDevice lets the device stand in for any type that can run OpenCL C.
func matchDevice(deviceType uint64) error {
	const matching = C.CL_DEVICE_TYPE_DEFAULT | C.CL_DEVICE_TYPE_CPU |
		C.CL_DEVICE_TYPE_GPU | C.CL_DEVICE_TYPE_ACCELERATOR
	switch {
	case deviceType&matching != 0:
		return nil
	case deviceType == C.CL_DEVICE_TYPE_CUSTOM:
		return cl.DeviceNotFound.Answer("there is no custom device")
	}
	return cl.InvalidDeviceType.Because("%#x is not a type of device", deviceType)
}

func getPlatformInfo(c *call, a *struct {
	platform handle
	query
}) error {
	if err := checkPlatform(c, &a.platform); err != nil {
		return err
	}
	return a.answer(c, map[uint64]any{
		C.CL_PLATFORM_PROFILE:                 profile,
		C.CL_PLATFORM_VERSION:                 versionText(c.platformVersion()),
		C.CL_PLATFORM_NUMERIC_VERSION:         numeric(c.platformVersion()),
		C.CL_PLATFORM_NAME:                    platformName,
		C.CL_PLATFORM_VENDOR:                  platformName,
		C.CL_PLATFORM_EXTENSIONS:              strings.Join(c.extensions(), " "),
		C.CL_PLATFORM_EXTENSIONS_WITH_VERSION: versioned(version(1, 0), c.extensions()...),
		C.CL_PLATFORM_HOST_TIMER_RESOLUTION:   uint64(1),
		C.CL_PLATFORM_ICD_SUFFIX_KHR:          "CLINIC",
	}[a.name])
}

func getExtensionFunction(c *call, name *cl.Address) error {
	terminated := append([]byte(c.text("func_name", *name)), 0)
	c.raw.result = C.clinic_extension_function((*C.char)(unsafe.Pointer(&terminated[0])))
	return nil
}

func getPlatformExtensionFunction(c *call, a *struct {
	platform handle
	name     cl.Address
}) error {
	if a.platform != c.handles.platform() {
		return cl.InvalidPlatform.Answer("another platform has none of clinic's functions")
	}
	return getExtensionFunction(c, &a.name)
}

// readTimers gives each pointer the time, which the host and the device share.
func readTimers(c *call, device handle, timestamps ...cl.Address) error {
	if err := checkDevice(c, &device); err != nil {
		return err
	}
	if slices.Contains(timestamps, 0) {
		return cl.InvalidValue.Because("the pointer for a timestamp is NULL")
	}
	now := c.Now()
	for _, timestamp := range timestamps {
		store(c, "a timestamp", timestamp, now)
	}
	return nil
}

func getHostTimer(c *call, a *struct {
	device handle
	host   cl.Address
}) error {
	return readTimers(c, a.device, a.host)
}

func getDeviceAndHostTimer(c *call, a *struct {
	device         handle
	onDevice, host cl.Address
}) error {
	return readTimers(c, a.device, a.onDevice, a.host)
}
