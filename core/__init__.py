"""Everything that needs neither Blender nor a socket."""
