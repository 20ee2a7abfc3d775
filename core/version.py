"""The release's number. A client talks only to a sampler of the same one."""

VERSION = "0.1.0"
